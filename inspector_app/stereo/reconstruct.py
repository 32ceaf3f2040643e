"""Pair and rig to reconstruction: rectify, match, diagnose and refine, sub-pixel."""

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import spread
from inspector_app.core.pair import Pair, Photo
from inspector_app.core.progress import Progress, portion, silent
from inspector_app.core.rig import Rig
from inspector_app.stereo.matching import finish, match_views
from inspector_app.stereo.origins import explain
from inspector_app.stereo.reconstruction import Reconstruction
from inspector_app.stereo.rectify import RectifiedView, rectify
from inspector_app.stereo.refine import check_fit
from inspector_app.stereo.rig_fit import check_photos, check_rows
from inspector_app.stereo.settings import MatchSettings
from inspector_app.stereo.view import View, prepare_view


def reconstruct(
    pair: Pair,
    rig: Rig,
    settings: MatchSettings = MatchSettings(),  # noqa: B008
    *,
    disparity: Array | None = None,
    progress: Progress = silent,
) -> Reconstruction:
    """Match a pair or, given a `disparity` in the rectified frame, start from that."""
    progress(0, "Rectifying")
    check_photos(pair, rig)
    frame = rectify(rig, pair.left.size)
    left, right = spread(
        lambda eye: _view(*eye), ((frame.left, pair.left), (frame.right, pair.right))
    )
    progress(0.1, "Checking the pair against its rig")
    misalignment_px = check_rows(frame, left.pixels, right.pixels)
    if disparity is None:
        raw = match_views(left, right, settings.method, progress=portion(progress, 0.2, 0.55))
    else:
        check_fit(left.pixels, right.pixels, disparity)
        known = np.where(np.isfinite(disparity), disparity, np.nan)
        raw = explain(left, right, np.ascontiguousarray(known, np.float32))
    found = finish(left, right, raw, settings.corrections, portion(progress, 0.55, 1))
    return Reconstruction(pair, frame, left.pixels, right.pixels, found, misalignment_px, raw)


def _view(rectified: RectifiedView, photo: Photo) -> View:
    return prepare_view(rectified.warp(photo.rgb), rectified.seen())
