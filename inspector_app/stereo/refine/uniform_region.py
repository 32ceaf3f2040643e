"""Uniform-region distortion: the waves and blotches that a matcher invents on blank surfaces."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import inline, kernel, over_rows
from inspector_app.stereo.refine.cues import COLOUR_PLANES, Cues, mismatch_map

_SPAN_CELLS = 8  # how far a fit reaches through one colour
_COLOUR_STEP = 5.6  # the change of colour that cuts a link to 1/e
_USUAL_SCATTER_PX, _OUTLIER_PX = 0.3, 0.5
_SMOOTH_PX = 0.05  # a smooth curve scatters this much about its local mean
_CANNY_THRESHOLDS = 32, 64
_WIDE_CELLS = 11


@dataclass(frozen=True, eq=False)
class Distortion:
    """(H, W) arrays."""

    distorted: Array  # the surface here is better told by the fit than by the match
    fitted: Array


def blank_in(grey: Array) -> Array:
    """Return the pixels that are away from every Canny edge. Half size finds them as well."""
    edges = cv2.Canny(cv2.pyrDown(grey), *_CANNY_THRESHOLDS)
    near = cv2.dilate(edges, np.ones((3, 3), np.uint8))
    return cv2.resize(near, grey.shape[::-1], interpolation=cv2.INTER_NEAREST) == 0


def find_distortion(
    cues: Cues, raw: Array, dense: Array, costs: Array, verified: Array, blank: Array
) -> Distortion:
    """Refit the blank parts of `dense`, whose pixels match at `costs`, where `raw` scatters.

    A dent or a pipe is smooth, so it has no scatter and is left alone however far from a plane.
    """
    height, width = dense.shape
    cell = max(4, round(np.sqrt(dense.size) / 200))
    size = max(width // cell, 1), max(height // cell, 1)

    def per_cell(image: Array) -> Array:
        whole = image[: size[1] * cell, : size[0] * cell]
        return cv2.resize(whole, size, interpolation=cv2.INTER_AREA).astype(np.float32)

    scatter = cv2.min(cv2.absdiff(raw, cv2.blur(raw, (7, 7))), 2.0)
    scatter[:3] = scatter[-3:] = scatter[:, :3] = scatter[:, -3:] = 0  # no true mean at the border
    scatter = per_cell(scatter)
    trust = per_cell(verified.view(np.uint8) * np.uint8(255)) / 255
    trust = trust / (1 + (scatter / _USUAL_SCATTER_PX) ** 2) + 1e-4
    colour = np.stack([per_cell(cues.left[plane]) for plane in COLOUR_PLANES])
    fit = _robust_planes(per_cell(dense), trust, colour)
    # The fit's outermost cells are continued, so that it covers every pixel.
    fit = np.pad(fit, 1, "reflect", reflect_type="odd")
    fitted = cv2.resize(fit, None, fx=cell, fy=cell)[cell : cell + height, cell : cell + width]
    fitted = np.ascontiguousarray(fitted)

    # The fit must match the right photo as well as the map does, and stay near the map's scatter.
    loss = cv2.blur(
        per_cell(mismatch_map(cues, fitted).astype(np.int16) * 64 - costs * np.int16(64)), (5, 5)
    )
    allowed = 24 * (cv2.blur(scatter, (7, 7)) - _SMOOTH_PX) * (loss < 0.1 * 64)
    # In a wide blank region the match follows noise, and the region's own norm decides alone.
    norm = cv2.medianBlur(cv2.convertScaleAbs(scatter, alpha=100), 9) / np.float32(100)
    wide = cv2.blur(per_cell(blank.view(np.uint8) * np.uint8(255)), (_WIDE_CELLS,) * 2) >= 245
    allowed = cv2.resize(np.maximum(allowed, 6 * norm * wide), (width, height))
    return Distortion(blank & (cv2.absdiff(fitted, dense) < allowed), fitted)


def _robust_planes(mean: Array, trust: Array, colour: Array) -> Array:
    """Fit three times, each time with less weight on the cells that the last fit missed."""
    across, down = (
        np.exp(
            -1 / _SPAN_CELLS
            - np.abs(np.diff(colour, axis=axis, prepend=np.float32(0))).sum(0) / _COLOUR_STEP
        )
        for axis in (2, 1)
    )
    weights, fit, sums = trust, np.empty_like(mean), np.empty((*mean.shape, 9))
    for _ in range(3):
        over_rows(_sum_along_rows, len(mean), mean, weights, across, sums)
        over_rows(_fit_along_columns, mean.shape[1], sums, down, fit)
        weights = trust / (1 + ((mean - fit) / _OUTLIER_PX) ** 2) ** 2
    return fit


@kernel
def _sum_along_rows(
    mean: Array, weights: Array, links: Array, sums: Array, first_row: int, end_row: int
) -> None:
    """Spread each cell's least-squares moments along its row, as far as its colour goes."""
    columns = mean.shape[1]
    for y in range(first_row, end_row):
        for x in range(columns):
            w, d, s = np.float64(weights[y, x]), np.float64(mean[y, x]), sums[y, x]
            s[0], s[1], s[2], s[3], s[4] = w, w * x, w * y, w * x * x, w * x * y
            s[5], s[6], s[7], s[8] = w * y * y, w * d, w * d * x, w * d * y
        for x in range(1, columns):
            _blend(sums, y, x, y, x - 1, links[y, x])
        for x in range(columns - 2, -1, -1):
            _blend(sums, y, x, y, x + 1, links[y, x + 1])


@kernel
def _fit_along_columns(sums: Array, links: Array, fit: Array, first: int, end: int) -> None:
    """Spread the moments along the columns too, and solve for the plane at each cell."""
    rows = len(fit)
    for y in range(1, rows):
        for x in range(first, end):
            _blend(sums, y, x, y - 1, x, links[y, x])
    for y in range(rows - 1, -1, -1):
        for x in range(first, end):
            if y < rows - 1:
                _blend(sums, y, x, y + 1, x, links[y + 1, x])
            w = 1 / sums[y, x, 0]
            cx, cy, cd = sums[y, x, 1] * w, sums[y, x, 2] * w, sums[y, x, 6] * w
            xx, yy = sums[y, x, 3] * w - cx * cx + 0.1, sums[y, x, 5] * w - cy * cy + 0.1
            xy = sums[y, x, 4] * w - cx * cy
            xd, yd = sums[y, x, 7] * w - cx * cd, sums[y, x, 8] * w - cy * cd
            tilt = (yy * xd - xy * yd) * (x - cx) + (xx * yd - xy * xd) * (y - cy)
            fit[y, x] = cd + tilt / (xx * yy - xy * xy)


@inline
def _blend(sums: Array, y: int, x: int, from_y: int, from_x: int, link: float) -> None:
    for k in range(9):
        sums[y, x, k] += link * (sums[from_y, from_x, k] - sums[y, x, k])
