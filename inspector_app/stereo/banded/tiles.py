"""One level of the pyramid, matched in tiles that stay in the processor's cache."""

import threading
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import spread
from inspector_app.core.progress import Progress
from inspector_app.stereo.banded.features import Features
from inspector_app.stereo.banded.semi_global import PADDING, WALL, WIDEST, kernels_for

# Tiles depend on the image alone, so that the result does not depend on the number of threads.
_TILE, _WIDEST_BANDS_TILE = (128, 208), (64, 104)  # rows and columns: 2 MB to a volume
_MARGIN = 6
SLOPE_PENALTY = 22
# A jump is cheaper across a step in colour, and free where a path starts.
JUMP_PENALTIES = np.append(20 + 70 * np.exp(-np.arange(WALL) / 10), 0).astype(np.uint8)
# A slight pull to the coarser level's answer decides wherever this level has no say.
PULL = np.minimum(np.abs(np.arange(-2 * WIDEST, 2 * WIDEST)) // 2, 1).astype(np.uint8)
NO_GUESS = np.iinfo(np.int16).min

_scratch = threading.local()


@dataclass(frozen=True, eq=False)
class Bands:
    """Where each pixel searches: `lanes` shifts from its offset on."""

    lanes: int
    offsets: Array  # (H, W) int16
    guesses: Array  # (H, W) int16 shift by the coarser level, or NO_GUESS


def match_level(
    left: Features, right: Features, bands: Bands, progress: Progress
) -> tuple[Array, Array]:
    """Return each left pixel's disparity, and the low byte of the x that won each right pixel."""
    height, width = bands.offsets.shape
    disparity = np.empty((height, width), np.float32)
    bids = np.full((height, width + 2 * PADDING), 255, np.uint8)
    bidders = np.zeros_like(bids)
    choose = kernels_for(bands.lanes).choose
    tile_height, tile_width = _WIDEST_BANDS_TILE if bands.lanes == WIDEST else _TILE

    # A row's tiles bid for the same right pixels, so one thread takes them all.
    def match_strip(rows: tuple[int, int]) -> None:
        for columns in _cut(width, ceil(width / tile_width)):
            y, x = (slice(max(a - _MARGIN, 0), b + _MARGIN) for a, b in (rows, columns))
            totals, offsets = _tile_totals(left, right, bands, y, x)
            choose(
                totals,
                offsets,
                y.start,
                x.start,
                rows + columns,
                disparity,
                left.blind,
                bids,
                bidders,
            )

    strips = _cut(height, 2 * ceil(height / (2 * tile_height)))
    spread(match_strip, strips, lambda done: progress(done, "Matching"))
    return disparity, bidders[:, PADDING:-PADDING].copy()


def _cut(length: int, parts: int) -> list[tuple[int, int]]:
    return list(pairwise(length * part // parts for part in range(parts + 1)))


def _tile_totals(
    left: Features, right: Features, bands: Bands, rows: slice, columns: slice
) -> tuple[Array, Array]:
    """Return a tile's volume of totals, good until this thread's next tile, and its offsets."""
    lanes, kernels = bands.lanes, kernels_for(bands.lanes)
    offsets, guesses = (whole[rows, columns].copy() for whole in (bands.offsets, bands.guesses))
    height, width = offsets.shape
    across, down = np.full((2, height + 1, width), WALL, np.uint8)
    across[:-1, 1:], down[1:-1] = left.across[rows, columns][:, 1:], left.down[rows, columns][1:]
    beyond = np.repeat(np.array([255, 0, 255], np.uint8), lanes)
    costs, totals = _volumes((offsets.size + 2) * lanes)
    corner = rows.start, columns.start
    kernels.costs(left.planes, right.planes, *corner, offsets, guesses, PULL, costs)
    flat, across, down = offsets.ravel(), across.ravel(), down.ravel()
    kernels.average(costs, flat, across, 1, beyond, totals)
    kernels.average(totals, flat, down, width, beyond, costs)
    states = np.zeros((2 * width + 6) * lanes, np.uint8)
    penalties = SLOPE_PENALTY, JUMP_PENALTIES
    kernels.add_paths(costs, flat, across, down, width, *penalties, beyond, states, totals)
    return totals, offsets


def _volumes(size: int) -> tuple[Array, Array]:
    """Return this thread's two volumes, aligned and reused: fresh memory is slow to touch."""
    size += -size % 64
    if len(getattr(_scratch, "memory", ())) < 2 * size + 64:
        _scratch.memory = np.zeros(2 * size + 64, np.uint8)
    aligned = _scratch.memory[-_scratch.memory.ctypes.data % 64 :]
    return aligned[:size], aligned[size : 2 * size]
