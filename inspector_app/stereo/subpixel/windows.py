"""Windows that grow for as long as the surface stays flat within its noise.

Each step averages a cell with the midpoint of two cells on either side of it, twice as far away as
in the last step. A midpoint is exact on any slope; at a rim or a depth edge it is far off and is
left out.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import inline, kernel, over_rows

_u, _f = np.uintp, np.float32
# A midpoint farther than this from the cell is across a depth edge.
EDGE_PX = 0.6
# A midpoint counts half when it is this many standard deviations away.
_SIGNIFICANT = 3.0
# Correlation of a cell's error with the midpoint's, whose windows overlap its own.
_OVERLAP = 0.35
# What the windows took off is half given back when it has this share of a cell's variance. That
# variance is cautious: noise alone takes off much less.
_REAL_DETAIL = 0.8


def smoothed(surface: Array, steps: tuple[int, ...]) -> Array:
    """Smooth (H, W) disparities, but not across depth edges."""
    return _in_steps(_smooth, surface[None], steps)[0]


def widened(surface: Array, estimate: Array, variance: Array, steps: tuple[int, ...]) -> Array:
    """Return all three after `steps`. `surface`, the matcher's, is smoothed and shows the edges."""
    wide = _in_steps(_widen, np.stack([surface, estimate, variance]), steps)
    # Steps that were each too small to notice can add up to a small pit.
    detail = estimate - wide[1]
    _give_back(
        wide[1], wide[2], detail, variance, cv2.blur(cv2.patchNaNs(detail**2 / variance), (3, 3))
    )
    return wide


@kernel
def _give_back(
    wide: Array, wide_variance: Array, detail: Array, variance: Array, power: Array
) -> None:
    for y in range(wide.shape[0]):
        for x in range(wide.shape[1]):
            cube, lost = power[y, x] * power[y, x] * power[y, x], detail[y, x]
            share = _f(1) - _f(_REAL_DETAIL**3) / (cube + _f(_REAL_DETAIL**3))
            wide[y, x] += share * lost
            wide_variance[y, x] += share * (share * variance[y, x] + (_f(1) - share) * lost * lost)


def _in_steps(step_kernel: Callable[..., None], planes: Array, steps: tuple[int, ...]) -> Array:
    """Each step goes along the rows, then down the columns.

    One pass ends a step and begins the next, while the row is in the cache.
    """
    results = np.empty((2, *planes.shape), planes.dtype)
    for turn, (dy, dx) in enumerate(pairwise((0, *steps, 0))):
        over_rows(step_kernel, planes.shape[1], planes, results[turn % 2], dy, dx)
        planes = results[turn % 2]
    return planes


@inline
def _flat(before: float, own: float, after: float) -> tuple[Any, Any]:
    bend = _f(0.5) * (before + after) - own
    flat = abs(bend) < _f(EDGE_PX)
    return flat, own + _f(0.5) * bend if flat else own


@kernel
def _smooth(planes: Array, out: Array, dy: int, dx: int, first_row: int, end_row: int) -> None:
    _, height, width = planes.shape
    line = np.empty(width, np.float32)
    for y in range(first_row, end_row):
        reach = dy if dy <= y < height - dy else 0
        above, own, below = planes[0, y - reach], planes[0, y], planes[0, y + reach]
        result = out[0, y]
        for x in range(width):
            result[x] = line[x] = _flat(above[x], own[x], below[x])[1]
        for x in range(width - 2 * dx):
            result[_u(x + dx)] = _flat(line[_u(x)], line[_u(x + dx)], line[_u(x + 2 * dx)])[1]


@kernel
def _widen(planes: Array, out: Array, dy: int, dx: int, first_row: int, end_row: int) -> None:
    line = np.empty((3, 1, planes.shape[2]), np.float32)
    for y in range(first_row, end_row):
        _widen_row(planes, y, 0, dy, line, 0)
        _widen_row(line, 0, dx, 0, out, y)


@kernel
def _widen_row(planes: Array, y: int, dx: int, dy: int, out: Array, out_y: int) -> None:
    _, height, width = planes.shape
    inside = dx + dy > 0 and dy <= y < height - dy
    for plane in range(3):
        for i in range(min(dx, width) if inside else width):
            out[plane, out_y, i] = planes[plane, y, i]
            out[plane, out_y, width - 1 - i] = planes[plane, y, width - 1 - i]
    if not inside:
        return
    surface, estimate, variance = planes[0], planes[1], planes[2]
    up, row, down = _u(y - dy), _u(y), _u(y + dy)
    for i in range(width - 2 * dx):
        before, x, after = _u(i), _u(i + dx), _u(i + 2 * dx)
        flat, smooth = _flat(surface[up, before], surface[row, x], surface[down, after])
        own, own_variance = estimate[row, x], variance[row, x]
        bend = _f(0.5) * (estimate[up, before] + estimate[down, after]) - own
        mid_variance = _f(0.25) * (variance[up, before] + variance[down, after])
        shared = _f(_OVERLAP) * np.sqrt(own_variance * mid_variance)
        doubt = (
            bend * bend / (_f(_SIGNIFICANT**2) * (own_variance + mid_variance - shared - shared))
        )
        share = own_variance / (
            own_variance + _f(2) * mid_variance * (_f(1) + doubt * doubt * doubt)
        )
        rest = _f(1) - share
        blended = rest * rest * own_variance + share * (
            share * mid_variance + _f(2) * rest * shared
        )
        out[0, _u(out_y), x] = smooth
        out[1, _u(out_y), x] = own + share * bend if flat else own
        out[2, _u(out_y), x] = blended if flat else own_variance
