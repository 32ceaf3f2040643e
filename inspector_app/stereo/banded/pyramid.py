"""Match from the coarsest level to the finest."""

from typing import Any

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import spread, together
from inspector_app.core.progress import Progress, portion, silent
from inspector_app.stereo.banded.bands import bands_round, whole_rows
from inspector_app.stereo.banded.cleaning import cleaned
from inspector_app.stereo.banded.features import Features, describe
from inspector_app.stereo.banded.tiles import Bands, match_level
from inspector_app.stereo.row_alignment import align_rows
from inspector_app.stereo.view import View

_TOP_WIDTH = 200
_SPECKLE_AREA = 60
# Lanes in a band. The wide one holds both sides of most depth edges.
_NARROW, _WIDE = 32, 64


def match_banded(
    left: View, right: View, *, quick: bool = False, progress: Progress = silent
) -> tuple[Array, Array]:
    """Return the left view's disparity, and the mask of where it is a coarser level's."""
    levels = list(zip(*spread(_pyramid, (left, right)), strict=True))
    coarse = None
    for level in reversed(range(len(levels))):
        bands, *features = _prepare(*levels[level], coarse, not level, not (level or quick))
        share = portion(progress, 0.25 ** (level + 1), 0.25**level)
        found = match_level(*features, bands, share)
        coarse, inherited = cleaned(*found, features[0].across, coarse, _SPECKLE_AREA >> level)
    return coarse, inherited


def scan(left: View, right: View) -> Array:
    """Return the top level's disparities, in the views' own pixels: the pair's range, roughly."""
    lefts, rights = spread(_pyramid, (left, right))
    bands, *features = _prepare(lefts[-1], rights[-1], None, len(lefts) == 1, False)
    found = match_level(*features, bands, silent)
    top, _ = cleaned(*found, features[0].across, None, _SPECKLE_AREA // 2)
    return top[np.isfinite(top)] * 2 ** (len(lefts) - 1)


def _prepare(
    left: View, right: View, coarse: Array | None, finest: bool, thorough: bool
) -> list[Any]:
    """Return a level's bands and the features of its two views."""

    def bands() -> Bands:
        if coarse is None:
            return whole_rows(left.grey.shape)
        return bands_round(coarse, left.grey.shape, _WIDE if thorough else _NARROW)

    def right_features() -> Features:
        aligned = thorough and coarse is not None
        return describe(align_rows(left, right, coarse, 2) if aligned else right, finest=finest)

    return together(bands, lambda: describe(left, finest=finest), right_features)


def _pyramid(view: View) -> list[View]:
    levels = [view]
    while levels[-1].grey.shape[1] > _TOP_WIDTH:
        levels.append(levels[-1].halved())
    return levels
