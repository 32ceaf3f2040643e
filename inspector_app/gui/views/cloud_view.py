"""A point cloud with marks in it. A drag turns it, a right drag pans and the wheel zooms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from inspector_app.core.arrays import Array
from inspector_app.gui import theme
from inspector_app.gui.views.cloud_render import render
from inspector_app.gui.views.drawing import (
    SELECTED,
    Scale,
    above,
    draw_dots,
    draw_line,
    draw_scale,
    draw_tag,
)
from inspector_app.gui.views.image_view import CLICK_REACH, cursor_xy
from inspector_app.gui.views.orbit import Orbit, Points

MOST_POINTS = 450_000  # thin a cloud to this, and it turns smoothly on any computer
_PICK_REACH = 12


@dataclass(frozen=True, eq=False)
class Mark:
    """A path, drawn in front of the cloud."""

    points_mm: Array  # (N, 3)
    colour: str | QColor = SELECTED
    label: str = ""
    closed: bool = False
    dots: bool = False


class CloudView(QWidget):
    picked = Signal(int)  # the index of the point that was clicked

    def __init__(self) -> None:
        super().__init__()
        self.points: Points | None = None
        self.marks: Sequence[Mark] = ()
        self.orbit: Orbit | None = None
        self.placeholder = ""  # shown while there is nothing else
        self._scale: Scale | None = None
        self._frame: tuple[object, QImage] = (None, QImage())
        self._last_xy, self._travel = np.zeros(2), 0.0
        self.setMinimumSize(160, 120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def set_points(
        self, points_mm: Array | None, colours: Array | None = None, keep_view: bool = False
    ) -> None:
        """Show points (N, 3), in the order of their rows, with RGB colours (N, 3)."""
        self.points, self._frame = None, (None, QImage())
        if points_mm is not None and colours is not None and len(points_mm):
            steps = np.diff(points_mm[len(points_mm) // 2 :][:4000, :2], axis=0)
            spacing = float(np.median(np.hypot(*steps.T))) if len(steps) else 0.0
            self.points = Points(np.asfortranarray(points_mm, np.float32), colours, spacing)
        if not (keep_view and self.orbit):
            self.fit()
        self.update()

    def set_colours(self, colours: Array) -> None:
        if self.points:
            self.points = replace(self.points, colours=colours)
            self.update()

    def set_marks(self, marks: Sequence[Mark]) -> None:
        self.marks = marks
        if self.orbit is None:
            self.fit()
        self.update()

    def set_scale(self, scale: Scale | None) -> None:
        self._scale = scale
        self.update()

    def fit(self) -> None:
        """Show everything, from the first direction."""
        parts = [self.points.positions_mm] if self.points else [m.points_mm for m in self.marks]
        self._look(Orbit.around(np.vstack(parts)) if parts else None)

    def look_at(self, points_mm: Array) -> None:
        """Close in on some points, from the present direction."""
        if self.orbit:
            self._look(Orbit.around(points_mm, self.orbit.view_from_world).zoomed(0.4))

    def look_across(self, outline_mm: Array) -> None:
        """Close in on an outline, from low enough over its plane to show what is below it."""
        self._look(Orbit.across(outline_mm).zoomed(0.5))

    def to_screen(self, points_mm: Array) -> Array:
        assert self.orbit
        return self.orbit.project(points_mm, self._size)[:2].T

    def paintEvent(self, event: QPaintEvent) -> None:
        ground = QColor(theme.current().canvas)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), ground)
            if not (self.orbit and (self.points or self.marks)):
                painter.setPen(QColor(theme.current().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(16, 0, -16, 0), flags, self.placeholder)
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if self.points:
                painter.drawImage(self.rect(), self._rendered(self.points, self.orbit, ground))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._draw_marks(painter)
            if self._scale:
                draw_scale(painter, self._scale)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.orbit:
            factor = 1.2 ** (event.angleDelta().y() / 120)
            offset = (np.divide(self._size, 2) - cursor_xy(event)) * (1 - 1 / factor)
            self._look(self.orbit.panned(offset, self._size).zoomed(factor))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_xy, self._travel = cursor_xy(event), 0.0

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        drag_xy, self._last_xy = cursor_xy(event) - self._last_xy, cursor_xy(event)
        self._travel += float(np.hypot(*drag_xy))
        if self.orbit and event.buttons() and self._travel > CLICK_REACH:
            turns = event.buttons() == Qt.MouseButton.LeftButton and not event.modifiers()
            orbit = self.orbit
            self._look(orbit.turned(drag_xy) if turns else orbit.panned(drag_xy, self._size))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked = event.button() == Qt.MouseButton.LeftButton and self._travel <= CLICK_REACH
        if clicked and self.points and self.orbit:
            x, y, depth = self.orbit.project(self.points.positions_mm, self._size)
            miss = np.hypot(x - event.position().x(), y - event.position().y())
            near = np.flatnonzero(miss < _PICK_REACH)
            if len(near):
                # Of the points under the cursor, those on the front surface are the ones seen.
                under = near[miss[near] < miss[near].min() + 1.5]
                front = under[depth[under] < depth[under].min() + 6 * self.points.spacing_mm + 1e-3]
                self.picked.emit(int(front[miss[front].argmin()]))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._travel = np.inf
        self.fit()

    @property
    def _size(self) -> tuple[int, int]:
        return self.width(), self.height()

    def _look(self, orbit: Orbit | None) -> None:
        self.orbit = orbit
        self.update()

    def _rendered(self, points: Points, orbit: Orbit, ground: QColor) -> QImage:
        ratio = self.devicePixelRatioF()
        inputs = points, orbit, (round(self.width() * ratio), round(self.height() * ratio)), ground
        if inputs != self._frame[0]:
            self._frame = inputs, render(*inputs)
        return self._frame[1]

    def _draw_marks(self, painter: QPainter) -> None:
        paths = [(mark, self.to_screen(mark.points_mm)) for mark in self.marks]
        for mark, screen_xy in paths:
            draw_line(painter, screen_xy, mark.colour, closed=mark.closed)
            if mark.dots or len(screen_xy) == 1:
                draw_dots(painter, screen_xy, mark.colour, 3.5)
        taken: list[QRectF] = []
        for mark, screen_xy in reversed(paths):
            draw_tag(painter, mark.label, above(screen_xy), mark.colour, taken)
