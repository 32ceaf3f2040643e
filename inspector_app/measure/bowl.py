"""A family of defect shapes, and how one of them looks from the left camera.

The outline is a stadium (an ellipse stretched along a spine that may bend) with lobes. Every depth
contour is a smaller copy of it, and at the fraction `reach` of the way out the depth is
`depth (1 - reach^flatness)^softness`. That runs from a cone through a bowl to a flat-bottomed
pocket, from a crisp rim to a dent, and from a round pit to a gouge. A bump has a negative depth.
"""

import math
from functools import lru_cache

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel
from inspector_app.measure.fields import values_at

# Places in the parameter vector. Lengths are patch pixels, and heights millimetres.
X, Y, TURN, LOG_CAP, LOG_HALF_WIDTH, SPINE, BEND = range(7)
DEPTH, LOG_FLATNESS, LOG_SOFTNESS, LEVEL, TILT_X, TILT_Y = range(7, 13)
LOBES = 13  # from here on: the cosine and the sine of each order
ORDERS = np.repeat(np.arange(1, 13), 2)
COUNT = LOBES + len(ORDERS)
OUTLINE_POINTS = 128

_ANGLES = np.linspace(-np.pi, np.pi, 257)
_FRACTIONS = (1 - np.cos(np.linspace(0, np.pi, 81))) / 2
_INSETS = np.linspace(-0.5, 1.1, 641) + 0.00125  # none exactly on the rim
_SHEARS = np.linspace(-1, 1, 21)
# The lens and the comparison's band blur a rim by this much.
_BLUR_PX = 0.6


def lobe_terms(angles: Array) -> Array:
    """Return the terms (..., len(ORDERS)) that the lobe parameters multiply."""
    return np.cos(angles[..., None] * ORDERS - np.pi / 2 * (np.arange(len(ORDERS)) % 2))


_LOBE_TABLE = lobe_terms(_ANGLES)


def lobe_terms_near(angles: Array) -> Array:
    """Return `lobe_terms` to within a degree, quickly."""
    return _LOBE_TABLE[np.round((angles + np.pi) * (128 / np.pi)).astype(int)]


def chart(parameters: Array, xy: Array) -> tuple[Array, Array]:
    """Return the reach (1 on the outline) and the angle round it of positions (..., 2)."""
    flat = np.ascontiguousarray(xy, np.float64).reshape(-1, 2)
    reach, angle = np.empty((2, len(flat)))
    _chart(parameters, np.exp(_LOBE_TABLE @ parameters[LOBES:]), flat, reach, angle)
    return reach.reshape(xy.shape[:-1]), angle.reshape(xy.shape[:-1])


@kernel
def _chart(parameters: Array, lobes: Array, xy: Array, reach: Array, angle: Array) -> None:
    cosine, sine = math.cos(parameters[TURN]), math.sin(parameters[TURN])
    cap, half_width = math.exp(parameters[LOG_CAP]), math.exp(parameters[LOG_HALF_WIDTH])
    spine = parameters[SPINE]
    for index in range(len(xy)):
        x, y = xy[index, 0] - parameters[X], xy[index, 1] - parameters[Y]
        along = cosine * x + sine * y
        share = along / (cap + spine)
        across = (cosine * y - sine * x - parameters[BEND] * share * share) / half_width
        beyond = max(abs(along) - spine, 0.0) / cap
        angle[index] = math.atan2(across, share)
        place = (angle[index] + math.pi) / (2 * math.pi) * (len(lobes) - 1)
        step = min(int(place), len(lobes) - 2) if place > 0 else 0
        lobe = lobes[step] + (place - step) * (lobes[step + 1] - lobes[step])
        reach[index] = math.sqrt(beyond * beyond + across * across) / lobe


def outlines_of(parameters: Array, count: int = OUTLINE_POINTS) -> Array:
    """Return the outlines (M, count, 2) of parameter vectors (M, COUNT)."""
    column = parameters.T[..., None]
    cap, half_width = np.exp(column[LOG_CAP]), np.exp(column[LOG_HALF_WIDTH])
    spine, angles = np.maximum(column[SPINE], 0), np.linspace(-np.pi, np.pi, count, endpoint=False)
    lobe = np.exp(parameters[:, LOBES:] @ lobe_terms(angles).T)
    # Walk out from the centre at each angle until the reach is 1: on a side, or else on a cap.
    run, rise, start = np.abs(np.cos(angles)) * (cap + spine) / cap, np.sin(angles), spine / cap
    square = run**2 + rise**2
    on_cap = (run * start + np.sqrt(np.maximum(square * lobe**2 - (rise * start) ** 2, 0))) / square
    on_side = lobe / np.maximum(np.abs(rise), 1e-9)
    out = np.where(on_side * run <= start, on_side, on_cap)
    share = out * np.cos(angles)
    along, across = share * (cap + spine), out * rise * half_width + column[BEND] * share**2
    cosine, sine = np.cos(column[TURN]), np.sin(column[TURN])
    x, y = cosine * along - sine * across, sine * along + cosine * across
    return np.stack([x + column[X], y + column[Y]], -1)


def _reach_at(log_flatness: Array | float, log_softness: Array | float) -> Array:
    """Return the reach (..., 81) at which the depth is each of _FRACTIONS of the greatest."""
    return (1 - _FRACTIONS ** np.exp(-log_softness)) ** np.exp(-log_flatness)


def fullness(parameters: Array) -> Array:
    """Return the volume over area times depth, for parameter vectors (M, COUNT)."""
    caps = np.pi * np.exp(parameters[:, LOG_CAP, None])
    round_share = caps / (caps + 4 * np.maximum(parameters[:, SPINE, None], 0))
    reach = _reach_at(parameters[:, [LOG_FLATNESS]], parameters[:, [LOG_SOFTNESS]])
    return np.trapezoid(round_share * reach**2 + (1 - round_share) * reach, _FRACTIONS)


def view_table(parameters: Array, blur_px: float) -> Array:
    """Tabulate the depth fraction at which a slanting ray first meets the wall.

    Columns are the inset (1 - reach) where the ray enters; rows, how much that grows on its way
    down. The near wall of a steep pit is hidden behind its rim and the far one is stretched.
    """
    radius = np.exp(0.75 * parameters[LOG_HALF_WIDTH] + 0.25 * parameters[LOG_CAP])
    sigma = min(np.hypot(blur_px, _BLUR_PX) / radius / (_INSETS[1] - _INSETS[0]), 60)
    return _blurred_table(parameters[LOG_FLATNESS], parameters[LOG_SOFTNESS], sigma)


@lru_cache(maxsize=16)
def _blurred_table(log_flatness: float, log_softness: float, sigma: float) -> Array:
    table = np.empty((len(_SHEARS), len(_INSETS)), np.float32)
    _first_meetings(1 - _reach_at(log_flatness, log_softness), _FRACTIONS, _SHEARS, _INSETS, table)
    side = 2 * int(3 * sigma + 1) + 1
    return cv2.GaussianBlur(table, (side, 1), sigma, borderType=cv2.BORDER_REPLICATE)


@kernel
def _first_meetings(
    wall: Array, fractions: Array, shears: Array, insets: Array, table: Array
) -> None:
    for row in range(len(shears)):
        step, above, below = 0, 0.0, 0.0
        for column in range(len(insets)):
            # `below` is where a ray must enter to meet the wall at the depth fractions[step].
            while below < insets[column] and step + 1 < len(fractions):
                step += 1
                above, below = below, wall[step] - shears[row] * fractions[step]
            short = (
                (below - insets[column]) / (below - above)
                if below >= insets[column] and step
                else 0.0
            )
            table[row, column] = fractions[step] - short * (fractions[step] - fractions[step - 1])


def table_places(parameters: Array, xy: Array, drift_px: Array) -> Array:
    """Return where positions fall in `view_table`. Rays drift by `drift_px` per mm of depth."""
    top = 1 - chart(parameters, xy)[0]
    bottom = 1 - chart(parameters, xy + parameters[DEPTH] * drift_px)[0]
    column = (top - _INSETS[0]) / (_INSETS[1] - _INSETS[0])
    return np.stack([column, (bottom - top - _SHEARS[0]) / (_SHEARS[1] - _SHEARS[0])], -1)


def inset_slope(table: Array) -> Array:
    return np.gradient(table, _INSETS[1] - _INSETS[0], axis=1)


def tilt_terms(parameters: Array, xy: Array) -> Array:
    """Return the offsets (..., 2) from the centre, in units of the defect's half-length."""
    return (xy - parameters[[X, Y]]) / (np.exp(parameters[LOG_CAP]) + parameters[SPINE])


def depths_seen(parameters: Array, xy: Array, drift_px: Array, blur_px: float = 0.0) -> Array:
    """Return the depth in millimetres that the left camera sees at positions (..., 2)."""
    fraction = values_at(view_table(parameters, blur_px), table_places(parameters, xy, drift_px))
    tilt = 1 + tilt_terms(parameters, xy) @ parameters[[TILT_X, TILT_Y]]
    return parameters[DEPTH] * fraction * tilt + parameters[LEVEL]
