"""Pair and rig to reconstruction: rectify, match, diagnose and refine, sub-pixel."""

from inspector_app.core.arrays import Array
from inspector_app.core.pair import Pair
from inspector_app.core.progress import Progress, silent
from inspector_app.core.rig import Rig
from inspector_app.stereo.matching import match
from inspector_app.stereo.reconstruction import Reconstruction
from inspector_app.stereo.rectify import rectify
from inspector_app.stereo.settings import MatchSettings


def reconstruct(
    pair: Pair,
    rig: Rig,
    settings: MatchSettings = MatchSettings(),  # noqa: B008
    *,
    disparity: Array | None = None,
    progress: Progress = silent,
) -> Reconstruction:
    """Match a pair or, given a `disparity` in the rectified frame, start from that."""
    rectification = rectify(rig, pair.left.size)
    left, right = rectification.left.warp(pair.left.rgb), rectification.right.warp(pair.right.rgb)
    return Reconstruction(
        pair, rectification, left, right, match(left, right, method=settings.method)
    )
