"""Keep a blank place, such as a hole, from being vouched for by the texture round it."""

import cv2
import numpy as np

from inspector_app.core.arrays import Array

# The coarsest octave reaches this far across an outline, in cells.
_REACH = np.ones((29, 29), np.uint8)
# Blank and dark are judged against the most contrast and brightness within that reach.
_BLANK_RATIO, _DARK_RATIO = 8, 4
# A dark place that is known better than the first of these has a texture of its own.
_TEXTURED_VARIANCE, _UNKNOWN_VARIANCE = 0.2**2, 25


def unborrowed(
    variance: Array, narrow_variance: Array, steps: tuple[int, ...], grey: Array, detail: Array
) -> Array:
    """Return the cells' `variance`, raised where it is their surroundings' rather than their own.

    `narrow_variance` is that before the windows' `steps`; `detail` is `grey`'s finest octave.
    """
    # A window counts for no more than if it were all like its middle. A step quarters the variance.
    information = np.maximum(cv2.blur(1 / narrow_variance, (9, 9)), 1e-6)
    variance = np.maximum(variance, 4.0 ** -len(steps) / information)
    contrast, brightness = cv2.blur(np.abs(detail[::2, ::2]), (3, 3)), grey[::2, ::2].copy()
    blank = contrast < cv2.dilate(contrast, _REACH) // _BLANK_RATIO
    dark = brightness < cv2.dilate(brightness, _REACH) // _DARK_RATIO
    # Only blank cells speak for the blank beyond a rim.
    beyond = cv2.dilate(cv2.erode(variance * blank, np.ones((5, 5), np.uint8)), _REACH)
    beyond[dark & (beyond > _TEXTURED_VARIANCE)] = _UNKNOWN_VARIANCE
    return np.where(blank, np.maximum(beyond, variance), variance)
