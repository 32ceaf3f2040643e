"""What an operator could improve about the picture before capturing."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.capture.motion import shrunk_grey
from inspector_app.core.arrays import Array

_BLOCK = 24
_LOOKED_AT_WIDTH = 600
_GLARE_LEVEL, _GLARE_SHARE = 250, 0.01
_DARK_LEVEL = 45
_TEXTURE_LEVELS, _BARE_SHARE = 1.0, 0.5
_SHARPNESS = 0.6  # the fine band over the coarse: about 1 when sharp, 0.5 at a sigma of 2 pixels


@dataclass(frozen=True)
class Hint:
    name: str
    remedy: str


GLARE = Hint("Glare", "Move the lamp aside, diffuse it, or lower the exposure.")
DARK = Hint("Too dark", "Add light, or lengthen the exposure.")
BLUR = Hint("Blurred", "Change the distance until it is sharp, and hold still.")
BARE = Hint("Little texture", "Light it from the side, or dust or speckle the surface.")


def picture_hints(*eyes: Array) -> tuple[Hint, ...]:
    """Return what is wrong in the middle of any of the RGB pictures."""
    found = {hint for eye in eyes for hint in _hints(eye)}
    return tuple(hint for hint in (DARK, GLARE, BLUR, BARE) if hint in found)


def _hints(rgb: Array) -> list[Hint]:
    grey = shrunk_grey(rgb, _LOOKED_AT_WIDTH)[0]
    top, left = (length // 6 for length in grey.shape)
    grey = grey[top : len(grey) - top, left : grey.shape[1] - left]
    if np.percentile(grey[::4, ::4], 95) < _DARK_LEVEL:
        return [DARK]  # which explains whatever else is wrong
    hints = [GLARE] if np.mean(grey >= _GLARE_LEVEL) > _GLARE_SHARE else []
    # The finest band is left out: it is mostly noise.
    smooth = [cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in (0.8, 1.6, 3.2)]
    blocks = [max(length // _BLOCK, 1) for length in grey.shape[::-1]]
    fine, coarse = (
        np.sqrt(cv2.resize((sharper - softer) ** 2, blocks, interpolation=cv2.INTER_AREA))
        for sharper, softer in (smooth[:2], smooth[1:])
    )
    marked = coarse > _TEXTURE_LEVELS
    if marked.mean() > 0.05 and np.percentile(fine[marked] / coarse[marked], 80) < _SHARPNESS:
        hints.append(BLUR)
    elif np.mean(np.hypot(fine, coarse) < _TEXTURE_LEVELS) > _BARE_SHARE:
        hints.append(BARE)
    return hints
