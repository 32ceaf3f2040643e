"""Pair and rig to reconstruction: rectify, match, diagnose and refine, sub-pixel."""

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import spread
from inspector_app.core.pair import Pair
from inspector_app.core.progress import Progress, portion, silent
from inspector_app.core.rig import Rig
from inspector_app.stereo.matching import plain_views, raw_and_finished
from inspector_app.stereo.reconstruction import Reconstruction
from inspector_app.stereo.rectify import Rectification, rectify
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
    frame, left, right, misalignment_px = _rectified(pair, rig)
    raw, finished = raw_and_finished(
        left, right, settings, disparity, for_measuring=True, progress=portion(progress, 0.15, 1)
    )
    return Reconstruction(pair, frame, left.pixels, right.pixels, finished, misalignment_px, raw)


def rectified_views(pair: Pair, rig: Rig | None) -> tuple[View, View]:
    """Return a pair ready for matching. With no rig it is taken as rectified already."""
    return _rectified(pair, rig)[1:3] if rig else plain_views(pair.left.rgb, pair.right.rgb)


def _rectified(pair: Pair, rig: Rig) -> tuple[Rectification, View, View, float]:
    check_photos(pair, rig)
    frame = rectify(rig, pair.left.size)
    left, right = spread(
        lambda eye: prepare_view(eye[0].warp(eye[1].rgb), eye[0].seen()),
        ((frame.left, pair.left), (frame.right, pair.right)),
    )
    return frame, left, right, check_rows(frame, left.pixels, right.pixels)
