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
from inspector_app.stereo.subpixel.blanks import unborrowed
from inspector_app.stereo.subpixel.evidence import Octaves, correction, octaves
from inspector_app.stereo.subpixel.gloss import gloss_sigma
from inspector_app.stereo.subpixel.warping import softened, warped
from inspector_app.stereo.subpixel.windows import smoothed, widened
from inspector_app.stereo.view import View

_f = np.float32
_COARSE, _FILLED = np.uint8(Origin.COARSE), np.uint8(Origin.FILLED)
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
    change, narrow_variance = correction(own, seen, usable)
    _, change, variance = widened(surface, change, narrow_variance, _STEPS)
    surface = _moved(surface, change, variance)
    variance, gloss, disparity, thin = together(
        lambda: unborrowed(variance, narrow_variance, _STEPS, left.grey, own.details[0]),
        lambda: gloss_sigma(own, seen, usable),
        lambda: enlarged(surface, start.shape, 1.0, _STEEPEST_PX),
        lambda: cv2.dilate((found.classes == Deviation.SMALL_OBJECT.value).view(np.uint8), None),
    )
    total = _TWO_PASSES * variance + gloss**2 + _LEAST_SIGMA_PX**2
    sigma = enlarged(np.sqrt(total), start.shape, 1.0, np.inf)
    origin = found.origin.copy()
    over_rows(_settle, len(start), start, found.classes, thin, disparity, sigma, origin)
    return replace(found, disparity=disparity, sigma=sigma, origin=origin)


def _moved(surface: Array, change: Array, variance: Array) -> Array:
    trust = _f(MATCHER_SIGMA_PX**2) / (variance + _f(MATCHER_SIGMA_PX**2))
    return surface + np.clip(trust * change, -_LARGEST_STEP_PX, _LARGEST_STEP_PX)


@kernel
def _settle(
    start: Array, classes: Array, thin: Array, disparity: Array, sigma: Array, origin: Array,
    first_row: int, end_row: int,
) -> None:  # fmt: skip
    """Settle each pixel. Edges and thin things, which no cell describes, keep their `start`."""
    for y in range(np.uintp(first_row), np.uintp(end_row)):
        for x in range(start.shape[1]):
            before, after, doubt, kind = start[y, x], disparity[y, x], sigma[y, x], origin[y, x]
            # The less a place shows, the farther the matcher may have strayed from the surface.
            reach = _f(_LARGEST_STEP_PX) + min(_f(3) * doubt, _f(_LARGEST_STEP_PX))
            if thin[y, x]:
                after, doubt = before, _f(MATCHER_SIGMA_PX)
            elif not abs(after - before) < reach:
                after, doubt = before, max(doubt, _f(MATCHER_SIGMA_PX))
            # A refitted stretch of paint becomes evidence once the intensities bear it out.
            refitted = (kind == _FILLED) & (classes[y, x] == Deviation.UNIFORM_REGION.value)
            kind = _COARSE if refitted & (doubt < _f(MATCHER_SIGMA_PX)) else kind
            kind = max(kind, _FILLED) if doubt > _f(_UNSUPPORTED_SIGMA_PX) else kind
            doubt = _f(_UNSUPPORTED_SIGMA_PX) if kind == _FILLED else doubt
            disparity[y, x], origin[y, x] = after, kind
            sigma[y, x] = doubt if before == before else _f(np.nan)
