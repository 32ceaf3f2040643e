"""Expansion: foreground spilt over a boundary is replaced by a line through its own side."""

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel

_SHORTEST_SIDE, _LONGEST_SIDE = 4, 16
_AGREEMENT_PX = 0.75


def fit_own_side(disparity: Array, spilt: Array, verified: Array) -> Array:
    """Return the `spilt` pixels' values on lines fitted by rows, then by columns; NaN elsewhere.

    `verified` is the surface that the right photo bore out at each spilt pixel. It tells which
    side of a segment is its own, and a line is kept only as far as it agrees with that.
    """
    height, width = disparity.shape
    fitted = np.full(disparity.shape, np.nan, np.float32)
    places = np.flatnonzero(spilt)
    flat = disparity.ravel(), spilt.ravel(), verified.ravel(), fitted.ravel()
    _fit_segments(*flat, places, 1, width)
    _fit_segments(*flat, places, width, height)
    return fitted


@kernel
def _fit_segments(
    disparity: Array,
    spilt: Array,
    verified: Array,
    fitted: Array,
    places: Array,
    stride: int,
    extent: int,
) -> None:
    """Work inwards from both ends of each run of spilt pixels, along one axis of flat maps."""
    for place in places:
        position = place // stride % extent
        for outwards in (-1, 1):
            step = outwards * stride
            outside = extent - 1 - position if outwards > 0 else position
            count, last = 0, verified[place]
            t = tt = d = td = 0.0
            while count < min(outside, _LONGEST_SIDE):
                at = place + (count + 1) * step
                if spilt[at] or not abs(disparity[at] - last) < 1:
                    break
                count, last = count + 1, disparity[at]
                t, tt, d, td = t + count, tt + count * count, d + last, td + count * last
            if count < _SHORTEST_SIDE:
                continue
            slope = (count * td - t * d) / (count * tt - t * t)
            for inside in range(extent - outside):
                at, value = place - inside * step, (d - slope * t) / count - slope * inside
                if not (spilt[at] and abs(value - verified[at]) < _AGREEMENT_PX):
                    break
                if np.isnan(fitted[at]):
                    fitted[at] = value
