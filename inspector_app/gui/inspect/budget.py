"""A quantity's uncertainty budget as bars, with the remedy for the largest."""

import math

from PySide6.QtWidgets import QGridLayout, QProgressBar, QWidget

from inspector_app.core.quantity import COVERAGE_FACTOR, Quantity
from inspector_app.gui.widgets import column, label, plain_tip

_LONG = 28  # letters; a longer label is wrapped


class Budget(QWidget):
    def __init__(self, name: str, quantity: Quantity) -> None:
        super().__init__()
        parts = sorted(quantity.budget, key=lambda part: -part.standard)
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        grid.setHorizontalSpacing(8)
        grid.setColumnStretch(1, 1)
        decimals = min(max(2 - math.ceil(math.log10(quantity.u95 or 1)), 0), 6)
        for line, part in enumerate(parts):
            bar = QProgressBar(textVisible=False, maximum=1000)
            bar.setMinimumWidth(40)
            bar.setValue(round(1000 * part.standard / (parts[0].standard or 1)))
            bar.setProperty("role", "minor" if line else "")
            title = label(part.label[:1].upper() + part.label[1:], "small", len(part.label) > _LONG)
            title.setToolTip(plain_tip(part.remedy))
            amount = f"{COVERAGE_FACTOR * part.standard:.{decimals}f}"
            text = f"± {amount}" if float(amount) else f"< {10**-decimals:.{decimals}f}"
            cells = title, bar, label(text, "small", wrap=False)
            for place, cell in enumerate(cells):
                grid.addWidget(cell, line, place)
        heading = label(f"Uncertainty of {name}, {quantity.unit_text}", "heading")
        heading.setToolTip(plain_tip("Each source at 95 %. They add in quadrature."))
        self.remedy = label(f"To shrink it: {parts[0].remedy}" if parts[0].remedy else "")
        self.setLayout(column(heading, grid, self.remedy, spacing=4))
