"""The map's own geometry: its voids, its steps, and what it hides from the right camera."""

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel, over_rows
from inspector_app.stereo.maps import filled_along_rows


def grown(mask: Array, reach: int) -> Array:
    """Return the pixels within `reach` of a bool mask."""
    square = np.ones((2 * reach + 1, 2 * reach + 1), np.uint8)
    return cv2.dilate(mask.view(np.uint8), square).view(bool)


def steps_in(dense: Array, jump: float) -> Array:
    """Return the pixels whose 3×3 neighbourhood spans more than `jump`."""
    marks = np.zeros(dense.shape, bool)
    over_rows(_mark_steps, len(dense), dense, np.float32(jump), marks)
    return marks


@kernel
def _mark_steps(dense: Array, jump: float, marks: Array, first_row: int, end_row: int) -> None:
    height, width = dense.shape
    lows, highs = np.empty(width, np.float32), np.empty(width, np.float32)
    for y in range(first_row, end_row):
        above, row, below = dense[max(y - 1, 0)], dense[y], dense[min(y + 1, height - 1)]
        for x in range(width):
            lows[x], highs[x] = min(above[x], row[x], below[x]), max(above[x], row[x], below[x])
        inner = marks[y, 1:]
        for x in range(width - 2):
            high = max(highs[x], highs[x + 1], highs[x + 2])
            inner[x] = high - min(lows[x], lows[x + 1], lows[x + 2]) > jump


def bridged(disparity: Array) -> Array:
    """Give each void the farther of its row's two neighbours, as a first guess to be tested."""
    dense = filled_along_rows(disparity)
    valued = np.flatnonzero(~np.isnan(dense[:, 0]))
    if len(valued) < len(dense):
        dense = dense[valued[np.searchsorted(valued, range(len(dense))).clip(max=len(valued) - 1)]]
    return dense


def seen_from_right(dense: Array) -> tuple[Array, Array]:
    """Return the nearest disparity at each right pixel, and the left pixels hidden from there."""
    nearest, hidden = np.full_like(dense, -np.inf), np.empty(dense.shape, bool)
    over_rows(_project_rows, len(dense), dense, nearest, hidden)
    return nearest, hidden


@kernel
def _project_rows(
    dense: Array, nearest: Array, hidden: Array, first_row: int, end_row: int
) -> None:
    width = dense.shape[1]
    for y in range(first_row, end_row):
        # Of two pixels that land on one spot, the one further right is the nearer.
        for x in range(width - 1, -1, -1):
            partner = x - dense[y, x] + 0.5
            hidden[y, x] = True
            if 0 <= partner < width:
                front = max(nearest[y, int(partner)], dense[y, x])
                nearest[y, int(partner)] = front
                hidden[y, x] = front > dense[y, x] + 2


def step_alignment(grey: Array, dense: Array, jump: float) -> float:
    """Return the share of the map's steps that lie exactly on the strongest image edge near them.

    Chance gives 0.2. Window matchers and networks give little more, a correct map 0.45 and over.
    """
    on_edge, count = _count_steps(grey, dense, np.float32(1.5 * jump))
    return float((on_edge + 2) / (count + 10))


@kernel
def _count_steps(grey: Array, dense: Array, jump: float) -> tuple[int, int]:
    height, width = dense.shape
    on_edge = count = 0
    for y in range(4, height - 3, 3):
        for x in range(4, width - 3):
            for dx in range(2):
                dy = 1 - dx
                if abs(dense[y, x] - dense[y - dy, x - dx]) > jump:
                    here = rival = 0
                    for k in range(-3, 4):
                        ahead = np.int64(grey[y + k * dy, x + k * dx])
                        behind = np.int64(grey[y + (k - 1) * dy, x + (k - 1) * dx])
                        contrast = abs(int(ahead - behind))
                        if k == 0:
                            here = contrast
                        elif abs(k) > 1:
                            rival = max(rival, contrast)
                    on_edge += here > rival
                    count += 1
    return on_edge, count
