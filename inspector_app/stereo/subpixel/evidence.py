"""What the photos say against a surface: one Gauss-Newton step, and how well it is known.

The right view is warped onto the left by the surface, so every window follows its slope. The two
are compared in three octaves of detail, each weighed by its own signal and noise at each place:
speckle speaks in the finest, paint in the coarsest, and a highlight that only one eye sees is noise.
Results are on cells, the next level of the pyramid.
"""

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel, over_rows, spread
from inspector_app.stereo.view import GREY_SCALE

OCTAVES = 3
_u, _f = np.uintp, np.float32
# Gain, signal and noise are judged over this many of an octave's cells.
_JUDGED = (7, 7)
# Noise alone makes gradients agree this well, by chance.
_CHANCE = 0.12
_LEAST_NOISE = (0.1 * GREY_SCALE) ** 2
# The first window, of 2 px standard deviation. It is lopsided because a cell's sums lie a quarter
# of a cell past its centre.
_WINDOW = cv2.normalize(np.exp(-((np.arange(-2, 3) + 0.27) ** 2) / 2), None, 1, 0, cv2.NORM_L1)
# Independent samples in that window for each cell's worth of information.
_SAMPLES = 3.0
# A central difference understates a fine texture's gradient, so a full step would overshoot.
_STEP = 0.7


def octaves(grey: Array) -> list[Array]:
    """Split an int16 image into its finest octaves, each at its own level of the pyramid."""
    details = []
    for _ in range(OCTAVES):
        smaller = cv2.pyrDown(grey)
        details.append(cv2.subtract(grey, cv2.pyrUp(smaller, dstsize=grey.shape[::-1])))
        grey = smaller
    return details


def softened(grey: Array) -> Array:
    """Blur the left view along its rows as `warped` blurs the right."""
    return cv2.filter2D(grey, -1, np.array([[1, 4, 1]]) / 6)


def warped(right: Array, disparity: Array, fallback: Array) -> Array:
    """Return the right view as seen from the left; `fallback` serves where `disparity` is void."""
    result = np.empty_like(right)
    over_rows(_warp, len(right), right, disparity, fallback, result)
    return result


def correction(left: list[Array], right: list[Array], usable: Array) -> tuple[Array, Array]:
    """Return each cell's change of disparity and its variance."""
    parts = spread(
        lambda o: _weigh(left[o], right[o], usable[:: 2**o, :: 2**o].copy()), range(OCTAVES)
    )
    information, pull = parts[-1]
    for finer_information, finer_pull in reversed(parts[:-1]):
        size = finer_pull.shape[::-1]
        # A coarser cell is spread over four, and its pixels are twice as large.
        information = cv2.scaleAdd(cv2.pyrUp(information, dstsize=size), 1 / 16, finer_information)
        pull = cv2.scaleAdd(cv2.pyrUp(pull, dstsize=size), 1 / 8, finer_pull)
    information += 1e-5
    return pull / information, 1 / (_SAMPLES * information)


def _weigh(left: Array, right: Array, usable: Array) -> list[Array]:
    """Return one octave's information, and the pull that is information times correction."""
    sums = np.empty((6, *usable.shape), np.float32)
    _cell_sums(left, right, usable, sums)
    around = [cv2.blur(plane, _JUDGED) for plane in sums[:5]]
    _weigh_cells(sums, *around)
    return [cv2.sepFilter2D(plane, -1, _WINDOW, _WINDOW) for plane in sums[:2]]


@kernel
def _warp(
    right: Array, disparity: Array, fallback: Array, result: Array, first_row: int, end_row: int
) -> None:
    """Sample by a cubic B-spline with no prefilter: a slight blur, the same at every fraction."""
    width = right.shape[1]
    row = np.empty(width + 4, np.float32)
    taps, fractions = np.empty((width, 4), np.float32), np.empty(width, np.float32)
    starts = np.empty(width, np.int32)
    for y in range(first_row, end_row):
        for x in range(width):
            row[_u(x + 1)] = right[y, x]
            known, spare = disparity[y, x], fallback[y, x]
            there = _f(np.int32(x)) - (known if known == known else spare)
            there = min(there, _f(width - 1)) if there > 0 else _f(0)
            starts[x] = np.int32(there)
            fractions[x] = there - _f(np.int32(there))
        row[0] = row[1]
        row[width + 1] = row[width + 2] = row[width]
        for x in range(width):
            start = _u(starts[x])
            a, b, c, d = row[start], row[start + _u(1)], row[start + _u(2)], row[start + _u(3)]
            taps[x, 0], taps[x, 1], taps[x, 2], taps[x, 3] = a, b, c, d
        flat = taps.ravel()
        for x in range(width):
            a, b, c, d = (
                flat[_u(4 * x)],
                flat[_u(4 * x + 1)],
                flat[_u(4 * x + 2)],
                flat[_u(4 * x + 3)],
            )
            t, three = fractions[x], _f(3)
            cubic = three * (a + c - b - b) + t * (d - a + three * (b - c))
            value = a + c + _f(4) * b + t * (three * (c - a) + t * cubic)
            result[y, x] = np.int32(value * _f(1 / 6) + _f(0.5))


@kernel
def _cell_sums(left: Array, right: Array, usable: Array, sums: Array) -> None:
    """Sum over 2 × 2 pixels: ll, rr, lr, gg, gh and gr - hl, for gradients g of l and h of r."""
    height, width = left.shape
    products = np.zeros((6, width + 1), np.float32)
    for cell_y in range(sums.shape[1]):
        products[:] = 0
        ll, rr, lr, gg, gh, ge = (
            products[0],
            products[1],
            products[2],
            products[3],
            products[4],
            products[5],
        )
        for y in range(2 * cell_y, min(2 * cell_y + 2, height)):
            own, other = left[y], right[y]
            for x in range(1, width - 1):
                l, r = _f(own[_u(x)]), _f(other[_u(x)])
                g = _f(0.5) * (_f(own[_u(x + 1)]) - _f(own[_u(x - 1)]))
                h = _f(0.5) * (_f(other[_u(x + 1)]) - _f(other[_u(x - 1)]))
                ll[_u(x)] += l * l
                rr[_u(x)] += r * r
                lr[_u(x)] += l * r
                gg[_u(x)] += g * g
                gh[_u(x)] += g * h
                ge[_u(x)] += g * r - h * l
        for plane in range(6):
            row, out = products[plane], sums[plane, cell_y]
            for x in range(len(out)):
                out[x] = (row[_u(2 * x)] + row[_u(2 * x + 1)]) * _f(usable[cell_y, x])


@kernel
def _weigh_cells(sums: Array, ll: Array, rr: Array, lr: Array, gg: Array, gh: Array) -> None:
    """Turn the first two planes of `sums` into information and pull."""
    tiny = _f(1e-2)
    for y in range(ll.shape[0]):
        information, pull, own_gg, own_ge = sums[0, y], sums[1, y], sums[3, y], sums[5, y]
        for x in range(ll.shape[1]):
            gain = np.sqrt((abs(ll[y, x]) + tiny) / (abs(rr[y, x]) + tiny))
            noise = abs(ll[y, x] - gain * lr[y, x]) * _f(0.5) + _f(_LEAST_NOISE)
            agreement = min(max(gain * gh[y, x] / (abs(gg[y, x]) + tiny), _f(0)), _f(1))
            weight = max(agreement - _f(_CHANCE), _f(0)) / noise
            information[x] = weight * agreement * own_gg[x]
            pull[x] = weight * gain * own_ge[x] * _f(0.5 * _STEP)
