"""One rectified photo, prepared for matching."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel
from inspector_app.core.refusal import Refusal

# Grey keeps this many steps per level of the photo, since averaging adds precision.
GREY_SCALE = 32
_SATURATED = 250
# Shifts are 16-bit integers.
LONGEST_SIDE = 16_000


@dataclass(frozen=True, eq=False)
class View:
    """Masks are uint8, 255 where they apply."""

    pixels: Array  # uint8, (H, W, 3) RGB or grey
    grey: Array  # int16
    glare: Array
    blind: Array  # glare, or outside the photo

    def halved(self) -> View:
        """Return the next level of the pyramid. Its pixel (x, y) lies at (2x, 2y) of this one."""
        glare, blind = (
            cv2.threshold(cv2.pyrDown(mask), 127, 255, cv2.THRESH_BINARY)[1]
            for mask in (self.glare, self.blind)
        )
        grey = cv2.pyrDown(self.grey)
        return View(cv2.resize(self.pixels, grey.shape[::-1]), grey, glare, blind)

    def grey_bytes(self) -> Array:
        return cv2.convertScaleAbs(self.grey, alpha=1 / GREY_SCALE)


def as_bytes(image: Array) -> Array:
    """Return a user's grey, RGB or RGBA array as grey or RGB bytes. Other depths are scaled."""
    image = np.asarray(image)
    if image.ndim == 3 and image.shape[2] in (1, 3, 4):
        image = image[..., 0] if image.shape[2] == 1 else image[..., :3]
    elif image.ndim != 2:
        raise Refusal(f"An array of shape {image.shape} is no image.", "Give RGB or grey pixels.")
    if not image.size or max(image.shape) > LONGEST_SIDE:
        raise Refusal(
            f"The image is {image.shape[1]}×{image.shape[0]} pixels.",
            f"Give one with sides of 1 to {LONGEST_SIDE:,} pixels.",
        )
    if image.dtype != np.uint8:
        values = np.nan_to_num(image.astype(np.float32), posinf=0, neginf=0).clip(0)
        white = 2 ** max(int(np.ceil(values.max())).bit_length(), 1) - 1
        image = cv2.convertScaleAbs(values, alpha=255 / white)
    return np.require(image, requirements=("C", "W"))


def prepare_view(pixels: Array, seen: Array | None = None) -> View:
    """Prepare uint8 RGB or grey pixels, of which those in `seen` show the scene."""
    grey = np.empty(pixels.shape[:2], np.int16)
    if pixels.ndim == 2:
        np.multiply(pixels, np.int16(GREY_SCALE), out=grey)
    else:
        _luma(pixels.ravel(), grey.ravel())
    # The rim of a small saturated spot, such as a white speckle, still matches.
    saturated = cv2.threshold(grey, _SATURATED * GREY_SCALE, 255, cv2.THRESH_BINARY)[1]
    glare = cv2.erode(saturated.astype(np.uint8), None)
    blind = glare if seen is None else glare | (~seen * np.uint8(255))
    return View(pixels, grey, glare, blind)


@kernel
def _luma(rgb: Array, grey: Array) -> None:
    for i in range(len(grey)):
        red, green, blue = rgb[np.uintp(3 * i)], rgb[np.uintp(3 * i + 1)], rgb[np.uintp(3 * i + 2)]
        grey[i] = np.uint16(77 * red + 150 * green + 29 * blue) // np.uint16(256 // GREY_SCALE)
