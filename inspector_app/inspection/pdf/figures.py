"""The report's pictures: annotated photos, depth maps and profiles. Lengths are millimetres."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPolygonF

from inspector_app.core.arrays import Array
from inspector_app.core.pair import Photo
from inspector_app.inspection.colours import Colour, colour_table, colourise, depth_range
from inspector_app.inspection.document import Entry
from inspector_app.inspection.pdf.layout import (
    INK,
    MUTED,
    RULE,
    WHITE,
    Block,
    area,
    lines,
    pen,
    point,
)
from inspector_app.measure.measurement import DepthGrid, Profile

_PIXELS_PER_MM = 10
_LABEL_MM = 2.2
_MARK: Colour = (255, 214, 10)
_OUTLINE: Colour = (0, 229, 255)
_CURVE: Colour = (35, 50, 140)
_BAND: Colour = (190, 212, 235)


def annotated_photo(photo: Photo, entries: Sequence[Entry], width: float, height: float) -> Block:
    """The whole photo, centred, with every entry drawn and numbered."""
    scale = min(width / photo.size[0], height / photo.size[1])
    shown = np.multiply(photo.size, scale)
    left = (width - shown[0]) / 2

    def draw(painter: QPainter) -> None:
        painter.translate(point(left, 0))
        _draw_photo(painter, photo, entries, np.zeros(2, int), np.array(photo.size), scale)
        for number, entry in enumerate(entries, 1):
            place = min(_figure(entry).tolist(), key=sum)
            _draw_number(
                painter, number, *np.clip(np.multiply(place, scale) - 1.8, 2.4, shown - 2.4)
            )

    return Block(shown[1], draw)


def close_up(photo: Photo, entry: Entry, width: float, height: float) -> Block:
    """The part of the photo round one entry."""
    points = np.clip(entry.annotation.points, 0, photo.size)
    scale = min(np.divide((width, height), 1.1 * np.ptp(points, axis=0) + 16))
    size = np.minimum(np.divide((width, height), scale), photo.size).astype(int)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    corner = np.clip(middle - size / 2, 0, photo.size - size).astype(int)
    return Block(height, lambda painter: _draw_photo(painter, photo, [entry], corner, size, scale))


def depth_map(grid: DepthGrid, least_mm: float | None, width: float, height: float) -> Block:
    """The depths with the outline, a scale of colours and a scale of length."""
    low, high = depth_range(grid.depth_mm, least_mm)
    extent = np.multiply(grid.depth_mm.shape[::-1], grid.pitch_mm)
    scale = min((width - 13) / extent[0], (height - 4) / extent[1])
    across, down = extent * scale

    def draw(painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        _draw_pixels(
            painter, colourise(grid.depth_mm, "depth", low, high), area(0, 0, across, down)
        )
        painter.setPen(pen(INK, 0.2))
        painter.drawPolygon(_polygon((grid.outline_mm + grid.pitch_mm / 2) * scale))
        _draw_pixels(
            painter, colour_table("depth")[:, None], area(across + 1.5, 0, 2.5, height - 4)
        )
        for tick in _ticks(low, high):
            y = (tick - low) / (high - low) * (height - 4)
            painter.drawLine(point(across + 4, y), point(across + 4.6, y))
            _label(painter, f"{tick:g}", across + 5, y)
        bar = _ticks(0, extent[0])[1]
        painter.fillRect(area(0, down + 1.8, bar * scale, 0.5), QColor(*INK))
        _label(painter, f"{bar:g} mm", bar * scale + 1, down + 2)

    return Block(height, draw)


def profile_plot(profile: Profile, width: float, height: float) -> Block:
    """Depth, drawn downwards, inside its band of ± U95."""
    u95 = np.nan_to_num(profile.u95_mm, posinf=0)
    along, depth, known = profile.along_mm, profile.depth_mm, np.isfinite(profile.depth_mm)
    low = np.array([along.min(), (depth - u95)[known].min(initial=0)])
    high = np.array([along.max(), (depth + u95)[known].max(initial=0)])
    spare = np.array([1e-6, 0.06 * (high[1] - low[1]) + 0.005])
    low, high = low - spare, high + spare
    corner, size = np.array([8, 0]), np.array([width - 8, height - 4])

    def on_paper(x: Array | float, y: Array | float) -> Array:
        return corner + (np.column_stack([x, y]) - low) / (high - low) * size

    def draw(painter: QPainter) -> None:
        painter.setPen(pen(RULE, 0.12))
        painter.drawRect(area(*corner, *size))
        for tick in _ticks(low[0], high[0]):
            ends = on_paper(np.full(2, tick), np.array([low[1], high[1]]))
            painter.drawPolyline(_polygon(ends))
            _label(painter, f"{tick:g}", ends[1, 0], ends[1, 1] + 2, align=0.5)
        for tick in _ticks(low[1], high[1]):
            ends = on_paper(np.array([low[0], high[0]]), np.full(2, tick))
            painter.drawPolyline(_polygon(ends))
            _label(painter, f"{tick:g}", ends[0, 0] - 1, ends[0, 1], align=1)
        places = np.flatnonzero(known)
        for run in np.split(places, np.flatnonzero(np.diff(places) > 1) + 1):
            upper, lower = (on_paper(along[run], (depth + side * u95)[run]) for side in (-1, 1))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(*_BAND))
            painter.drawPolygon(_polygon(np.vstack([upper, lower[::-1]])))
            painter.setPen(pen(_CURVE, 0.3))
            painter.drawPolyline(_polygon(on_paper(along[run], depth[run])))

    return Block(height, draw)


def _draw_photo(
    painter: QPainter,
    photo: Photo,
    entries: Sequence[Entry],
    corner: Array,
    size: Array,
    scale: float,
) -> None:
    (x, y), (width, height) = corner, size
    frame = area(0, 0, width * scale, height * scale)
    pixels = photo.rgb[y : y + height, x : x + width]
    if (shrink := scale * _PIXELS_PER_MM) < 0.8:
        smaller = np.ceil(size * shrink).astype(int).tolist()
        pixels = cv2.resize(pixels, smaller, interpolation=cv2.INTER_AREA)
    _draw_pixels(painter, pixels, frame)
    painter.setClipRect(frame)
    for entry in entries:
        _draw_entry(painter, entry, corner - 0.5, scale)


def _figure(entry: Entry) -> Array:
    """Return the path (N, 2) on the photo that shows what the operator marked."""
    points = np.clip(entry.annotation.points, -1e5, 1e5)
    if entry.annotation.tool == "box":
        return np.column_stack([points[[0, 1, 1, 0, 0], 0], points[[0, 0, 1, 1, 0], 1]])
    if entry.annotation.tool == "area":
        return np.vstack([points, points[:1]])
    joined = {"plane-depth": [0, 1, 2, 0], "point-line": [0, 1]}
    return points[joined.get(entry.annotation.tool, slice(None))]


def _draw_entry(painter: QPainter, entry: Entry, corner: Array, scale: float) -> None:
    result = entry.result
    _stroke(painter, (_figure(entry) - corner) * scale, _MARK, dashed=bool(result.refused))
    if entry.annotation.tool != "box":
        painter.setPen(pen(INK, 0.15))
        painter.setBrush(QColor(*_MARK))
        for x, y in (np.array(entry.annotation.points) - corner) * scale:
            painter.drawEllipse(area(x - 0.55, y - 0.55, 1.1, 1.1))
    if result.outline_xy is not None:
        closed = np.vstack([result.outline_xy, result.outline_xy[:1]])
        _stroke(painter, (closed - corner) * scale, _OUTLINE)
    if result.deepest_xy:
        for arm in np.eye(2) * 0.9:
            deepest = (result.deepest_xy - corner) * scale
            _stroke(painter, np.array([deepest - arm, deepest + arm]), WHITE)


def _stroke(painter: QPainter, path: Array, colour: Colour, *, dashed: bool = False) -> None:
    """Draw a line with a dark rim, which shows on any metal."""
    for stroke in (pen(INK, 0.45), pen(colour, 0.25, dashed=dashed)):
        painter.setPen(stroke)
        painter.drawPolyline(_polygon(path))


def _draw_number(painter: QPainter, number: int, x: float, y: float) -> None:
    painter.setPen(pen(INK, 0.15))
    painter.setBrush(QColor(*_MARK))
    painter.drawEllipse(area(x - 2.2, y - 2.2, 4.4, 4.4))
    _label(painter, str(number), x, y, align=0.5, colour=INK)


def _draw_pixels(painter: QPainter, rgb: Array, frame: QRectF) -> None:
    rgb = np.ascontiguousarray(rgb)
    image = QImage(
        rgb.data, rgb.shape[1], rgb.shape[0], rgb.strides[0], QImage.Format.Format_RGB888
    )
    painter.drawImage(frame, image.convertToFormat(QImage.Format.Format_RGB32))


def _polygon(path: Array) -> QPolygonF:
    return QPolygonF([point(x, y) for x, y in path.tolist()])


def _label(
    painter: QPainter, words: str, x: float, y: float, align: float = 0, colour: Colour = MUTED
) -> None:
    (line,) = lines(words, 30, _LABEL_MM, colour=colour, align=align)
    line.draw_at(painter, x - 30 * align, y - line.height / 2)


def _ticks(low: float, high: float) -> list[float]:
    """Return two to six round numbers between the ends."""
    decade = 10.0 ** math.floor(math.log10((high - low) / 5.5))
    step = next(f * decade for f in (1, 2, 5, 10) if (high - low) / (f * decade) <= 5.5)
    return [step * i for i in range(math.ceil(low / step), math.floor(high / step) + 1)]
