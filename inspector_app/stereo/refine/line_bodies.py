"""Which pixels a matched line owns, and which beside it a matcher wrongly gave to it."""

import math
from enum import IntEnum

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import inline, kernel
from inspector_app.stereo.refine.cues import GREY, mismatch
from inspector_app.stereo.refine.line_matching import mismatch_at, value_at
from inspector_app.stereo.refine.thin_lines import CONTRAST, WIDTH, X0, X1, Y0, Y1

_CLEARANCE = 2.0  # how far in front of both its sides a line must stand, in pixels of disparity
_WIDEST_HALO = 18
_LONGEST_EXTENSION, _LONGEST_TRIM = 48, 6
# A start and a step along a line, each as x, y and disparity.
Ray = tuple[float, float, float, float, float, float]


class Role(IntEnum):
    """What a pixel is to a thin object."""

    UNMATCHED_BODY = 1
    GUESSED_BODY = 2
    BODY = 3
    HALO = 4  # background that a matching window pulled to the object's depth
    HIDDEN_HALO = 5  # the same, where the object hides it from the right camera


@kernel
def draw_line(
    left: Array, right: Array, dense: Array, line: Array, d0: float, d1: float, body: int,
    role: Array, disparity: Array,
) -> None:  # fmt: skip
    """Mark a line's body and halo, if it stands in front of both its sides."""
    height, width = dense.shape
    x0, y0, radius = line[X0], line[Y0], line[WIDTH] / 2
    length = math.hypot(line[X1] - x0, line[Y1] - y0)
    cos, sin, rise = (line[X1] - x0) / length, (line[Y1] - y0) / length, (d1 - d0) / length
    if not _stands_proud(dense, (x0, y0, d0, cos, sin, rise), length):
        return
    if body == Role.BODY:
        length += _true_end(left, right, dense, (line[X1], line[Y1], d1, cos, sin, rise))
        back = _true_end(left, right, dense, (x0, y0, d0, -cos, -sin, -rise))
        x0, y0, d0, length = x0 - back * cos, y0 - back * sin, d0 - back * rise, length + back
    count, ray = int(length) + 1, (x0, y0, d0, cos, sin, rise)
    behind, reach = np.empty((2, count)), np.empty((2, count))
    for side in range(2):
        _walk_out(dense, ray, radius, 2.0 * side - 1, behind[side], reach[side])
    clear = np.empty(count, np.bool_)
    free, least_free = 0, max(10, 0.25 * count)
    for t in range(count):
        clear[t] = min(behind[0, t], behind[1, t]) > -np.inf
        free += clear[t]
    if free < least_free:
        return
    _see_past_wide_halos(behind, reach)
    for side in range(2):
        _rule_out_solid(left, right, dense, ray, radius, 2.0 * side - 1, behind[side], reach[side])
    free, advantage = 0, 0.0
    for t in range(count):
        if min(behind[0, t], behind[1, t]) > -np.inf:
            x, y = x0 + t * cos, y0 + t * sin
            free += clear[t]
            tone = value_at(left[GREY], x, y)
            for partner, sign in ((d0 + t * rise, -1), (min(behind[0, t], behind[1, t]), 1)):
                unlike = abs(value_at(right[GREY], x - partner - 0.25, y) - tone)
                advantage += sign * min(unlike / abs(line[CONTRAST]), 1)
    if free < least_free or (body == Role.BODY and advantage < 0.05 * free):
        return

    span = _WIDEST_HALO + 1
    top, bottom = min(y0, y0 + length * sin) - span, max(y0, y0 + length * sin) + span
    for row in range(max(int(top), 0), min(int(bottom) + 1, height)):
        crossing, slack = x0 + (row - y0) * cos / sin, span / abs(sin)
        first, last = min(x0, x0 + length * cos) - span, max(x0, x0 + length * cos) + span
        if abs(sin) > 0.01:
            first, last = max(first, crossing - slack), min(last, crossing + slack)
        for column in range(max(int(first), 0), min(int(last) + 1, width)):
            along = (column - x0) * cos + (row - y0) * sin
            across = (row - y0) * cos - (column - x0) * sin
            t, side = min(max(int(along + 0.5), 0), count - 1), int(across > 0)
            here, past = d0 + along * rise, max(-along, along - length)
            if abs(across) <= radius and past <= 0.5:
                if max(behind[0, t], behind[1, t]) > -np.inf:
                    role[row, column], disparity[row, column] = body, here
            elif body == Role.BODY and behind[side, t] > -np.inf and role[row, column] != Role.BODY:
                back = behind[side, t]
                if (
                    abs(across) > reach[side, t] + 1
                    or past > 6
                    or dense[row, column] < back + max(1.5, 0.4 * (here - back))
                ):
                    continue
                # Past a tip lies whatever holds the object: only what matches behind is halo.
                if past > 0.5 and mismatch(left, right, column, row, back) > 6:
                    continue
                hidden = abs(across - (here - back) * sin) <= radius
                role[row, column] = Role.HIDDEN_HALO.value if hidden else Role.HALO.value
                disparity[row, column] = back


@inline
def _stands_proud(dense: Array, ray: Ray, length: float) -> bool:
    """A quick look at a few points, which most marks on surfaces do not get past."""
    x0, y0, d0, cos, sin, rise = ray
    points = 0
    for k in range(8):
        t, nearer = length * (k + 0.5) / 8, -np.inf
        for out in (-1, 1):
            farthest = np.inf
            for step in (4, 8, 13, _WIDEST_HALO):
                x, y = x0 + t * cos - out * step * sin, y0 + t * sin + out * step * cos
                farthest = min(farthest, value_at(dense, x, y))
            nearer = max(nearer, farthest)
        points += nearer < d0 + t * rise - _CLEARANCE
    return points >= 2


@inline
def _true_end(left: Array, right: Array, dense: Array, ray: Ray) -> int:
    """How far beyond its visible end a line really ends, by where it stops matching as itself.

    It may go on where it fades into its background, or may have run on over a gap into a streak.
    """
    x, y, disparity, cos, sin, rise = ray
    tone = 0.0
    for t in range(-9, -1):
        tone += value_at(left[GREY], x + t * cos, y + t * sin) / 8
    credit, most, end = 0.0, 0.0, -_LONGEST_TRIM - 1
    for t in range(-_LONGEST_TRIM, _LONGEST_EXTENSION):
        px, py = x + t * cos, y + t * sin
        behind = min(
            value_at(dense, px - 10 * sin, py + 10 * cos),
            value_at(dense, px + 10 * sin, py - 10 * cos),
        )
        own = mismatch_at(left, right, px, py, disparity + t * rise)
        gain = mismatch_at(left, right, px, py, behind) - own
        if t <= 0:
            credit += 0.5 if gain > -3 else -1
        elif own > 10 or abs(value_at(left[GREY], px, py) - tone) > 14:
            credit -= 1
        else:
            credit += 0.5 if gain > 4 else -0.1
        if credit > most + (t > 0 and end <= 0):
            most, end = credit, t
        elif t > 0 and credit < most - 2.5:
            break
    return end


@inline
def _walk_out(
    dense: Array, ray: Ray, radius: float, out: float, behind: Array, reach: Array
) -> None:
    """From each point of a line, find the background on one side: its disparity and distance."""
    x0, y0, d0, cos, sin, rise = ray
    for t in range(len(behind)):
        x, y, nx, ny = x0 + t * cos, y0 + t * sin, -out * sin, out * cos
        behind[t], reach[t] = -np.inf, radius + 1
        while reach[t] < _WIDEST_HALO:
            value = value_at(dense, x + reach[t] * nx, y + reach[t] * ny)
            further = value_at(dense, x + (reach[t] + 2) * nx, y + (reach[t] + 2) * ny)
            if max(value, further) < d0 + t * rise - _CLEARANCE and abs(value - further) < 0.7:
                behind[t] = further
                break
            reach[t] += 1


@kernel
def _see_past_wide_halos(behind: Array, reach: Array) -> None:
    """Where a walk found no background, or one far nearer than walks close by did, take theirs."""
    count = behind.shape[1]
    # The nearest that the background can be, if it is as smooth as a table.
    bound = np.empty(count)
    for t in range(count):
        bound[t] = np.inf
        for side in range(2):
            if behind[side, t] > -np.inf:
                bound[t] = min(bound[t], behind[side, t])
    for t in range(1, count):
        bound[t] = min(bound[t], bound[t - 1] + 0.15)
    for t in range(count - 2, -1, -1):
        bound[t] = min(bound[t], bound[t + 1] + 0.15)
    for side in range(2):
        for t in range(count):
            halo = behind[side, t] > bound[t] + 3 and reach[side, t] > 3
            if bound[t] < np.inf and (halo or behind[side, t] == -np.inf):
                behind[side, t], reach[side, t] = bound[t], _WIDEST_HALO


@kernel
def _rule_out_solid(
    left: Array, right: Array, dense: Array, ray: Ray, radius: float, out: float, behind: Array,
    reach: Array,
) -> None:  # fmt: skip
    """Set `behind` to -inf where what a walk crossed is no halo, but part of a wider object."""
    x0, y0, d0, cos, sin, rise = ray
    count, start, nx, ny = len(behind), radius + 1, -out * sin, out * cos
    grey = left[GREY]
    evidence, crossed, tones = np.zeros(count), np.zeros(count), np.zeros(count)
    for t in range(count):
        if behind[t] == -np.inf:
            continue
        x, y, here = x0 + t * cos, y0 + t * sin, d0 + t * rise
        outside = value_at(grey, x + (reach[t] + 1) * nx, y + (reach[t] + 1) * ny)
        for step in range(1, int(reach[t] - start + 0.01)):
            px, py = x + (start + step) * nx, y + (start + step) * ny
            tones[t] += value_at(grey, px, py) - outside
            # In the right photo the line itself covers this bit of background.
            if abs(out * (start + step) - (here - behind[t]) * sin) > radius + 2 + 2.5 * abs(sin):
                gain = mismatch_at(left, right, px, py, value_at(dense, px, py))
                gain -= mismatch_at(left, right, px, py, behind[t])
                evidence[t] += min(max(gain, -6), 6)
                crossed[t] += 1
    for t in range(count):
        total = pixels = tone_step = walked = 0.0
        for k in range(max(t - 4, 0), min(t + 5, count)):
            total, pixels = total + evidence[k], pixels + crossed[k]
            tone_step, walked = tone_step + tones[k], walked + int(reach[k] - start - 0.99)
        # Where both depths match alike, a band in another tone than the background is solid.
        needed = 1.5 if abs(tone_step) > 12 * walked else -2.0
        if pixels > 3 and total < needed * pixels:
            behind[t] = -np.inf
