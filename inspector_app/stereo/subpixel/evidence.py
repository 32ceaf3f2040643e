"""What the photos say against a surface: one Gauss-Newton step, and how well it is known.

The right view is warped onto the left by the surface, so every window follows its slope. The two
are compared in three octaves of detail, each weighed by its own signal and noise at each place:
speckle speaks in the finest and paint in the coarsest. Sums are kept for cells of 2 × 2 pixels;
gain, signal and noise are judged on blocks of 2 × 2 cells.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import inline, kernel, spread
from inspector_app.stereo.view import GREY_SCALE

OCTAVES = 3
_u, _f = np.uintp, np.float32
_JUDGED_BLOCKS = (3, 3)
# Noise alone makes the two views' gradients agree this well.
_CHANCE = 0.12
_LEAST_NOISE = (0.1 * GREY_SCALE) ** 2
# The first window, of 2 px standard deviation. It is lopsided because a cell's sums lie a quarter
# of a cell past its centre.
_WINDOW = cv2.normalize(np.exp(-((np.arange(-2, 3) + 0.27) ** 2) / 2), None, 1, 0, cv2.NORM_L1)
# Independent samples in that window for each cell's worth of information.
_SAMPLES = 2.5
# A central difference understates a fine texture's gradient, so a full step would overshoot.
_STEP = 0.8
# A coarse octave reaches across depth edges, so it gives way to this much finer information.
_ENOUGH = 1.0
_NEARBY = (9, 9)


@dataclass(frozen=True, eq=False)
class Octaves:
    details: list[Array]  # int16, each at its own level of the pyramid
    shading: Array  # what is left, one level higher still


def octaves(grey: Array) -> Octaves:
    details = []
    for _ in range(OCTAVES):
        smaller = cv2.pyrDown(grey)
        detail = cv2.pyrUp(smaller, dstsize=grey.shape[::-1])
        details.append(cv2.subtract(grey, detail, dst=detail))
        grey = smaller
    return Octaves(details, grey)


def correction(left: Octaves, right: Octaves, usable: Array) -> tuple[Array, Array]:
    """Return each cell's change of disparity and its variance. Only `usable` cells speak."""

    def weigh(octave: int) -> list[Array]:
        cells = usable[:: 2**octave, :: 2**octave].copy()
        return _weigh(left.details[octave], right.details[octave], cells)

    parts = spread(weigh, range(OCTAVES))
    information, pull = parts[-1]
    for octave in reversed(range(OCTAVES - 1)):
        finer_information, finer_pull = parts[octave]
        size = finer_pull.shape[::-1]
        nearby = cv2.blur(finer_information[::2, ::2], _NEARBY) / 4**octave
        heed = _f(_ENOUGH) / (_f(_ENOUGH) + nearby)
        # A coarser cell is spread over four, and its pixels are twice as large.
        information = cv2.pyrUp(heed * heed * information / 16, dstsize=size) + finer_information
        pull = cv2.pyrUp(heed * heed * pull / 8, dstsize=size) + finer_pull
    information += 1e-5
    return pull / information, _f(1 / _SAMPLES) / information


def _weigh(left: Array, right: Array, usable: Array) -> list[Array]:
    """Return one octave's information, and the pull that is information times correction."""
    height, width = usable.shape
    cells = np.empty((2, height, width), np.float32)
    blocks = np.zeros((5, (height + 1) // 2, (width + 1) // 2), np.float32)
    _sum(left, right, usable, cells, blocks)
    _weigh_cells(cells, *(cv2.blur(plane, _JUDGED_BLOCKS) for plane in blocks))
    return [cv2.sepFilter2D(plane, -1, _WINDOW, _WINDOW) for plane in cells]


@kernel
def _sum(left: Array, right: Array, usable: Array, cells: Array, blocks: Array) -> None:
    """Sum products of the views a and b and their gradients g and h.

    Cells get gg and gb - ha; blocks get aa, bb, ab, gg and gh.
    """
    height, width = left.shape
    products = np.zeros((6, width + 4), np.float32)
    aa, bb, ab, gg, gh, pull = (
        products[0], products[1], products[2], products[3], products[4], products[5],
    )  # fmt: skip
    pairs = np.zeros(cells.shape[2] + 1, np.float32)
    for cell_y in range(cells.shape[1]):
        upper, lower = 2 * cell_y, min(2 * cell_y + 1, height - 1)
        for x in range(width - 2):
            a, g = _value_and_slope(left[upper], x)
            b, h = _value_and_slope(right[upper], x)
            a2, g2 = _value_and_slope(left[lower], x)
            b2, h2 = _value_and_slope(right[lower], x)
            at = _u(x + 1)
            aa[at], bb[at], ab[at] = a * a + a2 * a2, b * b + b2 * b2, a * b + a2 * b2
            gg[at], gh[at] = g * g + g2 * g2, g * h + g2 * h2
            pull[at] = g * b - h * a + g2 * b2 - h2 * a2
        for plane in range(6):
            row, used = products[plane], usable[cell_y]
            for x in range(len(used)):
                pairs[x] = (row[_u(2 * x)] + row[_u(2 * x + 1)]) * _f(used[x])
            if plane == 3 or plane == 5:
                out = cells[plane // 5, cell_y]
                for x in range(len(out)):
                    out[x] = pairs[x]
            if plane < 5:
                out = blocks[plane, cell_y // 2]
                for x in range(len(out)):
                    out[x] += pairs[_u(2 * x)] + pairs[_u(2 * x + 1)]


@inline
def _value_and_slope(row: Array, before: int) -> tuple[np.float32, np.float32]:
    return _f(row[_u(before + 1)]), _f(0.5) * (_f(row[_u(before + 2)]) - _f(row[_u(before)]))


@kernel
def _weigh_cells(cells: Array, aa: Array, bb: Array, ab: Array, gg: Array, gh: Array) -> None:
    """Turn the cells' two sums into information and pull."""
    tiny = _f(1e-2)
    weights = np.empty((2, 2 * aa.shape[1]), np.float32)
    for_information, for_pull = weights[0], weights[1]
    for y in range(cells.shape[1]):
        if y % 2 == 0:
            row = _u(y // 2)
            for x in range(aa.shape[1]):
                gain = np.sqrt((abs(aa[row, x]) + tiny) / (abs(bb[row, x]) + tiny))
                # Per pixel, of which a block has 16, and for both views.
                noise = abs(aa[row, x] - gain * ab[row, x]) * _f(2 / 16) + _f(_LEAST_NOISE)
                agreement = min(max(gain * gh[row, x] / (abs(gg[row, x]) + tiny), _f(0)), _f(1))
                weight = max(agreement - _f(_CHANCE), _f(0)) / noise
                for_information[_u(2 * x)] = for_information[_u(2 * x + 1)] = weight * agreement
                for_pull[_u(2 * x)] = for_pull[_u(2 * x + 1)] = weight * gain * _f(_STEP / 2)
        for plane in range(2):
            for x in range(cells.shape[2]):
                cells[plane, y, x] *= weights[plane, x]
