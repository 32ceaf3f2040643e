"""Steps on disparity maps that the matchers share. Maps are (H, W) float32, NaN where void."""

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import inline, kernel

_u = np.uintp


# Results are allocated outside the kernels: NumPy asks for huge pages, which are quicker to touch.


def filled_along_rows(disparity: Array) -> Array:
    """Give each void the lesser, so the farther, of its two neighbours in the row."""
    filled = np.empty(disparity.shape, np.float32)
    _fill(disparity, filled)
    return filled


@kernel
def _fill(disparity: Array, filled: Array) -> None:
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


@kernel
def void_speckles(disparity: Array, smallest_area: int) -> None:
    """Void, in place, the patches of less than `smallest_area` pixels that join no surface.

    Runs along the rows are joined by union-find: several times as fast as OpenCV's flood fill.
    """
    height, width = disparity.shape
    flat, joined = disparity.ravel(), np.float32(1)
    table = np.empty((3, flat.size + height + 1), np.int32)
    starts, parents, areas = table[0], table[1], table[2]
    above, runs = np.zeros(width, np.int32), 0
    for y in range(height):
        last, merged = np.float32(np.nan), -1
        for x in range(width):
            at = y * width + x
            value = flat[_u(at)]
            if not abs(value - last) <= joined and (value == value or last == last):
                starts[_u(runs)], parents[_u(runs)], areas[_u(runs)] = at, runs, 0
                runs, merged = runs + 1, -1
            if above[x] != merged and y and abs(value - flat[_u(at - width)]) <= joined:
                merged = above[x]
                parents[_root(parents, runs - 1)] = _root(parents, merged)
            above[x], last = runs - 1, value
        if last == last:
            starts[runs], parents[runs], areas[runs] = (y + 1) * width, runs, 0
            runs += 1
    starts[runs] = flat.size
    for run in range(runs):
        areas[_root(parents, run)] += starts[run + 1] - starts[run]
    for run in range(runs):
        if areas[_root(parents, run)] < smallest_area:
            for at in range(starts[run], starts[run + 1]):
                flat[_u(at)] = np.nan


@inline
def _root(parents: Array, run: int) -> int:
    while parents[_u(run)] != run:
        parents[_u(run)] = parents[_u(parents[_u(run)])]
        run = parents[_u(run)]
    return run


def enlarged(coarse: Array, shape: tuple[int, int], gain: float, steepest: float) -> Array:
    """Interpolate the next finer level of the pyramid and multiply it by `gain`.

    Pixels between values that differ by more than `steepest` lie on an edge, and are void.
    """
    fine = np.empty(shape, np.float32)
    _enlarge(coarse, gain, steepest, fine)
    return fine


@kernel
def _enlarge(coarse: Array, gain: float, steepest: float, fine: Array) -> None:
    (height, width), shape = coarse.shape, fine.shape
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
            joined = abs(first - second) <= limit * abs(half + half)
            out[_u(2 * x)] = first
            out[_u(2 * x + 1)] = (first + second) * np.float32(0.5) if joined else void
        if shape[1] % 2:
            out[shape[1] - 1] = between[width - 1]
