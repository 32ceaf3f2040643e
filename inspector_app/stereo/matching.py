"""From a rectified pair to its finished disparity map: match, refine, sub-pixel."""

from collections.abc import Sequence

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import spread, together
from inspector_app.core.progress import Progress, portion, silent
from inspector_app.core.refusal import Refusal
from inspector_app.stereo import baselines
from inspector_app.stereo.banded.pyramid import match_banded
from inspector_app.stereo.disparity_map import DisparityMap, Origin
from inspector_app.stereo.maps import enlarged
from inspector_app.stereo.origins import explain
from inspector_app.stereo.pyramid_sgbm import pyramid_sgbm
from inspector_app.stereo.refine import refine_map
from inspector_app.stereo.search_range import search_range
from inspector_app.stereo.settings import CORRECTIONS, METHODS
from inspector_app.stereo.subpixel.polish import polish
from inspector_app.stereo.view import View, as_bytes, prepare_view

# A preview halves the photos until they have at most this many pixels.
PREVIEW_PIXELS = 500_000
_BASELINES = {"sgbm": baselines.sgbm, "bm": baselines.bm, "sad": baselines.sad}


def match(
    left: Array,
    right: Array,
    *,
    method: str = METHODS[0],
    refine: bool | None = None,
    preview: bool = False,
    progress: Progress = silent,
) -> DisparityMap:
    """Match rectified RGB or grey images. The search range is found, and may be negative.

    `refine` switches the four-class refinement. It is on by default for `banded` alone, so that
    the other methods compare as published. `preview` is the quick map of a live view.
    """
    if method not in METHODS:
        raise Refusal(f"There is no matcher called {method}.", f"Use one of {', '.join(METHODS)}.")
    left, right = as_bytes(left), as_bytes(right)
    if left.shape[:2] != right.shape[:2]:
        sizes = ("{1}×{0}".format(*image.shape) for image in (left, right))
        raise Refusal("The images are {} and {}.".format(*sizes), "Give one rectified pair.")
    if preview:
        return _preview(left, right, method, progress)
    views = spread(prepare_view, (left, right))
    if method != "banded" and not refine:
        return match_views(*views, method, smooth=True, progress=progress)
    raw = match_views(*views, method, progress=portion(progress, 0, 0.5))
    corrections = () if refine is False else CORRECTIONS
    return finish(*views, raw, corrections, portion(progress, 0.5, 1))


def match_views(
    left: View, right: View, method: str, *, quick: bool = False, smooth: bool = False,
    progress: Progress = silent,
) -> DisparityMap:  # fmt: skip
    """Return a method's own map. `smooth` allows a smoothing that no measurement may follow."""
    if method == "banded":
        disparity, coarse = match_banded(left, right, quick=quick, progress=progress)
        return explain(left, right, disparity, coarse * np.uint8(Origin.COARSE))
    progress(0, "Finding the range")
    pair = left.grey_bytes(), right.grey_bytes(), search_range(left, right)
    if method == "pyramid-sgbm":
        disparity, matched = pyramid_sgbm(*pair, smooth=smooth, progress=progress)
        return explain(left, right, disparity, ~matched * np.uint8(Origin.FILLED))
    return explain(left, right, _BASELINES[method](*pair, progress))


def finish(
    left: View, right: View, raw: DisparityMap, corrections: Sequence[str], progress: Progress
) -> DisparityMap:
    """Mend any matcher's map with `corrections`, then refine it on the intensities."""
    if corrections:
        raw = refine_map(left.pixels, right.pixels, raw, corrections, portion(progress, 0, 0.6))
    return polish(left, right, raw, portion(progress, 0.6, 1))


def _preview(left: Array, right: Array, method: str, progress: Progress) -> DisparityMap:
    height, width = left.shape[:2]
    if height * width <= PREVIEW_PIXELS:
        views = spread(prepare_view, (left, right))
        return match_views(*views, method, quick=True, smooth=True, progress=progress)
    small = _preview(*spread(cv2.pyrDown, (left, right)), method, progress)

    def doubled(plane: Array) -> Array:
        return cv2.resize(plane, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)[:height, :width]

    # Values are interpolated, but not across an edge or into a void.
    def disparity() -> Array:
        between = enlarged(small.disparity, (height, width), 2.0, 2.0)
        np.copyto(between, doubled(2 * small.disparity), where=np.isnan(between))
        return between

    planes = together(
        disparity,
        lambda: doubled(2 * small.sigma),
        lambda: doubled(np.maximum(small.origin, np.uint8(Origin.COARSE))),
    )
    return DisparityMap(*planes, np.zeros((height, width), np.uint8))
