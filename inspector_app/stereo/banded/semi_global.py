"""The semi-global matcher's kernels, for one tile and one width of band.

A pixel's band is the shifts (x in the right view - x) from its offset to its offset + lanes - 1.
A volume holds each pixel's band as bytes, in the order of the rows, after one spare band and before
another. `edges` hold the colour step from the previous pixel along a direction; WALL stands where
there is no previous pixel, and once more past the tile's end.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import inline, kernel
from inspector_app.stereo.lanes import (
    Lanes,
    at_most,
    beside,
    bit_count,
    count,
    distance,
    least,
    least_lane,
    load,
    mean,
    minimum,
    store,
    zeros,
)

WALL = 255
WIDEST = 256  # lanes
# Blind columns on each side of a feature plane.
PADDING = WIDEST // 2
# Costs are averaged over neighbours this far apart...
REACH = 2
# ...unless a colour step above this lies between them...
SAME_COLOUR = 9
# ...and a neighbour counts for at most this much more than the pixel itself.
NEIGHBOUR_CAP = 12
CENSUS_CAP = 12
GRADIENT_CAP = 8
# The cost where either view is blind: between a match and chance, so paths pass straight through.
BLIND_COST = 20

# Neighbours' bids overlap, and a load that straddles a fresh store stalls: other rows go between.
_INTERLEAVED_ROWS = 8
# Unsigned indices spare Numba's test for negative ones.
_u = np.uintp


class Kernels(NamedTuple):
    costs: Callable[..., None]
    average: Callable[..., None]
    add_paths: Callable[..., None]
    choose: Callable[..., None]


@inline
def _seen_from(volume: Array, band: int, move: int, beyond: Array, like: Lanes) -> Lanes:
    """Return a band as seen from one whose offset is `move` greater: 255 where it has no lane."""
    lanes = count(like)
    move = min(max(move, -lanes), lanes)
    return load(volume, (band + 1) * lanes + move, like) | load(beyond, lanes + move, like)


@cache
def kernels_for(lanes: int) -> Kernels:
    """Return the kernels for bands of `lanes` shifts. The width is compiled in."""

    @kernel
    def costs(
        left_planes: Array, other: Array, top: int, left: int, offsets: Array, guesses: Array,
        pull: Array, volume: Array,
    ) -> None:  # fmt: skip
        """Fill a volume from feature planes: (H, census... + gradient + blind, padded W).

        `pull[len(pull) // 2 + k]` is added to the shift that lies k from the pixel's guess.
        """
        none = zeros(lanes)
        height, width = offsets.shape
        own, (_, planes, stride) = left_planes.ravel(), other.shape
        gradient, blind, centre = (planes - 2) * stride, (planes - 1) * stride, len(pull) // 2
        for y in range(height):
            for x in range(width):
                first, column, offset = (
                    (top + y) * planes * stride,
                    PADDING + left + x,
                    offsets[y, x],
                )
                mine, at = first + column, first + min(max(column + offset, 0), stride - lanes)
                cost = _hamming(own, mine, other, at, stride, none)
                if planes > 4:
                    cost = cost + _hamming(
                        own, mine + 2 * stride, other, at + 2 * stride, stride, none
                    )
                slopes = load(other, at + gradient, none)
                slopes = distance(slopes, own[_u(mine + gradient)])
                cost = minimum(cost, CENSUS_CAP) + minimum(slopes, GRADIENT_CAP)
                unseen = load(other, at + blind, none) | own[_u(mine + blind)]
                cost = ((cost + cost) - unseen) | (unseen & BLIND_COST)
                start = min(max(centre + offset - guesses[y, x], 0), len(pull) - lanes)
                store(volume, (y * width + x + 1) * lanes, cost + load(pull, start, none))

    @kernel
    def average(
        volume: Array, offsets: Array, edges: Array, step: int, beyond: Array, averaged: Array
    ) -> None:
        """Average costs 1:2:1 along one direction, within surfaces of one colour."""
        none, last = zeros(lanes), len(edges) - 1
        for i in range(len(offsets)):
            behind = max(edges[_u(i)], edges[_u(max(i - step, 0))])
            ahead = max(edges[_u(i + step)], edges[_u(min(i + 2 * step, last))])
            before = i - ((REACH * step) & ((behind - SAME_COLOUR - 1) >> 8))
            after = i + ((REACH * step) & ((ahead - SAME_COLOUR - 1) >> 8))
            own, offset = load(volume, (i + 1) * lanes, none), offsets[_u(i)]
            first = _seen_from(volume, before, offset - offsets[_u(before)], beyond, none)
            second = _seen_from(volume, after, offset - offsets[_u(after)], beyond, none)
            cap = own + NEIGHBOUR_CAP
            both = mean(minimum(first, cap), minimum(second, cap))
            store(averaged, (i + 1) * lanes, mean(own, both))

    @kernel
    def add_paths(
        volume: Array, offsets: Array, across: Array, down: Array, width: int, slope_penalty: int,
        jump_penalties: Array, beyond: Array, states: Array, totals: Array,
    ) -> None:  # fmt: skip
        """Total each pixel's costs and what the four paths bring to it.

        The paths share one loop because each step waits for the last: four keep the core busy.
        A path's state is its band after the step of one shift is allowed for, less its minimum.
        """
        none, last, column = zeros(lanes), len(offsets) - 1, 0
        for i in range(last + 1):
            j = last - i
            rightwards = _arriving(states, 0, offsets, i, max(i - 1, 0), beyond, none)
            leftwards = _arriving(states, 2, offsets, j, min(j + 1, last), beyond, none)
            upper, lower = 4 + column, 4 + width + column
            downwards = _arriving(states, upper, offsets, i, max(i - width, 0), beyond, none)
            upwards = _arriving(states, lower, offsets, j, min(j + width, last), beyond, none)
            rightwards = minimum(rightwards, jump_penalties[across[_u(i)]])
            leftwards = minimum(leftwards, jump_penalties[across[_u(j + 1)]])
            downwards = minimum(downwards, jump_penalties[down[_u(i)]])
            upwards = minimum(upwards, jump_penalties[down[_u(j + width)]])
            i_at, j_at = (i + 1) * lanes, (j + 1) * lanes
            i_cost, j_cost = load(volume, i_at, none), load(volume, j_at, none)
            store(states, lanes, _leaving(i_cost + rightwards, slope_penalty))
            store(states, 3 * lanes, _leaving(j_cost + leftwards, slope_penalty))
            store(states, (upper + 1) * lanes, _leaving(i_cost + downwards, slope_penalty))
            store(states, (lower + 1) * lanes, _leaving(j_cost + upwards, slope_penalty))
            # Whichever pair of paths comes to a pixel first starts its total.
            i_total = i_cost if i <= j else load(totals, i_at, none)
            store(totals, i_at, i_total + rightwards + downwards)
            j_total = j_cost if i < j else load(totals, j_at, none)
            store(totals, j_at, j_total + leftwards + upwards)
            column = column + 1 if column + 1 < width else 0

    @kernel
    def choose(
        totals: Array, offsets: Array, top: int, left: int, core: tuple[int, int, int, int],
        disparity: Array, blind: Array, bids: Array, bidders: Array,
    ) -> None:  # fmt: skip
        """Give the pixels in `core` (rows from, to, columns from, to) their cheapest disparity.

        Each that is not blind also bids for every right pixel in its band. `bids` and `bidders`,
        padded like feature planes, keep the lowest total and the low byte of its bidder's x.
        """
        none, width, stride = zeros(lanes), offsets.shape[1], bids.shape[1]
        for first_row in range(core[0], core[1], _INTERLEAVED_ROWS):
            for x in range(core[2], core[3]):
                for y in range(first_row, min(first_row + _INTERLEAVED_ROWS, core[1])):
                    at = ((y - top) * width + x - left + 1) * lanes
                    band, offset = load(totals, at, none), offsets[_u(y - top), _u(x - left)]
                    lane = np.intp(least_lane(band))
                    before = np.intp(totals[_u(at + max(lane - 1, 0))])
                    after = np.intp(totals[_u(at + min(lane + 1, lanes - 1))])
                    # The fraction is the tip of a V through three totals.
                    rise = max(2 * (max(before, after) - totals[_u(at + lane)]), 1)
                    fraction = np.float32(after - before) / np.float32(rise)
                    disparity[_u(y), _u(x)] = fraction - np.float32(offset + lane)
                    at = y * stride + min(max(PADDING + x + offset, 0), stride - lanes)
                    lowest, band = load(bids, at, none), band | blind[_u(y), _u(x)]
                    won = at_most(band, lowest)
                    store(bids, at, minimum(band, lowest))
                    store(bidders, at, (load(bidders, at, none) - won) | (won & x))

    return Kernels(costs, average, add_paths, choose)


@inline
def _hamming(own: Array, mine: int, other: Array, at: int, stride: int, like: Lanes) -> Lanes:
    """Count the bits that differ in two census planes."""
    near = load(other, at, like) ^ own[_u(mine)]
    return bit_count(near) + bit_count(load(other, at + stride, like) ^ own[_u(mine + stride)])


@inline
def _arriving(
    states: Array, state: int, offsets: Array, pixel: int, previous: int, beyond: Array, like: Lanes
) -> Lanes:
    return _seen_from(states, state, offsets[_u(pixel)] - offsets[_u(previous)], beyond, like)


@inline
def _leaving(band: Lanes, slope_penalty: int) -> Lanes:
    return minimum(band, beside(band) + slope_penalty) - least(band)
