"""Where each pixel of a level searches, given the level above."""

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel
from inspector_app.stereo.banded.semi_global import WIDEST
from inspector_app.stereo.banded.tiles import NO_GUESS, Bands
from inspector_app.stereo.maps import enlarged, filled_along_rows

# A band takes in the surfaces within these distances, nearest first, as far as it has room.
_RADII = (2, 6, 16)
_SLACK = 3
_STEEPEST = 1.0


def whole_rows(shape: tuple[int, int]) -> Bands:
    """Return the top level's bands, each of which holds all of the right view's row."""
    offsets = (-np.arange(shape[1]) - (WIDEST - shape[1]) // 2).astype(np.int16)
    return Bands(WIDEST, np.broadcast_to(offsets, shape), np.full(shape, NO_GUESS, np.int16))


def bands_round(coarse: Array, shape: tuple[int, int], lanes: int) -> Bands:
    """Return bands round the coarser level's disparity, which may have voids."""
    known = filled_along_rows(coarse)
    rows = np.flatnonzero(np.isfinite(known[:, 0]))
    if not len(rows):
        known = np.zeros_like(known)
    elif len(rows) < len(known):
        known = known[rows[np.searchsorted(rows, np.arange(len(known))).clip(max=len(rows) - 1)]]
    whole = np.rint(-2 * known).astype(np.int16)
    low, high = whole - _SLACK, whole + _SLACK
    for radius in _RADII:
        around = np.ones((2 * radius + 1,) * 2, np.uint8)
        _widen(low, high, cv2.erode(whole, around), cv2.dilate(whole, around), lanes)
    # Lanes that would lie beyond the scene's range are better spent inside it.
    ends = int(low.min()), int(high.max()) - lanes + 1
    first, last = ends if ends[0] <= ends[1] else (sum(ends) // 2,) * 2
    offsets = np.clip((low + high - lanes + 2) >> 1, first, last)
    offsets = cv2.resize(offsets, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    guesses = cv2.patchNaNs(enlarged(coarse, shape, -2.0, _STEEPEST), NO_GUESS)
    return Bands(lanes, offsets[: shape[0], : shape[1]], np.rint(guesses, guesses).astype(np.int16))


@kernel
def _widen(low: Array, high: Array, least: Array, greatest: Array, lanes: int) -> None:
    """Stretch each span towards `least` and `greatest`, in proportion where both do not fit."""
    for y in range(low.shape[0]):
        for x in range(low.shape[1]):
            below = np.float32(max(np.int16(low[y, x] - least[y, x] + _SLACK), np.int16(0)))
            above = np.float32(max(np.int16(greatest[y, x] + _SLACK - high[y, x]), np.int16(0)))
            room = np.float32(np.int16(lanes - 1 - high[y, x] + low[y, x]))
            share = room / (below + above) if below + above > room else np.float32(1)
            low[y, x] -= np.int16(share * below)
            high[y, x] += np.int16(share * above)
