"""Give each pixel of a bare disparity map its origin, or the cause of its absence."""

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel, over_rows, together
from inspector_app.stereo.disparity_map import DisparityMap, Origin
from inspector_app.stereo.maps import filled_along_rows
from inspector_app.stereo.view import GREY_SCALE, View

_u = np.uintp
# A matcher's own uncertainty by origin, in pixels, until the intensities give a better one.
_SIGMA_PX = np.array([0.5, 0.5, 1, 2] + [np.nan] * 5, np.float32)
# A place whose grey spans less than this along a few pixels of its row has nothing to match.
_LEAST_CONTRAST = 4 * GREY_SCALE


def explain(left: View, right: View, disparity: Array, origin: Array | None = None) -> DisparityMap:
    """Void what either camera cannot see, and say why each void is one.

    `origin` is that of the pixels that have a value; by default they are all matched.
    """
    farther, contrast, kept = together(
        lambda: filled_along_rows(disparity),
        lambda: cv2.morphologyEx(left.grey, cv2.MORPH_GRADIENT, np.ones((1, 9), np.uint8)),
        disparity.copy,
    )
    found = DisparityMap(
        kept,
        np.empty_like(disparity),
        np.zeros(disparity.shape, np.uint8) if origin is None else origin.astype(np.uint8),
        np.zeros(disparity.shape, np.uint8),
    )
    masks = left.blind, left.glare, right.blind, right.glare
    planes = found.disparity, found.sigma, found.origin
    over_rows(_explain, len(disparity), masks, farther, contrast, *planes)
    return found


@kernel
def _explain(
    masks: tuple[Array, Array, Array, Array], farther: Array, contrast: Array, disparity: Array,
    sigma: Array, origin: Array, first_row: int, end_row: int,
) -> None:  # fmt: skip
    left_blind, left_glare, right_blind, right_glare = masks
    width = disparity.shape[1]
    for y in range(_u(first_row), _u(end_row)):
        covered_from = np.float32(np.inf)  # where the pixels farther right land in the right view
        for column in range(width - 1, -1, -1):
            x, kind = _u(column), origin[y, _u(column)]
            there = np.float32(column) + np.float32(0.5) - farther[y, x]
            if left_blind[y, x]:
                kind = Origin.GLARE.value if left_glare[y, x] else Origin.OUTSIDE.value
            elif there < 0 or there >= width:
                kind = Origin.OUTSIDE.value
            elif there == there and right_blind[y, _u(np.int32(there))]:
                glare = right_glare[y, _u(np.int32(there))]
                kind = Origin.GLARE.value if glare else Origin.OUTSIDE.value
            elif disparity[y, x] == disparity[y, x]:
                covered_from = there
            elif there >= covered_from:
                kind = Origin.OCCLUDED.value
            elif contrast[y, x] < _LEAST_CONTRAST:
                kind = Origin.NO_TEXTURE.value
            else:
                kind = Origin.AMBIGUOUS.value
            origin[y, x], sigma[y, x] = kind, _SIGMA_PX[_u(kind)]
            if kind > Origin.FILLED.value:
                disparity[y, x] = np.nan
