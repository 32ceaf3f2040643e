"""What the photo and cloud views paint over their pictures: lines, tags and colour scales."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from inspector_app.core.arrays import Array
from inspector_app.inspection.colours import colourise

# These stand on photos, so they are the same in both themes.
SELECTED, UNSELECTED, DEEPEST = "#ffd23f", "#5fe0f0", "#ff5c8a"
_FEW_POINTS = 50
_SHADE = QColor(14, 17, 22, 205)


@dataclass(frozen=True)
class Scale:
    """One of `inspection.colours`' maps over a range. The title names the unit."""

    colour_map: str
    low: float
    high: float
    title: str

    def colours(self, values: Array) -> Array:
        return colourise(values, self.colour_map, self.low, self.high)


def to_qimage(pixels: Array) -> QImage:
    """Copy uint8 grey, RGB or RGBA pixels into the format that paints fastest."""
    pixels, kind = np.ascontiguousarray(pixels), QImage.Format
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    given = {1: kind.Format_Grayscale8, 3: kind.Format_RGB888, 4: kind.Format_RGBA8888}[channels]
    image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], given)
    fast = kind.Format_ARGB32_Premultiplied if channels == 4 else kind.Format_RGB32
    return image.convertToFormat(fast)


def polygon(screen_xy: Array) -> QPolygonF:
    known = screen_xy[np.isfinite(screen_xy).all(axis=1)]
    return QPolygonF([QPointF(x, y) for x, y in np.clip(known, -1e6, 1e6).tolist()])


def draw_line(
    painter: QPainter,
    screen_xy: Array,
    colour: str | QColor,
    *,
    closed: bool = False,
    width: float = 1.6,
    dashed: bool = False,
) -> None:
    """Draw a path with a dark edge, so that it shows on any metal."""
    if len(screen_xy) > _FEW_POINTS:  # one point to a screen pixel is enough, and much quicker
        screen_xy = screen_xy[np.diff(np.floor(screen_xy), axis=0, prepend=np.nan).any(axis=1)]
    points = polygon(np.vstack([screen_xy, screen_xy[:1]]) if closed else screen_xy)
    pen = QPen(QColor(colour), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    for stroke in (QPen(QColor(0, 0, 0, 90), 2 * width), pen):
        painter.setPen(stroke)
        painter.drawPolyline(points)


def draw_dots(painter: QPainter, screen_xy: Array, colour: str | QColor, radius: float) -> None:
    painter.setPen(QPen(_SHADE, 1.2))
    painter.setBrush(QColor(colour))
    for point in polygon(screen_xy).toList():
        painter.drawEllipse(point, radius, radius)
    painter.setBrush(Qt.BrushStyle.NoBrush)


def draw_tag(
    painter: QPainter,
    text: str,
    screen_xy: Array,
    colour: str | QColor = "white",
    taken: list[QRectF] | None = None,
) -> None:
    """Write on a dark plate above a point, inside the view, unless that place is `taken`."""
    view, (x, y) = QRectF(painter.window()), screen_xy
    if not (text and view.adjusted(-40, -200, 40, 40).contains(x, y)):
        return
    size = painter.fontMetrics().size(0, text)
    plate = QRectF(0, 0, size.width() + 12, size.height() + 4)
    left = max(min(x - plate.width() / 2, view.width() - plate.width() - 2), 2)
    plate.moveTo(round(left), round(max(y - plate.height() - 8, 2)))
    if taken is not None:
        if any(plate.intersects(other) for other in taken):
            return
        taken.append(plate)
    draw_plate(painter, plate)
    painter.setPen(QColor(colour))
    painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)


def above(screen_xy: Array) -> Array:
    """Return where a path's tag covers none of it."""
    return np.array([screen_xy[:, 0].mean(), screen_xy[:, 1].min()])


def draw_scale(painter: QPainter, scale: Scale) -> None:
    """Draw a colour bar with its numbers in the view's lower left corner."""
    view, metrics = painter.window(), painter.fontMetrics()
    width = min(max(210, metrics.horizontalAdvance(scale.title) + 16), view.width() - 16)
    plate = QRectF(8, 0, width, 2 * metrics.height() + 20)
    plate.moveBottom(view.height() - 8)
    draw_plate(painter, plate)
    painter.setPen(QColor("white"))
    draw_colour_bar(painter, scale, plate.adjusted(8, 4, -8, -4))


def draw_colour_bar(painter: QPainter, scale: Scale, area: QRectF) -> None:
    """Fill an area with the title, the bar below it and its numbers, in the painter's pen."""
    align = Qt.AlignmentFlag
    painter.drawText(area, align.AlignTop | align.AlignLeft, scale.title)
    bar = QRectF(area.left(), area.center().y() - 4, area.width(), 8)
    painter.drawImage(bar, to_qimage(scale.colours(np.linspace(scale.low, scale.high, 256))[None]))
    decimals = int(np.clip(np.ceil(1.3 - np.log10(max(scale.high - scale.low, 1e-9))), 0, 5))
    places = align.AlignLeft, align.AlignHCenter, align.AlignRight
    for value, place in zip(np.linspace(scale.low, scale.high, 3), places, strict=True):
        painter.drawText(area, align.AlignBottom | place, f"{value:z.{decimals}f}")


def draw_plate(painter: QPainter, plate: QRectF) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(_SHADE)
    painter.drawRoundedRect(plate, 4, 4)
    painter.setBrush(Qt.BrushStyle.NoBrush)
