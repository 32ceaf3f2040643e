"""Steps on disparity maps that the matchers share. Maps are (H, W) float32, NaN where void."""

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel

_u = np.uintp
_VOID = np.iinfo(np.int16).min


@kernel
def filled_along_rows(disparity: Array) -> Array:
    """Give each void the lesser, so the farther, of its two neighbours in the row."""
    filled = np.empty_like(disparity)
    height, width = disparity.shape
    for y in range(height):
        row, out = disparity[y], filled[y]
        before, start = np.float32(np.inf), 0
        for x in range(width):
            value = row[_u(x)]
            if value == value:
                for void in range(start, x):
                    out[_u(void)] = min(before, value)
                out[_u(x)], before, start = value, value, x + 1
        for void in range(start, width):
            out[_u(void)] = before if start else np.nan
    return filled


def despeckled(disparity: Array, smallest_area: int) -> Array:
    """Void the patches of less than `smallest_area` pixels that join no surface."""
    steps = cv2.addWeighted(disparity, 4, disparity, 0, 0)
    steps = cv2.patchNaNs(steps, _VOID).astype(np.int16)
    cv2.filterSpeckles(steps, _VOID, smallest_area, 4)
    return np.where(steps == _VOID, np.float32(np.nan), disparity)


@kernel
def enlarged(coarse: Array, shape: tuple[int, int], gain: float, steepest: float) -> Array:
    """Interpolate the next finer level of the pyramid and multiply it by `gain`.

    Pixels between values that differ by more than `steepest` lie on an edge, and are void.
    """
    fine = np.empty(shape, np.float32)
    height, width = coarse.shape
    half, limit, void = np.float32(gain / 2), np.float32(steepest), np.float32(np.nan)
    between = np.empty(width + 1, np.float32)
    for y in range(shape[0]):
        above, below, out = coarse[y // 2], coarse[min((y + 1) // 2, height - 1)], fine[y]
        for x in range(width):
            first, second = above[_u(x)], below[_u(x)]
            between[_u(x)] = (first + second) * half if abs(first - second) <= limit else void
        between[width] = between[width - 1]
        for x in range(shape[1] // 2):
            first, second = between[_u(x)], between[_u(x + 1)]
            joined = abs(first - second) <= limit * np.float32(gain)
            out[_u(2 * x)] = first
            out[_u(2 * x + 1)] = (first + second) * np.float32(0.5) if joined else void
        if shape[1] % 2:
            out[shape[1] - 1] = between[width - 1]
    return fine
