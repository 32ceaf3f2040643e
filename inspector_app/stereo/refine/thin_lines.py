"""Straight thin lines in one photo: needles and wires, but also scratches and shadows."""

import math

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import inline, kernel, over_rows, spread

SHORTEST_PX = 16
# The columns of a line: its ends, its width, and its contrast in grey levels (negative if dark).
X0, Y0, X1, Y1, WIDTH, CONTRAST = range(6)
_FAINTEST = 5
_SIDE = 3  # a line is compared with what lies this far to each side
_CELL, _ANGLES, _MARGIN = 8, 24, 10
_PIXELS_PER_SEED = 2000
_BLUR_PX = 2.3  # the full width at half height of a line with no width, after smoothing


def find_lines(grey: Array, doubtful: Array) -> Array:
    """Return (N, 6) lines that run through `doubtful` pixels."""
    smooth = cv2.GaussianBlur(grey, (3, 3), 0.65)
    cells = (np.array(grey.shape) - 2 * _MARGIN).clip(0) // _CELL
    seeds = np.zeros((2, *cells, 4), np.float32)  # light then dark: strength, x, y, angle
    over_rows(_seed_cells, cells[0], smooth, doubtful, _probe_offsets(grey.shape[1]), seeds)

    def trace(dark: int) -> Array:
        found = seeds[dark][seeds[dark, ..., 0] >= _FAINTEST]
        found = found[
            np.argsort(-found[:, 0], kind="stable")[: 400 + grey.size // _PIXELS_PER_SEED]
        ]
        lines = np.empty((len(found), 6))
        image = cv2.bitwise_not(smooth) if dark else smooth
        lines = lines[: _trace_lines(image, found, np.zeros(grey.shape, bool), lines)]
        lines[:, CONTRAST] *= 1 - 2 * dark
        return lines

    return np.concatenate(spread(trace, range(2)))


def _probe_offsets(width: int) -> Array:
    """(angle, place along the line, side) offsets into the flat image."""
    angle = np.arange(_ANGLES)[:, None, None] * np.pi / _ANGLES
    along, across = np.array([-8, -5, -2, 2, 5, 8])[:, None], np.array([0, -_SIDE, _SIDE])
    x = np.rint(along * np.cos(angle) - across * np.sin(angle))
    y = np.rint(along * np.sin(angle) + across * np.cos(angle))
    return (y * width + x).astype(np.int64)


@kernel
def _seed_cells(
    smooth: Array, doubtful: Array, probes: Array, seeds: Array, first_row: int, end_row: int
) -> None:
    """In each cell, take the most ridge-like pixel and the direction in which it runs on."""
    width, flat, columns = smooth.shape[1], smooth.ravel(), seeds.shape[2]
    span = columns * _CELL
    ridge = np.empty((_CELL, span), np.int16)
    for cell_y in range(first_row, end_row):
        top = _MARGIN + cell_y * _CELL
        for dark in range(2):
            sign = np.int16(1 - 2 * dark)
            for y in range(_CELL):
                start, row = (top + y) * width + _MARGIN, ridge[y]
                centres, open_to_doubt = flat[start:], doubtful[top + y, _MARGIN:]
                row[:] = 0
                for offset in (3, 3 * width, 2 * width + 2, 2 * width - 2):
                    before, after = flat[start - offset :], flat[start + offset :]
                    for x in range(span):
                        a = np.int16(sign * np.int16(np.int16(centres[x]) - np.int16(before[x])))
                        b = np.int16(sign * np.int16(np.int16(centres[x]) - np.int16(after[x])))
                        row[x] = max(row[x], np.int16(min(a, b) * open_to_doubt[x]))
            for cell_x in range(columns):
                best = 0
                for y in range(_CELL):
                    for x in range(_CELL):
                        value = ridge[y, np.uint64(cell_x * _CELL + x)]
                        best = max(best, value * 64 + y * _CELL + x)
                if best < 64 * (_FAINTEST + 2):
                    continue
                seed = seeds[dark, cell_y, cell_x]
                x, y = _MARGIN + cell_x * _CELL + best % _CELL, top + best % 64 // _CELL
                seed[1], seed[2] = x, y
                for angle in range(_ANGLES):
                    total, weakest = 0, 255
                    for place in range(6):
                        at = y * width + x
                        centre = np.int64(flat[np.uint64(at + probes[angle, place, 0])])
                        one = centre - np.int64(flat[np.uint64(at + probes[angle, place, 1])])
                        other = centre - np.int64(flat[np.uint64(at + probes[angle, place, 2])])
                        contrast = int(min(sign * one, sign * other))
                        total, weakest = total + contrast, min(weakest, contrast)
                    strength = (total + 3 * weakest) / 9
                    if strength > seed[0]:
                        seed[0], seed[3] = strength, angle * math.pi / _ANGLES


@inline
def _sample(image: Array, x: float, y: float) -> float:
    x, y = min(max(x, 0.0), image.shape[1] - 1.001), min(max(y, 0.0), image.shape[0] - 1.001)
    column, row, one = np.uint64(int(x)), np.uint64(int(y)), np.uint64(1)
    u, v = x - int(x), y - int(y)
    upper = (1 - u) * image[row, column] + u * image[row, column + one]
    lower = (1 - u) * image[row + one, column] + u * image[row + one, column + one]
    return float((1 - v) * upper + v * lower)


@inline
def _contrast(image: Array, x: float, y: float, cos: float, sin: float) -> float:
    """How much lighter a point is than the lighter of its two sides."""
    one = _sample(image, x - _SIDE * sin, y + _SIDE * cos)
    other = _sample(image, x + _SIDE * sin, y - _SIDE * cos)
    return float(_sample(image, x, y) - max(one, other))


@kernel
def _trace_lines(image: Array, seeds: Array, taken: Array, lines: Array) -> int:
    """Grow each seed into a light line by turns of centring and lengthening. Returns the count."""
    height, width = image.shape
    count, profile = 0, np.empty(21)
    for seed in seeds:
        x, y, angle = np.float64(seed[1]), np.float64(seed[2]), np.float64(seed[3])
        if taken[int(y), int(x)]:
            continue
        half = 8.0
        for turn in range(8):
            x, y, angle, level = _centre(image, x, y, angle, half)
            cos, sin = math.cos(angle), math.sin(angle)
            if level < _FAINTEST:
                break
            # A short piece does not tell its direction well enough to be followed far.
            ahead = _run_length(image, x, y, cos, sin, level, 2 * half + 4)
            behind = _run_length(image, x, y, -cos, -sin, level, 2 * half + 4)
            x, y = x + (ahead - behind) / 2 * cos, y + (ahead - behind) / 2 * sin
            growth, half = (ahead + behind) / 2 - half, (ahead + behind) / 2
            if 2 * half < SHORTEST_PX - 4 or (turn > 0 and abs(growth) < 1):
                break
        if level < _FAINTEST or 2 * half < SHORTEST_PX:
            continue
        x, y, angle, level = _centre(image, x, y, angle, half)
        cos, sin = math.cos(angle), math.sin(angle)
        repeated = 0
        for t in range(-int(half), int(half) + 1):
            column = min(max(int(x + t * cos + 0.5), 1), width - 2)
            repeated += taken[min(max(int(y + t * sin + 0.5), 1), height - 2), column]
        for t in range(-int(half), int(half) + 1):
            column = min(max(int(x + t * cos + 0.5), 1), width - 2)
            row = min(max(int(y + t * sin + 0.5), 1), height - 2)
            taken[row - 1 : row + 2, column - 1 : column + 2] = True
        if repeated > 1.6 * half:
            continue
        line = lines[count]
        line[X0], line[Y0] = x - half * cos, y - half * sin
        line[X1], line[Y1] = x + half * cos, y + half * sin
        line[WIDTH], line[CONTRAST] = _width(image, x, y, cos, sin, half, profile), level
        count += 1
    return count


@kernel
def _centre(
    image: Array, x: float, y: float, angle: float, half: float
) -> tuple[float, float, float, float]:
    """Move and turn a line onto the ridge. Also returns its mean contrast."""
    cos, sin = math.cos(angle), math.sin(angle)
    samples = min(int(half), 24) + 1
    level = w = wt = wtt = wo = wto = 0.0
    for k in range(samples):
        t = half * ((2 * k + 1) / samples - 1)
        px, py = x + t * cos, y + t * sin
        contrast = _contrast(image, px, py, cos, sin)
        level += contrast / samples
        if contrast > 0:
            one = _sample(image, px - 1.5 * sin, py + 1.5 * cos)
            other = _sample(image, px + 1.5 * sin, py - 1.5 * cos)
            offset = min(max(0.6 * (one - other) / contrast, -1.0), 1.0)
            w, wt, wtt = w + contrast, wt + contrast * t, wtt + contrast * t * t
            wo, wto = wo + contrast * offset, wto + contrast * t * offset
    turn = (w * wto - wt * wo) / (w * wtt - wt * wt + 1)
    shift = (wo - turn * wt) / (w + 1e-9)
    return x - shift * sin, y + shift * cos, angle + turn, level


@kernel
def _run_length(
    image: Array, x: float, y: float, cos: float, sin: float, level: float, limit: float
) -> float:
    """How far the line runs on. It crosses a faint stretch, but not a gap."""
    credit = most = length = 0.0
    for t in range(1, int(limit) + 1):
        px, py = x + t * cos, y + t * sin
        if not (0 <= px <= image.shape[1] - 1 and 0 <= py <= image.shape[0] - 1):
            break
        credit += min(max(_contrast(image, px, py, cos, sin) / level, 0.0), 0.8) - 0.3
        if credit > most:
            most, length = credit, t
        elif credit < most - 2:
            break
    return length


@kernel
def _width(
    image: Array, x: float, y: float, cos: float, sin: float, half: float, profile: Array
) -> float:
    """The width at half height of the mean cross-section, less the blur."""
    middle, samples = len(profile) // 2, min(int(half), 16)
    for i in range(len(profile)):
        across, profile[i] = (i - middle) / 2, 0
        for k in range(samples):
            t = half * ((2 * k + 1) / samples - 1)
            profile[i] += _sample(image, x + t * cos - across * sin, y + t * sin + across * cos)
    full = 0.0
    for side in (-1, 1):
        level = (profile[middle] + min(profile[middle + 8 * side], profile[middle + 6 * side])) / 2
        i = middle
        while abs(i - middle) < middle - 1 and profile[i + side] > level:
            i += side
        part = (profile[i] - level) / max(profile[i] - profile[i + side], 1e-9)
        full += (abs(i - middle) + min(max(part, 0.0), 1.0)) / 2
    return max(max(full**3 - _BLUR_PX**3, 0.0) ** (1 / 3), 1.45)
