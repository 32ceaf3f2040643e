"""Coloured points to a picture, without OpenGL."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from PySide6.QtGui import QColor, QImage

from inspector_app.core.arrays import Array
from inspector_app.gui.views.orbit import Orbit

_EMPTY = np.iinfo(np.uint64).max


@dataclass(frozen=True, eq=False)
class Points:
    positions_mm: Array  # (N, 3) float32
    colours: Array  # (N, 3) uint8
    spacing_mm: float  # between neighbours, at the distance of most of them

    @cached_property
    def packed_colours(self) -> Array:
        return cv2.cvtColor(self.colours[None], cv2.COLOR_RGB2BGRA).view(np.uint32).ravel()

    def dot_px(self, orbit: Orbit, size: tuple[int, int]) -> float:
        """Return the size at which neighbouring dots just close up into a surface."""
        return float(np.clip(self.spacing_mm * orbit.focal_px(size) / orbit.distance_mm, 1, 12))


def render_plain(points: Points, orbit: Orbit, size: tuple[int, int], ground: QColor) -> QImage:
    """Keep the nearest point of each cell, on a grid as coarse as the points are."""
    cell = points.dot_px(orbit, size)
    width, height = (max(round(side / cell), 1) for side in size)
    x, y, depth = orbit.project(points.positions_mm, (width, height))
    inside = np.flatnonzero((x >= 0) & (x < width) & (y >= 0) & (y < height))
    # Positive floats sort as their bits do, so one minimum finds the depth and its colour.
    keys = np.column_stack([points.packed_colours, depth.view(np.uint32)]).view(np.uint64).ravel()
    cells = y[inside].astype(np.intp) * width + x[inside].astype(np.intp)
    nearest = np.full(width * height, _EMPTY)
    np.minimum.at(nearest, cells, keys[inside])
    grid = nearest.reshape(height, width)
    for ahead, behind in ((grid[:, 1:], grid[:, :-1]), (grid[1:], grid[:-1])):
        np.copyto(ahead, behind.copy(), where=ahead == _EMPTY)  # close the pinholes
    pixels = np.where(grid == _EMPTY, ground.rgba(), grid).astype(np.uint32)
    return QImage(pixels.data, width, height, QImage.Format.Format_RGB32).copy()
