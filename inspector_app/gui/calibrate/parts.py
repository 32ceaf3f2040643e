"""What the wizard's pages share."""

from collections.abc import Sequence

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QWidget

from inspector_app.gui.widgets import Part, column, holder, row, scrolling

SIDE_WIDTH = 380


def page_layout(main: QWidget, side: Sequence[Part], foot: Sequence[Part]) -> QHBoxLayout:
    """Put a picture on the left, and on the right a column with its buttons at the foot."""
    upper = scrolling(holder(column(*side, margin=16, spacing=10)))
    lower = column(*foot, margin=16)
    lower.setContentsMargins(16, 4, 16, 14)
    panel = holder(column(upper, lower, spacing=0), "side")
    panel.setFixedWidth(SIDE_WIDTH)
    return row(holder(column(main, margin=10)), panel, spacing=0)


def length_field(text: str = "", placeholder: str = "") -> QLineEdit:
    """Return a field for millimetres, which `parse_amount` reads with a point or a comma."""
    return QLineEdit(text, placeholderText=placeholder, maxLength=14)
