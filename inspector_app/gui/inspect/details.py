"""The selected measurement: its numbers, verdicts, remarks and budget."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QButtonGroup, QComboBox, QLayout, QPushButton, QSizePolicy, QWidget

from inspector_app.gui.inspect import wording
from inspector_app.gui.inspect.budget import Budget
from inspector_app.gui.inspect.marking import OUTLINE, Marking
from inspector_app.gui.model import Model
from inspector_app.gui.widgets import Glyph, button, clear, column, label, link, row, rule
from inspector_app.inspection.results import finding_text, remarks
from inspector_app.measure.annotation import REFERENCE_SHAPES, TOOLS
from inspector_app.measure.measurement import Measurement
from inspector_app.measure.verdict import DECISION_RULE, Verdict


class _Choice(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the panel must not change a measurement


class Details(QWidget):
    def __init__(self, model: Model, marking: Marking, review: Callable[[], None]) -> None:
        super().__init__()
        self._model, self._marking, self._review = model, marking, review
        self._shown: object = None
        self._explained: str | None = None  # the quantity whose budget the user asked for
        self._numbers, self._budget = column(spacing=6), column()
        self.reference = _Choice()
        self.reference.addItems([f"{shape.capitalize()} reference" for shape in REFERENCE_SHAPES])
        self.reference.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.reference.setAccessibleName("Reference surface")
        self.reference.setToolTip("The shape that is fitted to the sound metal, tinted green.")
        self.reference.activated.connect(self._choose_reference)
        self.correct = button("Correct outline", self._toggle_outline)
        self.correct.setCheckable(True)
        self.restore = link("Use the outline that was found", self._restore_outline)
        self._box_controls = QWidget()
        controls = row(self.reference, self.correct, spacing=6)
        controls.setStretch(0, 1)
        self._box_controls.setLayout(column(rule(), controls, self.restore))
        self.setLayout(column(self._numbers, self._box_controls, self._budget, None, margin=10))
        model.changed.connect(self._refresh)
        marking.changed.connect(lambda: self.correct.setChecked(marking.tool == OUTLINE))
        self._refresh()

    def _refresh(self) -> None:
        entry, inspection = self._model.entry, self._model.inspection
        shown = entry, inspection.limits, bool(self._model.entries)
        if shown == self._shown:
            return
        self._shown = shown
        clear(self._numbers)
        clear(self._budget)
        self._box_controls.setVisible(bool(entry and entry.annotation.tool == "box"))
        if entry is None:
            first = "Drag a box round a defect on the photo. Its size appears here."
            text = "Select a measurement to see its numbers." if self._model.entries else first
            self._numbers.addWidget(label(text, "muted"))
            return
        self.reference.setCurrentIndex(REFERENCE_SHAPES.index(entry.annotation.reference))
        self.restore.setVisible(bool(entry.annotation.outline))
        if entry.measurement is None:
            self._numbers.addWidget(label("Measuring…", "muted"))
            return
        verdicts = inspection.verdicts(entry)
        self._show_numbers(entry.measurement, verdicts)
        self._show_verdicts(verdicts)
        self._show_remarks(entry.measurement)

    def _show_numbers(self, result: Measurement, verdicts: tuple[Verdict, ...]) -> None:
        if finding := finding_text(result):
            self._numbers.addWidget(label(finding.capitalize(), "value"))
        lines = column(spacing=0)
        self._numbers.addLayout(lines)
        group = QButtonGroup(lines)
        order = {name: place for place, name in enumerate(TOOLS[result.tool].quantities)}
        wanted = self._explained in result.quantities
        explained = self._explained if wanted else wording.main_quantity(result, verdicts)
        for name in sorted(result.quantities, key=lambda name: order.get(name, len(order))):
            quantity = result.quantities[name]
            line = QPushButton(checkable=True, checked=name == explained)  # type: ignore[call-overload]
            line.setProperty("role", "line")
            line.setAccessibleName(f"{name} {quantity}")
            line.setToolTip("Show where its uncertainty comes from")
            line.setLayout(_line(wording.quantity_title(name), str(quantity)))
            line.clicked.connect(partial(self._explain, name))
            group.addButton(line)
            lines.addWidget(line)
        if result.normal:
            direction = ", ".join(f"{part:z.2f}" for part in result.normal.direction)
            lines.addLayout(_line("Normal", f"{direction} ± {result.normal.u95_deg:.2g}°"))
        self._show_budget(explained)

    def _explain(self, name: str, checked: bool = True) -> None:
        self._explained = name
        self._show_budget(name)

    def _show_budget(self, name: str | None) -> None:
        clear(self._budget)
        entry = self._model.entry
        if name and entry and entry.result.quantities[name].budget:
            self._budget.addWidget(rule())
            self._budget.addWidget(Budget(name, entry.result.quantities[name]))

    def _show_verdicts(self, verdicts: tuple[Verdict, ...]) -> None:
        for verdict in verdicts:
            role = wording.OUTCOME_ROLES[verdict.outcome]
            text = f"{verdict.outcome.capitalize()} on {verdict.limit.quantity}. {verdict.reason}"
            self._add_marked(verdict.outcome, role, label(text, role))
        if verdicts:
            self._numbers.addWidget(label(DECISION_RULE, "small"))

    def _show_remarks(self, result: Measurement) -> None:
        for remark in remarks(result):
            icon, role = ("warning", "bad") if result.refused else ("info", "muted")
            self._add_marked(icon, role, label(remark, "" if result.refused else role))
        if result.diagnosed:
            self._add_marked("review", "accent", link("Review these pixels", self._review))

    def _add_marked(self, icon: str, role: str, *parts: QWidget) -> None:
        line = row(column(Glyph(icon, role, 16), None), column(*parts, spacing=2), spacing=6)
        line.setStretch(1, 1)
        self._numbers.addLayout(line)

    def _choose_reference(self, index: int) -> None:
        entry = self._model.entry
        if entry and entry.annotation.reference != REFERENCE_SHAPES[index]:
            changed = replace(entry.annotation, reference=REFERENCE_SHAPES[index])
            self._model.edit_entry("Choose reference", annotation=changed)

    def _toggle_outline(self) -> None:
        self._marking.choose(OUTLINE if self.correct.isChecked() else "box")

    def _restore_outline(self) -> None:
        if entry := self._model.entry:
            found = replace(entry.annotation, outline=())
            self._model.edit_entry("Restore outline", annotation=found)


def _line(title: str, value: str) -> QLayout:
    line = row(label(title, "muted", wrap=False), None, label(value, "heading", wrap=False))
    line.setContentsMargins(6, 2, 6, 2)
    return line
