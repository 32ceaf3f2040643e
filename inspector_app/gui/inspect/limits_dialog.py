"""Editing the limits that verdicts are judged by."""

from dataclasses import replace

from PySide6.QtWidgets import QComboBox, QDialog, QLineEdit, QWidget

from inspector_app.core.refusal import Refusal
from inspector_app.gui.amounts import parse_amount
from inspector_app.gui.model import Model
from inspector_app.gui.widgets import Banner, button, column, icon_button, label, row
from inspector_app.measure.annotation import TOOLS, Limit
from inspector_app.measure.verdict import DECISION_RULE

_QUANTITIES = tuple(dict.fromkeys(name for tool in TOOLS.values() for name in tool.quantities))
_UNITS = {"area": "mm²", "volume": "mm³", "angle": "°"}


class LimitRow(QWidget):
    def __init__(self, limit: Limit | None, own: bool, entry_name: str | None) -> None:
        super().__init__()
        self.quantity, self.side, self.scope = QComboBox(), QComboBox(), QComboBox()
        self.quantity.addItems(_QUANTITIES)
        self.quantity.setCurrentText(limit.quantity if limit else "depth")
        self.side.addItems(["at most", "at least"])
        self.side.setCurrentIndex(bool(limit and limit.lower))
        self.amount = QLineEdit(f"{limit.value:.9f}".rstrip("0").rstrip(".") if limit else "")
        self.amount.setFixedWidth(80)
        self.amount.setAccessibleName("Limit")
        self.scope.addItems(["every measurement"] + [f"{entry_name} only"] * bool(entry_name))
        self.scope.setCurrentIndex(own)
        self._unit = label(wrap=False)
        self._unit.setFixedWidth(34)
        self._show_unit()
        self.quantity.currentIndexChanged.connect(self._show_unit)
        remove = icon_button("delete", "Remove this limit", self.hide)
        parts = self.quantity, self.side, self.amount, self._unit, label("for"), self.scope
        self.setLayout(row(*parts, None, remove))

    def limit(self) -> Limit:
        amount = parse_amount(self.amount.text())
        return Limit(self.quantity.currentText(), amount, bool(self.side.currentIndex()))

    def _show_unit(self) -> None:
        self._unit.setText(_UNITS.get(self.quantity.currentText(), "mm"))


class LimitsDialog(QDialog):
    def __init__(self, model: Model, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Limits")
        self._model = model
        self.rows: list[LimitRow] = []
        self._list, self.problem = column(), Banner(closable=False)
        add = button("Add a limit", self.add_row, "add")
        apply = button("Apply", self.accept, primary=True)
        apply.setDefault(True)
        buttons = row(add, None, button("Cancel", self.reject), apply)
        rule = label(DECISION_RULE, "muted")
        layout = column(self._list, self.problem, rule, buttons, margin=16, spacing=12)
        layout.setSizeConstraint(layout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        for limit in model.inspection.limits:
            self.add_row(limit)
        for limit in model.entry.limits if model.entry else ():
            self.add_row(limit, own=True)
        if not self.rows:
            self.add_row()

    def add_row(self, limit: Limit | None = None, own: bool = False) -> None:
        entry = self._model.entry
        self.rows.append(LimitRow(limit, own, entry.name if entry else None))
        self._list.addWidget(self.rows[-1])
        self.rows[-1].show()
        self.rows[-1].amount.setFocus()

    def accept(self) -> None:
        model = self._model
        rows = [line for line in self.rows if not line.isHidden() and line.amount.text().strip()]
        try:
            common = tuple(line.limit() for line in rows if not line.scope.currentIndex())
            own = tuple(line.limit() for line in rows if line.scope.currentIndex())
            self._require_measured(own)
        except Refusal as refusal:
            self.problem.show_refusal(refusal)
            return
        if (common, own) != (model.inspection.limits, model.entry.limits if model.entry else ()):
            model.undo_stack.beginMacro("Set limits")
            model.edit("", replace(model.inspection, limits=common))
            model.edit_entry("", limits=own)
            model.undo_stack.endMacro()
        super().accept()

    def _require_measured(self, limits: tuple[Limit, ...]) -> None:
        """A limit on a quantity that the tool never gives would silently judge nothing."""
        entry = self._model.entry
        given = TOOLS[entry.annotation.tool].quantities if entry else ()
        for limit in limits:
            if entry and limit.quantity not in given:
                cause = f"{entry.name} has no {limit.quantity}."
                raise Refusal(cause, f"Choose one of: {', '.join(given)}.")
