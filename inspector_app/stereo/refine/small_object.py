"""Small-object loss: needles and wires that left a void or drowned in the background."""

import math
from dataclasses import dataclass

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel
from inspector_app.stereo.refine.cues import GREY, Cues
from inspector_app.stereo.refine.line_bodies import Role, draw_line
from inspector_app.stereo.refine.line_matching import (
    COST,
    D0,
    D1,
    RIVAL_COST,
    match_lines,
    value_at,
)
from inspector_app.stereo.refine.thin_lines import WIDTH, X0, X1, Y0, Y1, find_lines

_WORST_COST = 0.45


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
        draw_line(left, right, dense, line, d0, d1, body.value, role, disparity)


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
