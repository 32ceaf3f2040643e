"""Match a thin line as one segment, with a disparity of its own at each end.

Two free ends cover both changes that the other eye sees: another tilt and another length.
"""

import math

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import THREADS, inline, kernel, spread
from inspector_app.stereo.refine.cues import GREY, MATCHED_PLANES, SLOPE_X, SLOPE_Y, Cues, mismatch
from inspector_app.stereo.refine.thin_lines import CONTRAST, WIDTH, X0, X1, Y0, Y1

# The columns of a match: the disparity at each end, its cost from 0 to 1, and the runner-up's.
D0, D1, COST, RIVAL_COST = range(4)
_UNSEEN_COST = 0.55
_PIECES = 12
_FLANK_PX = 18
_ANCHOR_WEIGHT = 3


def match_lines(cues: Cues, lines: Array, dense: Array, nearest: Array) -> Array:
    """Return (N, 4) matches, NaN for a mere mark. `nearest` is the map as seen from the right."""
    low, high = np.percentile(dense[::8, ::8], [0.2, 99.8])
    # A lost needle may be nearer than anything that the map holds.
    nearest_wanted = float(max(high + 0.25 * (high - low), low + dense.shape[1] / 8))
    matches = np.full((len(lines), 4), np.nan)
    arguments = cues.left, cues.right, dense, nearest, lines, nearest_wanted, matches, THREADS
    spread(lambda first: _match_lines(*arguments, first), range(THREADS))
    return matches


@inline
def value_at(image: Array, x: float, y: float) -> float:
    """The nearest pixel."""
    row = min(max(int(y + 0.5), 0), image.shape[0] - 1)
    return float(image[row, min(max(int(x + 0.5), 0), image.shape[1] - 1)])


@inline
def mismatch_at(left: Array, right: Array, x: float, y: float, disparity: float) -> float:
    """`mismatch` of the nearest pixel."""
    _, height, width = left.shape
    column, row = min(max(int(x + 0.5), 0), width - 1), min(max(int(y + 0.5), 0), height - 1)
    return float(mismatch(left, right, column, row, disparity))


@kernel
def _match_lines(
    left: Array, right: Array, dense: Array, nearest: Array, lines: Array, nearest_wanted: float,
    matches: Array, stride: int, first: int,
) -> None:  # fmt: skip
    for index in range(first, len(lines), stride):
        behind = _background(left, right, dense, lines[index])
        if not math.isnan(behind):
            high = int(max(min(nearest_wanted, behind + dense.shape[1] / 4), behind + 8))
            _match(left, right, nearest, lines[index], int(behind) - 6, high, matches[index])


@kernel
def _background(left: Array, right: Array, dense: Array, line: Array) -> float:
    """The farthest disparity beside a line; NaN if it is a scratch or a shadow on its surface.

    Such a mark is not in front of both its sides, and matches where the map has it about as well
    as they do.
    """
    dx, dy = line[X1] - line[X0], line[Y1] - line[Y0]
    length = math.hypot(dx, dy)
    count, nx, ny = min(int(length), 32), -dy / length, dx / length
    farthest, proud, excess = np.inf, 0, 0.0
    for k in range(count):
        x, y = line[X0] + dx * (k + 0.5) / count, line[Y0] + dy * (k + 0.5) / count
        one = value_at(dense, x + _FLANK_PX * nx, y + _FLANK_PX * ny)
        other = value_at(dense, x - _FLANK_PX * nx, y - _FLANK_PX * ny)
        farthest = min(farthest, one, other)
        proud += value_at(dense, x, y) > max(one, other) + 1.5
        # A line that the map has put at the wrong depth mismatches most at its two rims.
        side = 1 - 2 * (k & 1)
        for out, weight in ((side * line[WIDTH] / 2, 1.0), (side * (line[WIDTH] / 2 + 4), -1.0)):
            px, py = x + out * nx, y + out * ny
            excess += weight * mismatch_at(left, right, px, py, value_at(dense, px, py))
    return farthest if proud > 0.2 * count or excess > 1.5 * count else np.nan


@kernel
def _match(
    left: Array, right: Array, nearest: Array, line: Array, low: int, high: int, match: Array
) -> None:
    dx, dy = line[X1] - line[X0], line[Y1] - line[Y0]
    length, levels = math.hypot(dx, dy), 2 * (high - low + 1)
    pieces, weight = min(int(length / 5), _PIECES), 0.0
    # Level i is the disparity high - i / 2 - 1 / 4, so that the right photo is read forwards.
    costs, sums = np.empty((pieces, levels), np.float32), np.empty((2, levels // 2), np.float32)
    for piece in range(pieces):
        start, stop = piece * length / pieces, (piece + 1) * length / pieces
        start, stop = start - 1.0 * (piece == 0), stop + 1.0 * (piece == pieces - 1)
        anchor = _anchor(left, line, start, stop) if piece in (0, pieces - 1) else -9.0
        size = _sum_piece(left, right, line, start, stop, anchor, high, sums)
        weight += size
        x, y = line[X0] + dx * (piece + 0.5) / pieces, line[Y0] + dy * (piece + 0.5) / pieces
        seen, last = nearest[min(max(int(y + 0.5), 0), len(nearest) - 1)], nearest.shape[1] - 1
        for i in range(levels // 2):
            # A piece that the right camera cannot see speaks neither for nor against.
            unseen = seen[np.uintp(min(max(int(x) - high + i, 0), last))] > high - i + 3
            most = _UNSEEN_COST * size if unseen else size
            costs[piece, 2 * i] = min(sums[0, i], most)
            costs[piece, 2 * i + 1] = min(sums[1, i], most)

    totals, least = np.empty(levels, np.float32), np.full(levels, 2 * weight, np.float32)
    tilts, steepest = np.zeros(levels, np.int32), min(int(length / 3), 32, levels // 4)
    for tilt in range(-steepest, steepest + 1):
        if tilt % (1 + abs(tilt) // 8):
            continue
        edge = abs(tilt) // 2 + 1
        count, kept, kept_tilts = levels - 2 * edge, least[edge:], tilts[edge:]
        for i in range(count):
            totals[i] = weight * 0.06 * abs(tilt) / length  # upright unless the photos disagree
        for piece in range(pieces):
            shifted = costs[piece, edge + round(tilt * ((piece + 0.5) / pieces - 0.5)) :]
            for i in range(count):
                totals[i] += shifted[i]
        for i in range(count):
            kept_tilts[i] = np.int32(tilt) if totals[i] < kept[i] else kept_tilts[i]
            kept[i] = min(totals[i], kept[i])
    best = 0
    for i in range(levels):
        best = i if least[i] < least[best] else best
    # The flatter the line, the further it slides before it stops overlapping itself.
    rival, overlap = weight, min(2 * (line[WIDTH] + 1) * length / abs(dy), length)
    for i in range(levels):
        if abs(i - best) > overlap:
            rival = min(rival, least[i])
    middle = high - best / 2 - 0.25
    match[D0], match[D1] = middle + tilts[best] / 4, middle - tilts[best] / 4
    match[COST], match[RIVAL_COST] = least[best] / weight, rival / weight


@inline
def _anchor(left: Array, line: Array, start: float, stop: float) -> float:
    """Where on this stretch the strongest corner is, by Shi and Tomasi's measure.

    A line looks the same all along itself; only such a feature stops it from sliding lengthwise.
    """
    _, height, width = left.shape
    length = math.hypot(line[X1] - line[X0], line[Y1] - line[Y0])
    strongest, place = -1.0, start
    for t in range(int(start), int(stop) + 1):
        x = min(max(int(line[X0] + (line[X1] - line[X0]) * t / length + 0.5), 1), width - 2)
        y = min(max(int(line[Y0] + (line[Y1] - line[Y0]) * t / length + 0.5), 1), height - 2)
        xx = xy = yy = 0.0
        for row in range(y - 1, y + 2):
            for column in range(x - 1, x + 2):
                gx, gy = left[SLOPE_X, row, column] - 128.0, left[SLOPE_Y, row, column] - 128.0
                xx, xy, yy = xx + gx * gx, xy + gx * gy, yy + gy * gy
        corner = xx + yy - math.hypot(xx - yy, 2 * xy)
        if corner > strongest:
            strongest, place = corner, t
    return place


@inline
def _sum_piece(
    left: Array,
    right: Array,
    line: Array,
    start: float,
    stop: float,
    anchor: float,
    high: int,
    sums: Array,
) -> float:
    """Sum the costs of a stretch of the line at every disparity. Returns the pixels' weight."""
    _, height, width = left.shape
    length, levels = math.hypot(line[X1] - line[X0], line[Y1] - line[Y0]), sums.shape[1]
    cos, sin = (line[X1] - line[X0]) / length, (line[Y1] - line[Y0]) / length
    radius = (stop - start) / 2 + line[WIDTH]
    middle_x, middle_y = line[X0] + (start + stop) / 2 * cos, line[Y0] + (start + stop) / 2 * sin
    total, limit = 0.0, np.float32(8 + 0.6 * abs(line[CONTRAST]))
    for i in range(levels):
        sums[0, i] = sums[1, i] = 0
    for y in range(max(int(middle_y - radius), 0), min(int(middle_y + radius) + 2, height)):
        for x in range(max(int(middle_x - radius), 0), min(int(middle_x + radius) + 2, width)):
            along = (x - line[X0]) * cos + (y - line[Y0]) * sin
            cover = line[WIDTH] / 2 + 0.7 - abs((y - line[Y0]) * cos - (x - line[X0]) * sin)
            if cover <= 0 or not start <= along < stop:
                continue
            weight = np.float32(min(cover, 1) * (_ANCHOR_WEIGHT if abs(along - anchor) < 2 else 1))
            total, scale = total + float(weight), weight / (np.float32(6) * limit)
            first, end = min(max(high - x, 0), levels), max(min(width + high - x, levels), 0)
            grey = np.float32(left[GREY, y, x])
            gx, gy = np.float32(left[SLOPE_X, y, x]), np.float32(left[SLOPE_Y, y, x])
            for half in range(2):
                planes, at = right[MATCHED_PLANES * half :], max(x - high, 0)
                greys, row = planes[GREY, y, at:], sums[half, first:]
                slopes_x, slopes_y = planes[SLOPE_X, y, at:], planes[SLOPE_Y, y, at:]
                for i in range(end - first):
                    row[i] += scale * (
                        np.float32(4) * min(abs(np.float32(greys[i]) - grey), limit)
                        + min(abs(np.float32(slopes_x[i]) - gx), limit)
                        + min(abs(np.float32(slopes_y[i]) - gy), limit)
                    )
                for i in range(first):
                    sums[half, i] += weight * _UNSEEN_COST
                for i in range(max(end, first), levels):
                    sums[half, i] += weight * _UNSEEN_COST
    return total
