"""From a level's cheapest disparities to those worth keeping."""

from math import ceil

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel, spread
from inspector_app.stereo.maps import enlarged, filled_along_rows, void_speckles

_u = np.uintp
_STRIP, _HALO = 256, 12
# Noise shows as failed checks sprinkled far and wide. An occlusion's lie in a narrow band.
_NOISE_WINDOW, _NOISE_SHARE, _NOISE_EXTENT = (15, 15), 0.02, np.ones((25, 25), np.uint8)
# The coarser level is kept only where it departs less than this from a plane.
_SMOOTH_BEND = 0.5
_PINHOLE_SHARE = 0.3
# Beside a clear edge this level has a signal of its own, and the coarser one fattens thin things.
_CLEAR_EDGE, _NEAR_EDGE = 24, np.ones((5, 13), np.uint8)
# A larger departure from the coarser level is no noise but a thing that it could not see.
_LARGEST_NOISE = np.float32(3)
_AGREEMENT = np.float32(1.5)


def cleaned(
    disparity: Array, bidders: Array, across: Array, coarse: Array | None, speckle_area: int
) -> tuple[Array, Array]:
    """Check left against right, drop speckles, and keep `coarse` where this level is only noise.

    `across` holds the colour steps along the rows. Return the disparity, and the mask of what
    came from `coarse`.
    """
    height, width = disparity.shape
    kept, inherited = np.empty_like(disparity), np.zeros(disparity.shape, bool)

    def clean(start: int) -> None:
        top, end = max(start - _HALO, 0), min(start + step + _HALO, height)
        chosen = cv2.medianBlur(cv2.medianBlur(disparity[top:end], 3), 3)
        strip = chosen.copy()
        _void_outbid(strip, bidders[top:end])
        void_speckles(strip, speckle_area)
        core = slice(start - top, start - top + step)
        if coarse is not None:
            smooth = _smooth_part(coarse[top // 2 : end // 2 + 1])
            guess = enlarged(smooth, (end - top, width), 2.0, np.inf)
            np.copyto(guess, np.nan, where=cv2.dilate(across[top:end], _NEAR_EDGE) > _CLEAR_EDGE)
            failed = cv2.blur((np.isnan(strip) & (guess == guess)) * np.uint8(255), _NOISE_WINDOW)
            failed = cv2.morphologyEx(failed, cv2.MORPH_OPEN, _NOISE_EXTENT)
            noisy = failed[core] > 255 * _NOISE_SHARE
            _inherit(strip[core], chosen[core], guess[core], noisy, inherited[start : start + step])
        kept[start : start + step] = strip[core]

    strips = 2 * ceil(height / (2 * _STRIP))
    step = 2 * ceil(height / (2 * strips))  # each starts on a row of the coarser level
    spread(clean, range(0, height, step))
    return kept, inherited


def _smooth_part(coarse: Array) -> Array:
    """Close pinholes, and void everything near a depth edge or a larger void."""
    gapless = filled_along_rows(coarse)
    mostly_void = cv2.blur(np.isnan(coarse) * np.uint8(255), (5, 5)) > 255 * _PINHOLE_SHARE
    known = cv2.patchNaNs(gapless.copy(), -1e6)
    bend = cv2.dilate(cv2.absdiff(known, cv2.blur(known, (5, 5))), None)
    return np.where((bend > _SMOOTH_BEND) | mostly_void, np.float32(np.nan), gapless)


@kernel
def _void_outbid(disparity: Array, bidders: Array) -> None:
    """The left-right check: void each pixel whose match went to another, more than 1 px away."""
    height, width = disparity.shape
    for y in range(height):
        row, winners = disparity[y], bidders[y]
        for x in range(width):
            there = np.int32(np.float32(x + 1) + np.float32(0.5) - row[_u(x)]) - 1
            if not 0 <= there < width or (winners[_u(there)] - x + 1) & 255 > 2:
                row[_u(x)] = np.nan


@kernel
def _inherit(kept: Array, chosen: Array, guess: Array, noisy: Array, inherited: Array) -> None:
    """Take `guess` where it is noisy, and for a failed pixel that chose much the same."""
    for y in range(kept.shape[0]):
        for x in range(kept.shape[1]):
            own, coarse = kept[y, x], guess[y, x]
            departure, failed = abs(chosen[y, x] - coarse), own != own
            take = (failed & (departure < _AGREEMENT)) | (
                noisy[y, x] & (coarse == coarse) & (failed | (departure < _LARGEST_NOISE))
            )
            kept[y, x], inherited[y, x] = coarse if take else own, take
