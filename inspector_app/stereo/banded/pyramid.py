"""Match from the coarsest level to the finest."""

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
    lefts, rights = spread(_pyramid, (left, right))
    coarse = None
    for level in range(len(lefts) - 1, 0, -1):
        share = portion(progress, 0.25 ** (level + 1), 0.25**level)
        coarse, _ = _level(lefts[level], rights[level], level, coarse, share)
    return _level(left, right, 0, coarse, portion(progress, 0.25, 1), thorough=not quick)


def scan(left: View, right: View) -> Array:
    """Return the top level's disparities, in the views' own pixels: the pair's range, roughly."""
    lefts, rights = spread(_pyramid, (left, right))
    level = len(lefts) - 1
    top, _ = _level(lefts[level], rights[level], level, None, silent)
    return top[np.isfinite(top)] * 2**level


def _level(
    left: View, right: View, level: int, coarse: Array | None, progress: Progress,
    thorough: bool = False,
) -> tuple[Array, Array]:  # fmt: skip
    def choose_bands() -> Bands:
        if coarse is None:
            return whole_rows(left.grey.shape)
        return bands_round(coarse, left.grey.shape, _WIDE if thorough else _NARROW)

    def describe_right() -> Features:
        aligned = align_rows(left, right, coarse, 2) if thorough and coarse is not None else right
        return describe(aligned, finest=not level)

    other, bands, own = together(
        describe_right, choose_bands, lambda: describe(left, finest=not level)
    )
    disparity, bidders = match_level(own, other, bands, progress)
    return cleaned(disparity, bidders, own.across, coarse, _SPECKLE_AREA >> level)


def _pyramid(view: View) -> list[View]:
    levels = [view]
    while levels[-1].grey.shape[1] > _TOP_WIDTH:
        levels.append(levels[-1].halved())
    return levels
