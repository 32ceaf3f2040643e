"""Small widgets and layouts that every workspace uses. Text in them is never read as markup."""

import html
from collections.abc import Callable, Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from inspector_app.core.refusal import Refusal
from inspector_app.gui import theme

Slot = Callable[[], object]
Part = QWidget | QLayout | None  # None is a stretch


def label(text: str = "", role: str = "", wrap: bool = True) -> QLabel:
    """Return a plain-text label. Roles: title, heading, value, muted, good, warning, bad."""
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    result.setProperty("role", role)
    return result


def set_role(widget: QWidget, role: str) -> None:
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def plain_tip(text: str) -> str:
    """Return a tooltip that shows `text` as it is, wrapped."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def button(
    text: str, slot: Slot | None = None, icon: str = "", primary: bool = False
) -> QPushButton:
    result = QPushButton(text.replace("&", "&&"))
    result.setProperty("primary", primary)
    if icon:
        theme.set_icon(result, icon)
    if slot:
        result.clicked.connect(lambda: slot())
    return result


def link(text: str, slot: Slot) -> QPushButton:
    result = button(text, slot)
    result.setProperty("role", "link")
    result.setCursor(Qt.CursorShape.PointingHandCursor)
    return result


def icon_button(icon: str, tip: str, slot: Slot | None = None) -> QToolButton:
    result = QToolButton()
    result.setIconSize(QSize(18, 18))
    result.setToolTip(plain_tip(tip))
    result.setAccessibleName(tip)
    theme.set_icon(result, icon)
    if slot:
        result.clicked.connect(lambda: slot())
    return result


def row(*parts: Part, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def _filled[Box: QBoxLayout](
    layout: Box, parts: tuple[Part, ...], margin: int, spacing: int
) -> Box:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def clear(layout: QLayout) -> None:
    """Delete all that a layout holds."""
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()
        elif (inner := item.layout()) is not None:
            clear(inner)
            inner.deleteLater()


def holder(layout: QLayout, role: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def rule() -> QFrame:
    """Return a thin line across."""
    return holder(row(), "rule")


def card(*parts: Part, margin: int = 12, spacing: int = 8) -> QFrame:
    """Return a bordered panel with its parts in a column."""
    return holder(column(*parts, margin=margin, spacing=spacing), "card")


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(content)
    content.setAutoFillBackground(False)
    area.viewport().setAutoFillBackground(False)
    return area


def ask(parent: QWidget, title: str, text: str, *choices: str) -> str | None:
    """Return the choice made, or None for Cancel. The first choice is the default."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = [button(choice, primary=choice == choices[0]) for choice in choices]
    for option in buttons:
        box.addButton(option, QMessageBox.ButtonRole.AcceptRole)
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(buttons[0])
    box.exec()
    box.deleteLater()
    return dict(zip(buttons, choices, strict=True)).get(box.clickedButton())  # type: ignore[call-overload]


class Glyph(QWidget):
    """An icon in one of the theme's colours, given by its name."""

    def __init__(self, name: str, colour: str = "muted", side: int = 18) -> None:
        super().__init__()
        self.setFixedSize(side, side)
        self.show_icon(name, colour)

    def show_icon(self, name: str, colour: str) -> None:
        self._name, self._colour = name, colour
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        drawn = theme.icon(self._name, getattr(theme.current(), self._colour))
        with QPainter(self) as painter:
            drawn.paint(painter, self.rect())


class Banner(QFrame):
    """A message with the buttons that act on it. It is hidden while it has nothing to say."""

    def __init__(self, closable: bool = True) -> None:
        super().__init__()
        self._glyph, self._message, self._buttons = Glyph("info"), label(), row()
        self._message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._message.setMinimumWidth(200)  # or one long file name would widen the window
        layout = row(self._glyph, self._message, self._buttons, spacing=10)
        layout.setContentsMargins(10, 6, 8, 6)
        layout.setStretch(1, 1)
        if closable:
            layout.addWidget(icon_button("close", "Dismiss", self.hide))
        self.setLayout(layout)
        self.hide()

    def text(self) -> str:
        return "" if self.isHidden() else self._message.text()

    def show_message(
        self, text: str, level: str = "info", actions: Mapping[str, Slot] | None = None
    ) -> None:
        """Show `text` at the level info, good, warning or bad."""
        name = {"info": "info", "good": "pass"}.get(level, "warning")
        self._glyph.show_icon(name, "accent" if level == "info" else level)
        self._message.setText(text)
        set_role(self, f"banner-{level}")
        clear(self._buttons)
        for title, slot in (actions or {}).items():
            self._buttons.addWidget(button(title, slot))
        self.show()

    def show_refusal(self, refusal: Refusal, actions: Mapping[str, Slot] | None = None) -> None:
        self.show_message(str(refusal), "bad", actions)


class EmptyState(QWidget):
    """Fills a place that has nothing to show yet, and says what to do next."""

    def __init__(self, icon: str, title: str, text: str, *buttons: QWidget) -> None:
        super().__init__()
        self.title, self.text = label(title, "title"), label(text, "muted")
        for words in (self.title, self.text):
            words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        glyph = row(None, Glyph(icon, "disabled", 48), None)
        middle = holder(column(glyph, self.title, self.text, row(None, *buttons, None), spacing=12))
        middle.setMaximumWidth(560)
        across = row(None, middle, None)
        across.setStretch(1, 20)
        self.setLayout(column(None, across, None, margin=16))
