"""Coloured points to a picture, through OpenGL.

The view is never shown: a visible one would make Qt compose the whole window through OpenGL, and
turn it black where that fails.
"""

from functools import cache

import numpy as np
from pyqtgraph import opengl
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QImage, QMatrix4x4, QResizeEvent

from inspector_app.gui.views.orbit import Orbit, Points


class _Renderer(opengl.GLViewWidget):
    def __init__(self) -> None:
        super().__init__()
        self._scatter = opengl.GLScatterPlotItem(glOptions="opaque")
        self._points: Points | None = None
        self._view, self._projection = QMatrix4x4(), QMatrix4x4()
        self.addItem(self._scatter)

    def viewMatrix(self) -> QMatrix4x4:
        return self._view

    def projectionMatrix(self, region: object, viewport: object) -> QMatrix4x4:
        return self._projection

    def draw(self, points: Points, orbit: Orbit, size: tuple[int, int], ground: QColor) -> QImage:
        if points is not self._points:
            self._points, colours = points, np.ones((len(points.colours), 4), np.float32)
            colours[:, :3] = points.colours / np.float32(255)
            self._scatter.setData(pos=points.positions_mm, color=colours)
        self._scatter.setData(size=1.6 * points.dot_px(orbit, size))  # round dots must overlap
        view = np.eye(4)
        # OpenGL's eye has y up and looks along -z.
        view[:3] = np.column_stack([orbit.view_from_world, orbit.translation_mm]) * [
            [1],
            [-1],
            [-1],
        ]
        self._view, self._projection = QMatrix4x4(*view.ravel()), QMatrix4x4()
        field_deg = 2 * np.degrees(np.arctan(size[1] / 2 / orbit.focal_px(size)))
        near = orbit.distance_mm / 100
        self._projection.perspective(field_deg, size[0] / size[1], near, near * 1e5)
        self.setBackgroundColor(ground)
        old, new = self.size(), QSize(*size) / self.devicePixelRatioF()
        if new != old:
            self.resize(new)
            self.resizeEvent(QResizeEvent(new, old))  # a hidden widget is sent none
        return self.grabFramebuffer()


@cache
def _renderer() -> _Renderer:
    """One for all views, since pyqtgraph compiles its shaders for one context only."""
    return _Renderer()


def render_gl(points: Points, orbit: Orbit, size: tuple[int, int], ground: QColor) -> QImage:
    return _renderer().draw(points, orbit, size, ground)
