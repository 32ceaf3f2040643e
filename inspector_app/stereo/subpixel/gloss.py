"""The error that no window averages away: a glossy surface's grain looks different to each eye.

Inside a highlight the marks of brushing or grinding shift their look by a fraction of their width.
Where they run nearly along the rows, that moves the match by many pixels, and the match is good.
"""

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.stereo.subpixel.evidence import Octaves
from inspector_app.stereo.view import GREY_SCALE

_AROUND = (7, 7)
# Keeps the ratio of two nearly black places near one.
_DARK = np.float32(3 * GREY_SCALE)
# The length along the rows, in pixels, of a texture that has no grain.
_GRAINLESS_PX = 3.0


def gloss_sigma(left: Octaves, right: Octaves, usable: Array) -> Array:
    """Return that uncertainty for each cell: the grain's length times the eyes' disagreement."""
    size = left.shading.shape[::-1]
    weight = usable[::4, ::4].astype(np.float32)
    ratio = np.log((left.shading + _DARK) / (right.shading + _DARK))
    ratio = np.abs(ratio - np.median(ratio[weight > 0])) if weight.any() else 0 * ratio
    disagreement = cv2.blur(ratio * weight, _AROUND) / (cv2.blur(weight, _AROUND) + 1e-3)
    # Every fourth row of the middle octave is sample enough.
    detail = left.details[1][::4].astype(np.float32)
    slope = cv2.Sobel(detail, -1, 1, 0, ksize=1, scale=1 / 4)
    energy, slope_energy = (
        cv2.blur(cv2.resize(cv2.blur(plane * plane, (4, 1)), size), _AROUND) + 1
        for plane in (detail, slope)
    )
    grain_px = np.maximum(np.sqrt(energy / slope_energy) - _GRAINLESS_PX, 0)
    return cv2.resize(grain_px * disagreement, usable.shape[::-1])
