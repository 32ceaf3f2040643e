"""What the two photos offer as evidence, prepared once for every step."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import inline, kernel, over_rows, spread

_u = np.uintp
# A view's planes. The left view has its two colour differences after these.
GREY, SLOPE_X, SLOPE_Y, CENSUS = range(4)
MATCHED_PLANES = 4
RED, BLUE = 4, 5
COLOUR_PLANES = GREY, RED, BLUE
_TONE_SAMPLES, _ZONES = 20_000, 8


@dataclass(frozen=True, eq=False)
class Cues:
    """Every array is uint8."""

    left: Array  # (6, H, W)
    right: Array  # (8, H, W): the planes a quarter, then three quarters of a pixel to the right

    @property
    def left_grey(self) -> Array:
        return self.left[GREY]


def prepare_cues(left: Array, right: Array, disparity: Array) -> Cues:
    """Take uint8 RGB or grey photos. `disparity` only tells which parts to compare for exposure."""
    cues = Cues(*(np.empty((planes, *disparity.shape), np.uint8) for planes in (6, 8)))
    if left.ndim == 3:
        cv2.split(cv2.cvtColor(left, cv2.COLOR_RGB2YCrCb), [cues.left[i] for i in COLOUR_PLANES])
    else:
        cues.left[GREY], cues.left[MATCHED_PLANES:] = left, 0
    grey = cv2.cvtColor(right, cv2.COLOR_RGB2GRAY) if right.ndim == 3 else right
    early, late = cues.right[:MATCHED_PLANES], cues.right[MATCHED_PLANES:]
    grey = _in_left_tones(cues.left_grey, grey, disparity)
    # Interpolating damps noise. Both sets are damped alike, so that neither matches better for it.
    for planes, taps in ((early, [[0.75, 0.25]]), (late, [[0.25, 0.75]])):
        cv2.filter2D(grey, -1, np.array(taps), planes[GREY], (0, 0), 0, cv2.BORDER_REPLICATE)
    spread(_derive_planes, [cues.left[:MATCHED_PLANES], early, late])
    return cues


def _in_left_tones(left: Array, right: Array, disparity: Array) -> Array:
    """Undo the right photo's other exposure and vignetting, judged by what both cameras see."""
    step = max(int(np.sqrt(left.size / _TONE_SAMPLES)), 1)
    rows, columns = np.mgrid[: left.shape[0] : step, : left.shape[1] : step]
    partners = np.rint(columns - disparity[::step, ::step])
    seen = (partners >= 0) & (partners < left.shape[1])
    if np.count_nonzero(seen) < 256:
        return right
    rows, partners = rows[seen], partners[seen].astype(int)
    ours, theirs = left[rows, columns[seen]], right[rows, partners]
    # Without the tails, where a highlight or a lost object lies in one photo only.
    spreads = [tones.clip(*np.percentile(tones, [5, 95])).std() + 1 for tones in (ours, theirs)]
    gain = np.clip(spreads[0] / spreads[1], 0.25, 4)
    lift = ours - gain * theirs
    usual = np.median(lift)
    zones = (rows * _ZONES // left.shape[0]) * _ZONES + partners * _ZONES // left.shape[1]
    extra = np.bincount(zones, (lift - usual).clip(-12, 12), _ZONES**2)
    lifts = extra / (np.bincount(zones, minlength=_ZONES**2) + 20)
    field = (usual + lifts).reshape(_ZONES, _ZONES).astype(np.float32)
    return cv2.addWeighted(right, gain, cv2.resize(field, left.shape[::-1]), 1, 0, dtype=cv2.CV_8U)


@kernel
def _derive_planes(planes: Array) -> None:
    """Fill in the slopes and the 3×3 census from the grey plane."""
    _, height, width = planes.shape
    for y in range(height):
        above, row = planes[GREY, max(y - 1, 0)], planes[GREY, y]
        below = planes[GREY, min(y + 1, height - 1)]
        slope_x, slope_y, census = planes[SLOPE_X, y], planes[SLOPE_Y, y], planes[CENSUS, y]
        slope_x[0] = slope_x[width - 1] = 128
        census[0] = census[width - 1] = 0
        for x in range(width):
            slope_y[x] = min(max(np.int16(below[x]) - np.int16(above[x]) + 128, 0), 255)
        for x in range(width - 2):
            slope_x[x + 1] = min(max(np.int16(row[x + 2]) - np.int16(row[x]) + 128, 0), 255)
        for x in range(width - 2):
            centre = row[x + 1]
            census[x + 1] = (
                (above[x] > centre) * 1
                | (above[x + 1] > centre) * 2
                | (above[x + 2] > centre) * 4
                | (row[x] > centre) * 8
                | (row[x + 2] > centre) * 16
                | (below[x] > centre) * 32
                | (below[x + 1] > centre) * 64
                | (below[x + 2] > centre) * 128
            )


def mismatch_map(cues: Cues, dense: Array) -> Array:
    """Return `mismatch` at every pixel of a map, as uint8."""
    costs = np.empty(dense.shape, np.uint8)
    over_rows(_mismatch_rows, len(dense), cues.left, cues.right, dense, costs)
    return costs


@kernel
def _mismatch_rows(
    left: Array, right: Array, dense: Array, costs: Array, first_row: int, end_row: int
) -> None:
    for y in range(_u(first_row), _u(end_row)):
        for x in range(_u(dense.shape[1])):
            costs[y, x] = mismatch(left, right, x, y, dense[y, x])


@inline
def mismatch(left: Array, right: Array, x: int, y: int, disparity: float) -> int:
    """How unlike its partner a pixel is at one disparity, from 0 to 18."""
    halves = np.int32(np.float32(2) * (np.float32(np.int32(x)) - np.float32(disparity)))
    halves = min(max(halves, np.int32(0)), np.int32(2 * left.shape[2] - 2))
    plane, partner, row = MATCHED_PLANES * (halves & 1), _u(halves >> 1), _u(y)
    grey = np.int32(left[GREY, row, _u(x)]) - np.int32(right[_u(plane + GREY), row, partner])
    slope = np.int32(left[SLOPE_X, row, _u(x)]) - np.int32(right[_u(plane + SLOPE_X), row, partner])
    return min(abs(int(grey)), 12) + min(abs(int(slope)), 6)
