"""How far anything has moved between two frames, to a fraction of a pixel, in spite of noise."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array

_SHRUNK_WIDTH = 320
_BLOCKS = 8, 6
_CHANCE_CORRELATION = 0.35  # noise alone stays below this
_CHANGE_LEVELS = 3.0  # and below this
_LEAST_NOISE_LEVELS = 0.25


@dataclass(frozen=True, eq=False)
class Detail:
    """A small picture of a frame's middle frequencies, which flicker leaves alone."""

    pixels: Array
    shrink: int
    brightness: float


def detail_of(rgb: Array) -> Detail:
    grey, shrink = shrunk_grey(rgb, _SHRUNK_WIDTH)
    return Detail(cv2.blur(grey, (3, 3)) - cv2.blur(grey, (11, 11)), shrink, cv2.mean(grey)[0] + 1)


def shrunk_grey(rgb: Array, least_width: int) -> tuple[Array, int]:
    """Return float32 grey levels, shrunk by the whole factor that is also returned."""
    shrink = max(rgb.shape[1] // least_width, 1)
    height, width = (max(length // shrink, 1) for length in rgb.shape[:2])
    grey = cv2.cvtColor(rgb[: height * shrink, : width * shrink], cv2.COLOR_RGB2GRAY)
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA).astype(
        np.float32
    ), shrink


def motion_px(before: Detail, after: Detail) -> float:
    """Return the largest shift of any part of the picture. Large shifts come out too small."""
    if before.pixels.shape != after.pixels.shape:
        return np.inf
    later = after.pixels * (before.brightness / after.brightness)
    change, both = later - before.pixels, later + before.pixels
    across, down = (cv2.Sobel(both, -1, x, 1 - x, ksize=1, scale=0.25) for x in (1, 0))
    change2, across2, down2, with_across, with_down = (
        cv2.resize(a * b, _BLOCKS, interpolation=cv2.INTER_AREA)
        for a, b in (
            (change, change),
            (across, across),
            (down, down),
            (change, across),
            (change, down),
        )
    )
    # A small shift changes each pixel in proportion to its gradient; noise does not.
    explained = with_across**2 / (across2 + 1e-6) + with_down**2 / (down2 + 1e-6)
    # In glare few pixels vary, and those may agree by chance: go by the noise elsewhere.
    noise2 = np.maximum(change2, np.percentile(change2, 90) + _LEAST_NOISE_LEVELS**2)
    shifted = np.where(explained > _CHANCE_CORRELATION**2 * noise2, explained, 0)
    shifted = np.where(change2 > _CHANGE_LEVELS**2, change2, shifted)
    return after.shrink * float(np.sqrt(np.max(shifted / (np.maximum(across2, down2) + 1e-3))))
