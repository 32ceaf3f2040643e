"""A picture that zooms with the wheel and pans with a drag."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from inspector_app.core.arrays import Array
from inspector_app.gui import theme
from inspector_app.gui.views.drawing import Scale, draw_scale, to_qimage

CLICK_REACH = 4  # a press that moves no farther than this on the screen is a click
_LARGEST_ZOOM = 64
_BLOCKY_ZOOM = 4


def cursor_xy(event: QMouseEvent | QWheelEvent) -> Array:
    return np.array([event.position().x(), event.position().y()])


class Picture:
    """Pixels with the halvings that keep a shrunken view smooth and quick, made on demand."""

    def __init__(self, pixels: Array) -> None:
        self.pixels = pixels
        self.size = np.array(pixels.shape[1::-1])
        self._levels: dict[int, QImage] = {}

    def draw(self, painter: QPainter, view: ImageView) -> None:
        """Paint it over the view's own picture, which has the same size."""
        zoom = view.zoom * view.devicePixelRatioF()
        shrink = 2 ** int(np.log2(np.clip(1 / zoom, 1, self.size.min())))
        if shrink not in self._levels:
            pixels = self.pixels
            for _ in range(shrink.bit_length() - 1):  # much quicker than one large step
                height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
                even = pixels[: 2 * height, : 2 * width]
                pixels = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
            self._levels[shrink] = to_qimage(pixels)
        extent = self.size // shrink * shrink * view.zoom
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, view.zoom < _BLOCKY_ZOOM)
        painter.drawImage(QRectF(*view.to_screen((-0.5, -0.5)), *extent), self._levels[shrink])


class ImageView(QWidget):
    """Image positions have the first pixel's centre at (0, 0). Overlays paint in screen pixels."""

    hovered = Signal(object)  # (x, y) in the image, or None outside it
    clicked = Signal(float, float)

    def __init__(self) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self.overlays: list[Callable[[QPainter], object]] = []
        self.placeholder = ""  # shown while there is no picture
        self._scale: Scale | None = None
        self._close_up: tuple[float, Array] | None = None  # zoom and centre; None fits it all
        self._linked = [self]
        self._pressed_xy: Array | None = None
        self._dragged = False
        self.setMouseTracking(True)
        self.setMinimumSize(120, 90)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def set_image(self, pixels: Array | None) -> None:
        """Show uint8 grey, RGB or RGBA pixels. Zoom and pan stay while the size does."""
        old, self.picture = self.picture, None if pixels is None else Picture(pixels)
        if old and self.picture and (old.size != self.picture.size).any():
            self.fit()
        self.update()

    def set_scale(self, scale: Scale | None) -> None:
        self._scale = scale
        self.update()

    def link(self, other: ImageView) -> None:
        """Share zoom and pan with another view, and with those that it is linked to."""
        together = list(dict.fromkeys(self._linked + other._linked))
        for view in together:
            view._linked = together
        self._look(self._close_up)

    @property
    def zoom(self) -> float:
        """Screen pixels per image pixel."""
        return self._close_up[0] if self._close_up else self._fitting_zoom

    def to_screen(self, image_xy: ArrayLike) -> Array:
        return (np.asarray(image_xy, float) - self._centre_xy) * self.zoom + self._extent / 2

    def to_image(self, screen_xy: ArrayLike) -> Array:
        return (np.asarray(screen_xy, float) - self._extent / 2) / self.zoom + self._centre_xy

    def holds(self, image_xy: Array) -> bool:
        return bool(self.picture and (np.abs(image_xy - self._middle_xy) < self._size / 2).all())

    def fit(self) -> None:
        self._look(None)

    def zoom_to(self, region: tuple[float, float, float, float]) -> None:
        """Show (x, y, width, height) of the image, with a margin."""
        corner, size = np.array(region[:2]), np.array(region[2:])
        zoom = float(np.min(self._extent / (1.5 * size + 24)))
        self._look((zoom, corner + size / 2) if zoom > self._fitting_zoom else None)

    def zoom_by(self, factor: float, screen_xy: Array | None = None) -> None:
        """Zoom about a point of the screen, by default the view's middle."""
        screen_xy = self._extent / 2 if screen_xy is None else screen_xy
        zoom = min(self.zoom * factor, _LARGEST_ZOOM)
        centre = self.to_image(screen_xy) - (screen_xy - self._extent / 2) / zoom
        self._look((zoom, centre) if zoom > self._fitting_zoom else None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.current().canvas))
            if self.picture is None:
                painter.setPen(QColor(theme.current().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), flags, self.placeholder)
                return
            self.picture.draw(painter, self)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for overlay in self.overlays:
                painter.save()
                overlay(painter)
                painter.restore()
            if self._scale:
                draw_scale(painter, self._scale)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.25 ** (event.angleDelta().y() / 120), cursor_xy(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_xy, self._dragged = cursor_xy(event), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        screen_xy = cursor_xy(event)
        if self._pressed_xy is not None:
            moved = screen_xy - self._pressed_xy
            self._dragged |= bool(np.hypot(*moved) > CLICK_REACH)
            if self._dragged and self._close_up:
                self._look((self.zoom, self._centre_xy - moved / self.zoom))
                self._pressed_xy = screen_xy
        image_xy = self.to_image(screen_xy)
        self.hovered.emit(tuple(image_xy.tolist()) if self.holds(image_xy) else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        still = self._pressed_xy is not None and not self._dragged
        self._pressed_xy, image_xy = None, self.to_image(cursor_xy(event))
        if still and event.button() == Qt.MouseButton.LeftButton and self.holds(image_xy):
            self.clicked.emit(*image_xy.tolist())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    @property
    def _size(self) -> Array:
        return self.picture.size if self.picture else np.ones(2)

    @property
    def _extent(self) -> Array:
        return np.array([self.width(), self.height()])

    @property
    def _fitting_zoom(self) -> float:
        return float(np.min(self._extent / self._size))

    @property
    def _middle_xy(self) -> Array:
        return (self._size - 1) / 2

    @property
    def _centre_xy(self) -> Array:
        return self._close_up[1] if self._close_up else self._middle_xy

    def _look(self, close_up: tuple[float, Array] | None) -> None:
        if close_up:
            close_up = close_up[0], np.clip(close_up[1], 0, self._size - 1)
        for view in self._linked:
            view._close_up = close_up
            view.update()
