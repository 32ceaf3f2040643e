"""A quantity's uncertainty budget as bars, with the remedy for the largest."""

from PySide6.QtWidgets import QGridLayout, QProgressBar, QWidget

from inspector_app.core.quantity import COVERAGE_FACTOR, Quantity
from inspector_app.gui.widgets import column, label, plain_tip


class Budget(QWidget):
    def __init__(self, name: str, quantity: Quantity) -> None:
        super().__init__()
        parts = sorted(quantity.budget, key=lambda part: -part.standard)
        grid = QGridLayout(verticalSpacing=2, horizontalSpacing=8)
        grid.setColumnStretch(0, 3)
        grid.setColumnStretch(1, 2)
        for line, part in enumerate(parts):
            bar = QProgressBar(textVisible=False, maximum=1000)
            bar.setMinimumWidth(50)
            bar.setValue(round(1000 * part.standard / (parts[0].standard or 1)))
            bar.setProperty("role", "minor" if line else "")
            title = label(part.label[:1].upper() + part.label[1:], "small")
            title.setToolTip(plain_tip(part.remedy))
            amount = _two_digits(COVERAGE_FACTOR * part.standard)
            cells = title, bar, label(f"± {amount} {quantity.unit_text}", "small", wrap=False)
            for place, cell in enumerate(cells):
                grid.addWidget(cell, line, place)
        heading = label(f"Uncertainty of {name}", "heading")
        heading.setToolTip(plain_tip("Each source at 95 %. They add in quadrature."))
        self.remedy = label(f"To shrink it: {parts[0].remedy}" if parts[0].remedy else "")
        self.setLayout(column(heading, grid, self.remedy, spacing=4))


def _two_digits(number: float) -> str:
    return f"{number:.0f}" if number >= 10 else f"{number:.2g}" if number >= 1e-4 else "0"
