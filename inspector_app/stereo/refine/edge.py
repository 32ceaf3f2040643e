"""Edge deviation: which of the surfaces round a pixel owns it, by the evidence of both photos.

Each surface nearby is tried in turn. The pixel's neighbours of its own colour are looked up in the
right photo at that surface's disparity, and they also vote with the disparities they have.
"""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numba.extending import intrinsic

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import inline, kernel, over_rows
from inspector_app.stereo.refine.cues import (
    BLUE,
    CENSUS,
    GREY,
    MATCHED_PLANES,
    RED,
    SLOPE_X,
    SLOPE_Y,
    Cues,
)
from inspector_app.stereo.refine.steps import grown

u8, u16, u64 = np.uint8, np.uint16, np.uint64

# Matching windows carry a wrong value about this far from a step or a void.
REACH = 4
# Costs run from 0 to 30, and unrelated patches cost about 18.
VERIFIED_COST = 14
_SETTLED_COST = 6  # a pixel that matches so well has no rivals
_COLUMNS, _ROWS = 12, 8
_WINDOW = _COLUMNS * _ROWS
_COLOUR_SPAN = 32
_SAME_SURFACE = 2  # half pixels
_RIGHT, _HALVES, _VOTES, _PLANES = 6, 14, 15, 16
_X, _Y = np.meshgrid(
    np.arange(_COLUMNS) - _COLUMNS // 2, np.arange(_ROWS) - _ROWS // 2, indexing="ij"
)
_NEARNESS = np.rint(32 * np.exp(-(_X**2 + _Y**2) / (2 * 3.5**2))).astype(u8).ravel()
_RING = np.array([(np.cos(k * np.pi / 4), np.sin(k * np.pi / 4)) for k in range(8)])


@dataclass(frozen=True, eq=False)
class Owners:
    """(H, W) arrays."""

    disparity: Array  # of the owning surface; has no voids
    gain: Array  # by how much it beats the pixel's own value
    verified: Array  # the right photo bears it out, or it was never in doubt


def find_owners(cues: Cues, dense: Array, known: Array, suspect: Array, jump: float) -> Owners:
    """Test every `suspect` pixel: against far surfaces first, then near ones."""
    gain, verified = np.zeros_like(dense), known.copy()

    def vote(start: Array, voters: Array, tested: Array, distance: int, step: int) -> Array:
        owner, offsets = start.copy(), np.rint(distance * _RING).astype(np.int64)
        evidence = cues.left, cues.right, start, voters, tested, offsets, step
        over_rows(_vote_rows, len(start), *evidence, owner, gain, verified, strips=6)
        return owner

    # The first round only has to bring the right surfaces near: one pixel in four will do.
    rough = vote(dense, known, suspect, max(10, round(np.sqrt(dense.size) / 80)), 2)
    tested = suspect & grown(cv2.absdiff(rough, dense) > jump, 3)
    owner = vote(rough, verified.copy(), tested, 4, 1)
    return Owners(cv2.medianBlur(owner, 3), gain, verified)


def _population_count(typing_context: Any, byte: Any) -> Any:
    return byte(byte), lambda context, builder, signature, values: builder.ctpop(values[0])


_count_bits: Any = intrinsic(_population_count)


@inline
def _apart(a: int, b: int, limit: int) -> Any:
    return min(u8(max(a, b) - min(a, b)), u8(limit))


@kernel
def _vote_rows(
    left: Array,
    right: Array,
    dense: Array,
    voters: Array,
    suspect: Array,
    offsets: Array,
    step: int,
    owner: Array,
    gain: Array,
    verified: Array,
    first_row: int,
    end_row: int,
) -> None:
    height, width = dense.shape
    # One word holds a column's eight rows, so a window is a run of bytes and its sums vectorise.
    words = np.zeros((_PLANES, width + _COLUMNS), u64)
    strip = words.view(u8)
    weights = np.empty(_WINDOW, u8)
    rivals, listed = np.empty(len(offsets) + 2, np.float32), np.zeros(256, np.int64)
    for y in range(first_row - _ROWS + 1, end_row):
        _push_row(words, left, right, dense, voters, min(max(y + _ROWS // 2 - 1, 0), height - 1))
        if y < first_row or y % step:
            continue
        for x in range(0, width, step):
            if not suspect[y, x]:
                continue
            own, low, high = dense[y, x], np.float32(x - width + 1), np.float32(x)
            if not low <= own <= high:
                continue
            # List the surfaces round the pixel, one for each whole pixel of disparity.
            count, stamp = 1, y * width + x + 1
            rivals[0], listed[0] = own, stamp
            for k in range(len(offsets)):
                ring_y = u64(min(max(y + offsets[k, 1], 0), height - 1))
                value = dense[ring_y, u64(min(max(x + offsets[k, 0], 0), width - 1))]
                value = value if (low <= value) & (value <= high) else own
                slot = u8(np.int32(value - own + np.float32(65536.5)))
                rivals[u64(count)] = value
                count += listed[slot] != stamp
                listed[slot] = stamp
            if count == 1 and voters[y, x]:
                continue

            at, total = u64(x * _ROWS), u16(0)
            grey, red, blue = left[GREY, y, x], left[RED, y, x], left[BLUE, y, x]
            for i in range(u64(_WINDOW)):
                unlike = u8(
                    _apart(strip[GREY, at + i], grey, _COLOUR_SPAN)
                    + _apart(strip[RED, at + i], red, 16)
                    + _apart(strip[BLUE, at + i], blue, 16)
                )
                like = u16(u8(_COLOUR_SPAN) - min(unlike, u8(_COLOUR_SPAN)))
                weights[i] = u16(u16(like * like) * u16(_NEARNESS[i])) >> u16(10)
                total = u16(total + weights[i])

            own_cost, least, winner, winner_halves = 0, 1 << 30, own, 0
            for k in range(count):
                partner = int(2 * (x - rivals[k]))  # in half pixels
                there, plane = u64((partner >> 1) * _ROWS), _RIGHT + MATCHED_PLANES * (partner & 1)
                greys, census = u64(plane + GREY), u64(plane + CENSUS)
                slopes_x, slopes_y = u64(plane + SLOPE_X), u64(plane + SLOPE_Y)
                lowest, cost = u8(2 * x - partner - _SAME_SURFACE), u16(0)
                for i in range(u64(_WINDOW)):
                    a, b = at + i, there + i
                    dissents = u8(strip[_HALVES, a] - lowest) > u8(2 * _SAME_SURFACE)
                    differs = u8(
                        _apart(strip[GREY, a], strip[greys, b], 6)
                        + _apart(strip[SLOPE_X, a], strip[slopes_x, b], 3)
                        + _apart(strip[SLOPE_Y, a], strip[slopes_y, b], 3)
                        + u8(2) * _count_bits(u8(strip[CENSUS, a] ^ strip[census, b]))
                        + (strip[_VOTES, a] & (u8(2) if dissents else u8(0)))
                    )
                    cost = u16(cost + u16(differs) * u16(weights[i]))
                # Matchers fatten what is near, so a tie goes to the farther surface.
                cost += total * (int(rivals[k] > own + 3) + int(rivals[k] > own - 3)) // 2
                if k == 0:
                    own_cost = int(cost)
                if cost < least:
                    least, winner, winner_halves = int(cost), rivals[k], 2 * x - partner
                if own_cost < _SETTLED_COST * total:
                    break

            # The winner's value was taken some way off: draw it towards its voters here.
            lowest, support, moment = u8(winner_halves - _SAME_SURFACE), u16(0), u16(0)
            for i in range(u64(_WINDOW)):
                above = u8(strip[_HALVES, at + i] - lowest)
                vote = u8(weights[i] & strip[_VOTES, at + i])
                vote = vote if above <= u8(2 * _SAME_SURFACE) else u8(0)
                support, moment = u16(support + vote), u16(moment + u16(vote) * u16(above))
            if support:
                winner += 0.6 * (
                    (winner_halves - _SAME_SURFACE - 0.5 + moment / support) / 2 - winner
                )
            # A verdict for another surface, or on a void, stands for the pixels passed over too.
            side = step if abs(winner - own) > 1 or not voters[y, x] else 1
            for row in range(y, min(y + side, height)):
                for column in range(x, min(x + side, width)):
                    if suspect[row, column]:
                        owner[row, column] = winner
                        gain[row, column] += (own_cost - least) / total
                        verified[row, column] = least < VERIFIED_COST * total


@kernel
def _push_row(words: Array, left: Array, right: Array, dense: Array, voters: Array, y: int) -> None:
    """Move the strip down by one row."""
    width, margin = dense.shape[1], _COLUMNS // 2
    for plane in range(_HALVES):
        source = left[plane, y] if plane < _RIGHT else right[plane - _RIGHT, y]
        row = words[plane, margin:]
        for x in range(width):
            row[x] = row[x] >> u64(8) | u64(source[x]) << u64(56)
    halves, votes = words[_HALVES, margin:], words[_VOTES, margin:]
    for x in range(width):
        wrapped = u64(np.int32(dense[y, x] * np.float32(2) + np.float32(16384.99)))
        halves[x] = halves[x] >> u64(8) | wrapped << u64(56)
        votes[x] = votes[x] >> u64(8) | u64(255 * voters[y, x]) << u64(56)
