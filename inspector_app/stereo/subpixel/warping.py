"""The right view as seen from the left, with no pull towards whole pixels."""

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel, over_rows
from inspector_app.stereo.lanes import load, store, zeros

_u, _f = np.uintp, np.float32


def softened(grey: Array) -> Array:
    """Blur the left view along its rows as `warped` blurs the right."""
    result = cv2.blur(grey, (3, 1))
    return cv2.addWeighted(grey, 0.5, result, 0.5, 0, dst=result)


def warped(right: Array, disparity: Array, fallback: Array) -> Array:
    """Resample int16 grey; `fallback` serves where `disparity` is void."""
    result = np.empty_like(right)
    over_rows(_warp, len(right), right, disparity, fallback, result)
    return result


@kernel
def _warp(
    right: Array, disparity: Array, fallback: Array, result: Array, first_row: int, end_row: int
) -> None:
    """Sample by a cubic B-spline with no prefilter: a slight blur, the same at every fraction."""
    width = right.shape[1]
    row, taps = np.empty(width + 3, np.int16), np.empty(4 * width, np.int16)
    starts, fractions = np.empty(width, np.uint32), np.empty(width, np.float32)
    four = zeros(8)  # bytes, for four int16 taps
    row_bytes, tap_bytes = row.view(np.uint8), taps.view(np.uint8)
    for y in range(_u(first_row), _u(end_row)):
        for x in range(width):
            row[_u(x + 1)] = right[y, x]
            known, spare = disparity[y, x], fallback[y, x]
            there = _f(np.int32(x)) - (known if known == known else spare)
            there = min(there, _f(width - 1)) if there > 0 else _f(0)
            starts[x], fractions[x] = np.int32(there), there - _f(np.int32(there))
        row[0] = row[1]
        row[width + 1] = row[width + 2] = row[width]
        for x in range(width):
            store(tap_bytes, 8 * x, load(row_bytes, 2 * starts[x], four))
        for x in range(width):
            a, b = _f(taps[_u(4 * x)]), _f(taps[_u(4 * x + 1)])
            c, d = _f(taps[_u(4 * x + 2)]), _f(taps[_u(4 * x + 3)])
            t, three = fractions[x], _f(3)
            cubic = three * (a + c - b - b) + t * (d - a + three * (b - c))
            value = a + c + _f(4) * b + t * (three * (c - a) + t * cubic)
            result[y, x] = np.int32(value * _f(1 / 6) + _f(0.5))
