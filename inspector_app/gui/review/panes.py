"""The two linked pictures and the cloud, each under a head with its choices."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QComboBox, QFrame, QWidget

from inspector_app.core.files import write_bytes
from inspector_app.gui.context import Context
from inspector_app.gui.review.pictures import Shown
from inspector_app.gui.views.drawing import draw_dots, draw_line, draw_tag
from inspector_app.gui.views.image_view import ImageView, Picture
from inspector_app.gui.widgets import column, icon_button, row

_GRIP_PX = 10


class WipeView(ImageView):
    """Shows another picture left of a line that can be dragged, or moved with the arrow keys."""

    def __init__(self) -> None:
        super().__init__()
        self.split = 0.5  # of the view's width
        self._before: Picture | None = None
        self._wiping = False
        self.overlays.append(self._draw_before)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_picture(self, shown: Shown | None) -> None:
        self._before = None if shown is None or shown.before is None else Picture(shown.before)
        self.set_image(shown.pixels if shown else None)
        self.set_scale(shown.scale if shown else None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._wiping = self._on_line(event)
        if not self._wiping:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._wiping:
            self._move_line(event.position().x() / self.width())
        gripped = self._wiping or self._on_line(event)
        self.setCursor(Qt.CursorShape.SplitHCursor if gripped else Qt.CursorShape.ArrowCursor)
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._wiping = False
        super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._move_line(self.split + (0.05 if event.key() == Qt.Key.Key_Right else -0.05))
        else:
            super().keyPressEvent(event)

    def _move_line(self, split: float) -> None:
        self.split = min(max(split, 0.01), 0.99)
        self.update()

    def _on_line(self, event: QMouseEvent) -> bool:
        apart = abs(event.position().x() - self.split * self.width())
        return self._before is not None and apart < _GRIP_PX

    def _draw_before(self, painter: QPainter) -> None:
        if self._before is None:
            return
        x, height = round(self.split * self.width()), self.height()
        painter.setClipRect(QRectF(0, 0, x, height))
        self._before.draw(painter, self)
        painter.setClipping(False)
        draw_line(painter, np.array([[x, 0], [x, height]]), "white", width=2)
        draw_dots(painter, np.array([[x, height - 70]]), "white", 7)
        for text, side in (("Before", -1), ("After", 1)):
            if 60 * side + x in range(self.width()):
                draw_tag(painter, text, np.array([x + 34 * side, 36]))


def choice(name: str, items: tuple[str, ...]) -> QComboBox:
    box = QComboBox()
    box.addItems(items)
    box.setAccessibleName(name)
    box.setToolTip(name)
    return box


def pane(
    context: Context,
    head: list[QWidget],
    body: QWidget,
    fit: Callable[[], object],
    name: Callable[[], str],
) -> QFrame:
    """Frame a view, with buttons that show all of it and that save it as a picture."""

    def save() -> None:
        file_name = f"{name().lower().replace(' ', '-')}.png"
        if path := context.choose_target("Save picture", file_name, "PNG picture (*.png)"):
            buffer = QBuffer()
            body.grab().save(buffer, "PNG")
            write_bytes(path, bytes(buffer.data().data()))
            context.notify(f"Saved {path.name}")

    tools = icon_button("fit", "Show everything", fit), icon_button("picture", "Save picture", save)
    top = row(*head, None, *tools, spacing=4)
    top.setContentsMargins(10, 4, 4, 4)
    frame = QFrame()
    frame.setProperty("role", "pane")
    frame.setLayout(column(top, body, spacing=0))
    return frame
