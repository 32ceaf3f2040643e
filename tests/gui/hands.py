"""An operator's mouse and keyboard on the real window."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

LEFT, RIGHT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.NoButton
PLAIN = Qt.KeyboardModifier.NoModifier


def mouse(widget, kind, screen_xy, button=LEFT):
    """Send Press, Move, Release or DblClick. Positions keep their fractions, as at high DPI."""
    at = QPointF(*map(float, screen_xy))
    name = "MouseMove" if kind == "Move" else f"MouseButton{kind}"
    cause, held = NONE if kind == "Move" else button, NONE if kind == "Release" else button
    event = QMouseEvent(QMouseEvent.Type[name], at, widget.mapToGlobal(at), cause, held, PLAIN)
    QApplication.sendEvent(widget, event)


def drag_on(widget, *screen_xy, button=LEFT):
    """Press at the first position, pass through the others and let go. One position clicks."""
    mouse(widget, "Press", screen_xy[0], button)
    for at in screen_xy[1:]:
        mouse(widget, "Move", at, button)
    mouse(widget, "Release", screen_xy[-1], button)


def wheel(widget, screen_xy, notches):
    at, turn = QPointF(*map(float, screen_xy)), QPoint(0, 120 * notches)
    phase = Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(widget, QWheelEvent(at, at, QPoint(), turn, NONE, PLAIN, phase, False))


def words(widget):
    """Return all the text that shows in a widget's labels."""
    return "\n".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


class Hands:
    def __init__(self, window):
        self.window, self.model = window, window.context.model
        self.inspect = window.workspaces["Inspect"]
        self.photo = self.inspect.photo

    def drag(self, *photo_xy, button=LEFT):
        self.photo.setFocus()
        drag_on(self.photo, *self.photo.to_screen(photo_xy), button=button)

    def click(self, *photo_xy):
        for xy in photo_xy:
            self.drag(xy)

    def box(self, x, y, width, height):
        self.drag((x, y), (x + width / 2, y + height / 3), (x + width, y + height))

    def key(self, name, modifiers=PLAIN):
        QTest.keyClick(self.window.focusWidget() or self.window, Qt.Key[f"Key_{name}"], modifiers)

    def press(self, text, within=None):
        QApplication.processEvents()
        buttons = (within or self.window).findChildren(QAbstractButton)
        (found,) = [b for b in buttons if b.isVisible() and b.text().strip() == text]
        QTest.mouseClick(found, LEFT)

    def action(self, text):
        """Return the first menu entry that starts with `text`."""
        entries = (a for menu in self.window.menuBar().actions() for a in menu.menu().actions())
        return next(a for a in entries if a.text().replace("&", "").startswith(text))

    def choose(self, text):
        assert self.action(text).isEnabled(), text
        self.action(text).trigger()

    def drop(self, *paths):
        files, at, copy = QMimeData(), QPointF(300, 300), Qt.DropAction.CopyAction
        files.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        QApplication.sendEvent(self.window, QDragEnterEvent(at, copy, files, LEFT, PLAIN))
        QApplication.sendEvent(self.window, QDropEvent(at, copy, files, LEFT, PLAIN))
        QApplication.processEvents()
