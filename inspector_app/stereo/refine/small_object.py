"""Small-object loss: needles and wires that left a void or drowned in the background."""

import math
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel
from inspector_app.stereo.refine.cues import GREY, Cues, mismatch
from inspector_app.stereo.refine.line_matching import (
    COST,
    D0,
    D1,
    RIVAL_COST,
    match_lines,
    mismatch_at,
    value_at,
)
from inspector_app.stereo.refine.thin_lines import WIDTH, X0, X1, Y0, Y1, find_lines

_WORST_COST = 0.45
_CLEARANCE = 2.0  # how far in front of both its sides a line must stand, in pixels of disparity
_WIDEST_HALO = 18
_LONGEST_EXTENSION = 48


class Role(IntEnum):
    """What a pixel is to a thin object."""

    UNMATCHED_BODY = 1
    GUESSED_BODY = 2
    BODY = 3
    HALO = 4  # background that a matching window pulled to the object's depth
    HIDDEN_HALO = 5  # the same, where the object hides it from the right camera


@dataclass(frozen=True, eq=False)
class ThinObjects:
    """(H, W) arrays."""

    role: Array
    disparity: Array  # where `role` is not 0


def find_thin_objects(
    cues: Cues, raw: Array, dense: Array, nearest: Array, doubtful: Array
) -> ThinObjects:
    """Match the photo's thin lines, and keep those that stand clear of what is beside them."""
    lines = find_lines(cues.left_grey, doubtful)
    matches = match_lines(cues, lines, dense, nearest)
    found = ThinObjects(np.zeros(dense.shape, np.uint8), np.zeros(dense.shape, np.float32))
    cost = matches[:, COST]
    distinct = (cost < _WORST_COST) & (matches[:, RIVAL_COST] > 1.15 * cost + 0.03)
    # The surest are drawn last, over the others.
    order = np.lexsort((-cost, distinct))
    sorted_lines = lines[order], matches[order], distinct[order]
    _draw_all(cues.left, cues.right, raw, dense, *sorted_lines, found.role, found.disparity)
    return found


@kernel
def _draw_all(
    left: Array, right: Array, raw: Array, dense: Array, lines: Array, matches: Array,
    distinct: Array, role: Array, disparity: Array,
) -> None:  # fmt: skip
    for index in range(len(lines)):
        line, d0, d1, body = lines[index], matches[index, D0], matches[index, D1], Role.BODY
        if not distinct[index]:
            if not _is_thin_void(raw, line):
                continue
            _mark_unmatched(line, role)
            d0 = d1 = _fall_back(left[GREY], raw, line)
            body = Role.GUESSED_BODY
        _draw(left, right, dense, line, d0, d1, body.value, role, disparity)


@kernel
def _mark_unmatched(line: Array, role: Array) -> None:
    dx, dy = line[X1] - line[X0], line[Y1] - line[Y0]
    count, radius = int(math.hypot(dx, dy)), line[WIDTH] / 2
    for t in range(count + 1):
        x, y = line[X0] + dx * t / count + 1, line[Y0] + dy * t / count + 1
        for row in range(max(int(y - radius), 0), min(int(y + radius), role.shape[0])):
            for column in range(max(int(x - radius), 0), min(int(x + radius), role.shape[1])):
                role[row, column] = Role.UNMATCHED_BODY.value


@kernel
def _is_thin_void(raw: Array, line: Array) -> bool:
    """Whether the matcher left a void along the line, and values on both its sides."""
    dx, dy = line[X1] - line[X0], line[Y1] - line[Y0]
    count, out, points = int(math.hypot(dx, dy)), 10 / math.hypot(dx, dy), 0
    for t in range(count):
        x, y = line[X0] + dx * t / count, line[Y0] + dy * t / count
        sides = value_at(raw, x - dy * out, y + dx * out) + value_at(
            raw, x + dy * out, y - dx * out
        )
        points += math.isnan(value_at(raw, x, y)) and not math.isnan(sides)
    return points > 0.6 * count


@kernel
def _fall_back(grey: Array, raw: Array, line: Array) -> float:
    """The nearer of what continues an unmatched line in its own tone, or else the nearest value
    that the matcher left on it. With neither it is -inf, which stands in front of nothing."""
    dx, dy = line[X1] - line[X0], line[Y1] - line[Y0]
    count, tone, inside = int(math.hypot(dx, dy)), 0.0, -np.inf
    for t in range(count):
        x, y = line[X0] + dx * t / count, line[Y0] + dy * t / count
        value, tone = value_at(raw, x, y), tone + value_at(grey, x, y) / count
        inside = value if value > inside else inside
    beyond = -np.inf
    for step in range(1, 6):
        for t in (-step, count + step):
            x, y = line[X0] + dx * t / count, line[Y0] + dy * t / count
            if abs(value_at(grey, x, y) - tone) < 12 and value_at(raw, x, y) > beyond:
                beyond = value_at(raw, x, y)
    return beyond if beyond > -np.inf else inside


@kernel
def _extension(
    left: Array, right: Array, dense: Array, x: float, y: float, heading: Array, disparity: float
) -> int:
    """How far a line goes on where it fades into its background but still matches apart from it.

    `heading` is one step in x, y and disparity.
    """
    tone = 0.0
    for t in range(-9, -1):
        tone += value_at(left[GREY], x + t * heading[0], y + t * heading[1]) / 8
    credit, most, length = 0.0, 0.0, 0
    for t in range(1, _LONGEST_EXTENSION):
        px, py, here = x + t * heading[0], y + t * heading[1], disparity + t * heading[2]
        behind = min(
            value_at(dense, px - 10 * heading[1], py + 10 * heading[0]),
            value_at(dense, px + 10 * heading[1], py - 10 * heading[0]),
        )
        own = mismatch_at(left, right, px, py, here)
        if own > 10 or abs(value_at(left[GREY], px, py) - tone) > 14:
            credit -= 1
        else:
            credit += 0.5 if mismatch_at(left, right, px, py, behind) > own + 4 else -0.1
        if credit > most:
            most, length = credit, t
        elif credit < most - 2.5:
            break
    return length if most > 1 else 0


@kernel
def _draw(
    left: Array,
    right: Array,
    dense: Array,
    line: Array,
    d0: float,
    d1: float,
    body: int,
    role: Array,
    disparity: Array,
) -> None:
    """Mark a line's body and halo, if it stands in front of both its sides."""
    height, width = dense.shape
    x0, y0, radius = line[X0], line[Y0], line[WIDTH] / 2
    length = math.hypot(line[X1] - x0, line[Y1] - y0)
    heading = np.empty(3)
    cos, sin, rise = (line[X1] - x0) / length, (line[Y1] - y0) / length, (d1 - d0) / length
    if body == Role.BODY:
        heading[0], heading[1], heading[2] = cos, sin, rise
        length += _extension(left, right, dense, line[X1], line[Y1], heading, d1)
        heading[0], heading[1], heading[2] = -cos, -sin, -rise
        back = _extension(left, right, dense, x0, y0, heading, d0)
        x0, y0, d0, length = x0 - back * cos, y0 - back * sin, d0 - back * rise, length + back
    count = int(length) + 1
    behind, reach = np.empty((2, count)), np.empty((2, count))
    for side in range(2):
        out = 2.0 * side - 1
        _survey(
            left, right, dense, x0, y0, cos, sin, d0, rise, radius, out, behind[side], reach[side]
        )
    free, advantage = 0, 0.0
    for t in range(count):
        if behind[0, t] > -np.inf and behind[1, t] > -np.inf:
            x, y, free = x0 + t * cos, y0 + t * sin, free + 1
            advantage -= mismatch_at(left, right, x, y, d0 + t * rise)
            advantage += mismatch_at(left, right, x, y, (behind[0, t] + behind[1, t]) / 2)
    if free < max(10, 0.35 * count) or (body == Role.BODY and advantage < 1.5 * free):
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
                if abs(across) > reach[side, t] + 1 or past > 6 or dense[row, column] < back + 1.5:
                    continue
                # Past a tip lies whatever holds the object: only what matches behind is halo.
                if past > 0.5 and mismatch(left, right, column, row, back) > 6:
                    continue
                hidden = abs(across - (here - back) * sin) <= radius
                role[row, column] = Role.HIDDEN_HALO.value if hidden else Role.HALO.value
                disparity[row, column] = back


@kernel
def _survey(
    left: Array,
    right: Array,
    dense: Array,
    x0: float,
    y0: float,
    cos: float,
    sin: float,
    d0: float,
    rise: float,
    radius: float,
    out: float,
    behind: Array,
    reach: Array,
) -> None:
    """Walk out from each point of a line to the background on one side.

    Gives its disparity and distance. The disparity is -inf where there is none, or where what the
    walk crosses is solid: the line is then a mark on a wider object.
    """
    count, start = len(behind), radius + 1
    evidence, crossed = np.zeros(count), np.zeros(count)
    tone_step = tone_count = 0.0
    for t in range(count):
        x, y, here = x0 + t * cos, y0 + t * sin, d0 + t * rise
        nx, ny, behind[t], distance = -out * sin, out * cos, -np.inf, start
        while distance < _WIDEST_HALO:
            further = value_at(dense, x + (distance + 2) * nx, y + (distance + 2) * ny)
            value = value_at(dense, x + distance * nx, y + distance * ny)
            if max(value, further) < here - _CLEARANCE and abs(value - further) < 1:
                behind[t], reach[t] = further, distance
                break
            distance += 1
        if behind[t] == -np.inf:
            continue
        outside = value_at(left[GREY], x + (distance + 1) * nx, y + (distance + 1) * ny)
        for step in range(1, int(distance - start)):
            px, py = x + (start + step) * nx, y + (start + step) * ny
            tone_step, tone_count = (
                tone_step + value_at(left[GREY], px, py) - outside,
                tone_count + 1,
            )
            # In the right photo the line itself covers this bit of background.
            if abs(out * (start + step) - (here - behind[t]) * sin) > radius + 1.5:
                evidence[t] += mismatch_at(left, right, px, py, here)
                evidence[t] -= mismatch_at(left, right, px, py, behind[t])
                crossed[t] += 1
    # Where both depths match alike, a band in another tone than the background is solid.
    needed = 1.5 if abs(tone_step) > 8 * tone_count else -2.0
    for t in range(count):
        total = pixels = 0.0
        for k in range(max(t - 4, 0), min(t + 5, count)):
            total, pixels = total + evidence[k], pixels + crossed[k]
        if pixels > 3 and total < needed * pixels:
            behind[t] = -np.inf
