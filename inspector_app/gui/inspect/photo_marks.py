"""Painting annotations and their results on the photo."""

import numpy as np
from PySide6.QtCore import QLineF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from inspector_app.core.arrays import Array
from inspector_app.gui.inspect import shapes
from inspector_app.gui.views.drawing import (
    DEEPEST,
    SELECTED,
    draw_dots,
    draw_line,
    polygon,
)
from inspector_app.gui.views.image_view import ImageView
from inspector_app.measure.measurement import Measurement

REFERENCE_TINT = QColor(70, 220, 130, 46)


def draw_shape(painter: QPainter, tool: str, screen_xy: Array, colour: str) -> None:
    """Draw what the operator marked."""
    box = tool == "box"
    draw_line(painter, shapes.path(tool, screen_xy), colour, width=0.9 if box else 1.6)
    if (tool, len(screen_xy)) in (("point-line", 3), ("plane-depth", 4)):
        leader = np.array([screen_xy[-1], screen_xy[:-1].mean(axis=0)])
        draw_line(painter, leader, colour, width=1, dashed=True)
    if not box or len(screen_xy) == 1:
        draw_dots(painter, screen_xy, colour, 3)


def draw_handles(painter: QPainter, screen_xy: Array, active: int | None) -> None:
    draw_dots(painter, screen_xy, SELECTED, 3.5)
    if active is not None and active < len(screen_xy):
        draw_dots(painter, screen_xy[active : active + 1], "white", 4.5)


def draw_findings(
    painter: QPainter, view: ImageView, result: Measurement, colour: str, selected: bool
) -> None:
    """Draw a box's outline and, for the selected one, its reference region and deepest point."""
    if selected and result.reference_region_xy:
        region = QPainterPath()
        for ring in result.reference_region_xy:
            region.addPolygon(polygon(view.to_screen(ring)))
        painter.fillPath(region, REFERENCE_TINT)
    if result.outline_xy is not None and len(result.outline_xy):
        draw_line(painter, view.to_screen(result.outline_xy), colour, closed=True)
    if selected and result.deepest_xy:
        x, y = view.to_screen(result.deepest_xy)
        for pen in (QPen(QColor(0, 0, 0, 150), 4), QPen(QColor(DEEPEST), 2)):
            painter.setPen(pen)
            painter.drawLines([QLineF(x - 5, y, x + 5, y), QLineF(x, y - 5, x, y + 5)])
