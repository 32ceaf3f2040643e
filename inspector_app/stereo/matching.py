"""From a rectified pair to its finished disparity map: match, refine, sub-pixel."""

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import spread
from inspector_app.core.progress import Progress, portion, silent
from inspector_app.core.refusal import Refusal
from inspector_app.stereo import baselines
from inspector_app.stereo.banded.pyramid import match_banded
from inspector_app.stereo.disparity_map import DisparityMap, Origin
from inspector_app.stereo.origins import explain
from inspector_app.stereo.pyramid_sgbm import pyramid_sgbm
from inspector_app.stereo.refine import check_fit, refine_map
from inspector_app.stereo.search_range import search_range
from inspector_app.stereo.settings import CORRECTIONS, METHODS, MatchSettings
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
    if preview:
        return _preview(*_checked(left, right), method, progress)
    refine = method == "banded" if refine is None else refine
    settings = MatchSettings(method, CORRECTIONS if refine else ())
    return finished_map(*plain_views(left, right), settings, progress)


def plain_views(left: Array, right: Array) -> tuple[View, View]:
    """Prepare a user's arrays, which are rectified already."""
    left_view, right_view = spread(prepare_view, _checked(left, right))
    return left_view, right_view


def finished_map(
    left: View, right: View, settings: MatchSettings, progress: Progress = silent
) -> DisparityMap:
    """Return the map after refinement. With no corrections, a published method is as published."""
    if settings.method != "banded" and not settings.corrections:
        return _matched(left, right, settings.method, progress)
    return raw_and_finished(left, right, settings, progress=progress)[1]


def raw_and_finished(
    left: View, right: View, settings: MatchSettings, imported: Array | None = None, *,
    for_measuring: bool = False, progress: Progress = silent,
) -> tuple[DisparityMap, DisparityMap]:  # fmt: skip
    """Return the matcher's map, or the `imported` one, and that map mended and sub-pixel."""
    if imported is None:
        raw = _matched(left, right, settings.method, portion(progress, 0, 0.45), for_measuring)
    else:
        check_fit(left.pixels, right.pixels, imported)
        known = np.where(np.isfinite(imported), imported, np.nan)
        raw = explain(left, right, np.ascontiguousarray(known, np.float32))
    mended = raw
    if settings.corrections:
        share = portion(progress, 0.45, 0.75)
        mended = refine_map(left.pixels, right.pixels, raw, settings.corrections, share)
    return raw, polish(left, right, mended, portion(progress, 0.75, 1))


def _checked(left: Array, right: Array) -> tuple[Array, Array]:
    left, right = as_bytes(left), as_bytes(right)
    if left.shape[:2] != right.shape[:2]:
        sizes = ("{1}×{0}".format(*image.shape) for image in (left, right))
        raise Refusal("The images are {} and {}.".format(*sizes), "Give one rectified pair.")
    return left, right


def _matched(
    left: View, right: View, method: str, progress: Progress, for_measuring: bool = False,
    quick: bool = False,
) -> DisparityMap:  # fmt: skip
    if method not in METHODS:
        raise Refusal(f"There is no matcher called {method}.", f"Use one of {', '.join(METHODS)}.")
    if method == "banded":
        disparity, coarse = match_banded(left, right, quick=quick, progress=progress)
        return explain(left, right, disparity, coarse * np.uint8(Origin.COARSE))
    progress(0, "Finding the range")
    pair = left.grey_bytes(), right.grey_bytes(), search_range(left, right)
    if method == "pyramid-sgbm":
        disparity, matched = pyramid_sgbm(*pair, smooth=not for_measuring, progress=progress)
        return explain(left, right, disparity, ~matched * np.uint8(Origin.FILLED))
    return explain(left, right, _BASELINES[method](*pair, progress))


def _preview(left: Array, right: Array, method: str, progress: Progress) -> DisparityMap:
    height, width = left.shape[:2]
    if height * width <= PREVIEW_PIXELS:
        return _matched(*plain_views(left, right), method, progress, quick=True)
    left, right = spread(_halved, (left, right))
    small = _preview(left, right, method, progress)
    planes = 2 * small.disparity, 2 * small.sigma, np.maximum(small.origin, np.uint8(Origin.COARSE))
    disparity, sigma, origin = spread(
        lambda plane: cv2.resize(plane, (width, height), interpolation=cv2.INTER_NEAREST), planes
    )
    return DisparityMap(disparity, sigma, origin, np.zeros_like(origin))


def _halved(image: Array) -> Array:
    height, width = image.shape[:2]
    return cv2.resize(image[:, : width - width % 2], (width // 2, (height + 1) // 2))
