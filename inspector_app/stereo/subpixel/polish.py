"""Refine any matcher's map on the intensities, and say how far each pixel can be trusted."""

from dataclasses import replace

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel, over_rows, together
from inspector_app.core.progress import Progress, silent
from inspector_app.stereo.disparity_map import Deviation, DisparityMap, Origin
from inspector_app.stereo.maps import enlarged, filled_along_rows
from inspector_app.stereo.row_alignment import align_rows
from inspector_app.stereo.subpixel.evidence import Octaves, correction, octaves
from inspector_app.stereo.subpixel.gloss import gloss_sigma
from inspector_app.stereo.subpixel.warping import softened, warped
from inspector_app.stereo.subpixel.windows import smoothed, widened
from inspector_app.stereo.view import View

_f = np.float32
_STEPS = (1, 2, 4, 8, 16)
# Two passes make a sharper window than one, and so a noisier.
_TWO_PASSES = 1.8
# What a matcher's own answer is worth, where the intensities add nothing to it.
MATCHER_SIGMA_PX = 0.5
# Resampling and compression leave this much, however wide the window.
_LEAST_SIGMA_PX = 0.025
# A pixel this uncertain holds its neighbours' answer rather than its own.
_UNSUPPORTED_SIGMA_PX = 2.0
# One linear step reaches no farther, and a pixel farther from its cell is another surface.
_LARGEST_STEP_PX = 1.5
_STEEPEST_PX = 2.0  # between neighbouring cells


def polish(
    left: View, right: View, found: DisparityMap, progress: Progress = silent
) -> DisparityMap:
    """Return `found` with sub-pixel disparities and their uncertainty."""
    progress(0, "Refining to sub-pixel")
    start = found.disparity
    own, other, gapless = together(
        lambda: octaves(softened(left.grey)),
        lambda: align_rows(left, right, start).grey,
        lambda: filled_along_rows(start),
    )
    usable = np.isfinite(start[::2, ::2]) & (left.blind[::2, ::2] == 0)

    def seen_from_left(surface: Array) -> Octaves:
        return octaves(warped(other, enlarged(surface, start.shape, 1.0, _STEEPEST_PX), gapless))

    surface = smoothed(gapless[::2, ::2].copy(), _STEPS[:2])
    change, variance = correction(own, seen_from_left(surface), usable)
    smooth, estimate, variance = widened(surface, surface + change, variance, _STEPS)
    surface = _moved(smooth, estimate - smooth, variance)
    progress(0.5, "Refining to sub-pixel")
    # Only the second change is averaged, which gives back the curvature that the first took off.
    seen = seen_from_left(surface)
    _, change, variance = widened(surface, *correction(own, seen, usable), _STEPS)
    surface = _moved(surface, change, variance)
    disparity, sigma, thin = together(
        lambda: enlarged(surface, start.shape, 1.0, _STEEPEST_PX),
        lambda: enlarged(np.sqrt(_TWO_PASSES * variance + gloss_sigma(own, seen, usable) ** 2 + _f(_LEAST_SIGMA_PX**2)), start.shape, 1.0, np.inf),
        lambda: cv2.dilate((found.classes == int(Deviation.SMALL_OBJECT)).view(np.uint8), None),
    )
    origin = found.origin.copy()
    over_rows(_settle, len(start), start, thin, disparity, sigma, origin)
    return replace(found, disparity=disparity, sigma=sigma, origin=origin)


def _moved(surface: Array, change: Array, variance: Array) -> Array:
    trust = _f(MATCHER_SIGMA_PX**2) / (variance + _f(MATCHER_SIGMA_PX**2))
    return surface + np.clip(trust * change, -_LARGEST_STEP_PX, _LARGEST_STEP_PX)


@kernel
def _settle(
    start: Array, thin: Array, disparity: Array, sigma: Array, origin: Array, first: int, end: int
) -> None:
    """Give pixels on edges and thin things, which no cell describes, their matcher's answer back."""
    for y in range(np.uintp(first), np.uintp(end)):
        for x in range(start.shape[1]):
            before, after, spread, kind = start[y, x], disparity[y, x], sigma[y, x], origin[y, x]
            # The less a place shows, the farther the matcher may have strayed from the surface.
            reach = _f(_LARGEST_STEP_PX) + min(_f(3) * spread, _f(_LARGEST_STEP_PX))
            if thin[y, x]:
                after, spread = before, _f(MATCHER_SIGMA_PX)
            elif not abs(after - before) < reach:
                after, spread = before, max(spread, _f(MATCHER_SIGMA_PX))
            unsupported = (spread > _f(_UNSUPPORTED_SIGMA_PX)) & (kind < Origin.FILLED.value)
            filled = unsupported | (kind == Origin.FILLED.value)
            spread = _f(_UNSUPPORTED_SIGMA_PX) if filled else spread
            disparity[y, x], sigma[y, x] = after, spread if before == before else _f(np.nan)
            origin[y, x] = np.uint8(Origin.FILLED.value) if filled else kind
