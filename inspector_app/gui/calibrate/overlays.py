"""What the wizard paints over photos of a board."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from inspector_app.calibration.guidance import Wish
from inspector_app.core.arrays import Array
from inspector_app.gui.views.drawing import SELECTED, UNSELECTED, draw_line, polygon, to_qimage
from inspector_app.gui.views.image_view import ImageView

_COVERED = (40, 200, 120)
_ROWS = 16


def draw_coverage(painter: QPainter, view: ImageView, counts: Array) -> None:
    """Tint each cell, more strongly for each of the first few views that reached it."""
    assert view.picture
    tint = np.dstack(
        [*(np.full(counts.shape, part) for part in _COVERED), 16 * np.minimum(counts, 3)]
    )
    area = QRectF(*view.to_screen((-0.5, -0.5)), *view.picture.size * view.zoom)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    painter.drawImage(area, to_qimage(tint.astype(np.uint8)))


def draw_points(painter: QPainter, view: ImageView, xy: Array, width: float = 5) -> None:
    painter.setPen(QPen(QColor(UNSELECTED), width, c=Qt.PenCapStyle.RoundCap))
    painter.drawPoints(polygon(view.to_screen(xy)))


def draw_wish(painter: QPainter, view: ImageView, wish: Wish) -> None:
    """Outline a board in the pose that is wanted next."""
    assert view.picture
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    foreshortened = (
        corners * (1 - 0.15 * np.abs(wish.tilt)) / (1 + 0.16 * corners @ wish.tilt)[:, None]
    )
    outline = 0.5 + 0.22 * np.array(wish.place) + 0.25 * foreshortened
    draw_line(
        painter, view.to_screen(outline * view.picture.size), SELECTED, closed=True, dashed=True
    )


def draw_residuals(painter: QPainter, view: ImageView, xy: Array, arrows: Array) -> None:
    seen = np.isfinite(xy[:, 0])
    draw_points(painter, view, xy, 3.5)
    ends = np.hstack([view.to_screen(xy[seen]), view.to_screen(xy[seen] + arrows[seen])])
    painter.setPen(QPen(QColor("#ff5c8a"), 1.6))
    painter.drawLines([QLineF(*line) for line in ends.tolist()])


def draw_rows(painter: QPainter, view: ImageView) -> None:
    """Rule lines across a rectified pair. They keep their spacing on the screen as it zooms."""
    painter.setPen(QPen(QColor(SELECTED), 1))
    assert view.picture
    (_, top), (_, bottom) = np.clip(
        view.to_screen(np.outer([0, 1], view.picture.size)), 0, view.height()
    )
    for y in np.linspace(top, bottom, _ROWS, dtype=int)[1:-1]:
        painter.drawLine(QLineF(0, y + 0.5, view.width(), y + 0.5))
