"""What goes on record beside the numbers: part, operator, notes, and this pair's rig."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from inspector_app.calibration.summary import describe_rig
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig
from inspector_app.gui.amounts import parse_amount
from inspector_app.gui.model import Model
from inspector_app.gui.widgets import clear, column, holder, label, row, rule

_LARGEST_RIG_UNCERTAINTY = 20


class PartForm(QWidget):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model = model
        self._rig: Rig | None = None
        self.part, self.operator = QLineEdit(maxLength=200), QLineEdit(maxLength=200)
        self.notes = QPlainTextEdit(tabChangesFocus=True)
        self.notes.setFixedHeight(96)
        form = QFormLayout()
        for name in ("part", "operator", "notes"):
            form.addRow(name.capitalize(), getattr(self, name))
        self.part.textEdited.connect(partial(self._edit, "part"))
        self.operator.textEdited.connect(partial(self._edit, "operator"))
        self.notes.textChanged.connect(lambda: self._edit("notes", self.notes.toPlainText()))
        self.rig_uncertainty = QLineEdit()
        self.rig_uncertainty.setFixedWidth(60)
        self.rig_uncertainty.editingFinished.connect(self._edit_rig_uncertainty)
        assumed = label("This rig states no uncertainty. Assume a standard one of", "muted")
        self._assumption = holder(row(assumed, self.rig_uncertainty, label("%", wrap=False)))
        self._rig_lines = column(spacing=4)
        rig = label("Rig of this pair", "heading"), self._rig_lines, self._assumption
        self.setLayout(column(form, rule(), *rig, None, margin=12))
        model.changed.connect(self._refresh)

    def _edit(self, name: str, text: str) -> None:
        changed = replace(self._model.inspection, **{name: text})  # type: ignore[arg-type]
        self._model.edit(f"Edit {name}", changed, merge=name)

    def _edit_rig_uncertainty(self) -> None:
        shot, text = self._model.shot, self.rig_uncertainty.text()
        if shot is None or text == f"{shot.rig_uncertainty:g}":
            return
        self.rig_uncertainty.setText(f"{shot.rig_uncertainty:g}")
        if (percent := parse_amount(text)) > _LARGEST_RIG_UNCERTAINTY:
            raise Refusal(f"A rig that is {percent:g} % uncertain cannot measure.", "Calibrate it.")
        self._model.edit_shot("Set rig uncertainty", rig_uncertainty=percent)

    def _refresh(self) -> None:
        inspection, shot = self._model.inspection, self._model.shot
        for field, text in ((self.part, inspection.part), (self.operator, inspection.operator)):
            if field.text() != text:
                field.setText(text)
        if self.notes.toPlainText() != inspection.notes:
            with QSignalBlocker(self.notes):
                self.notes.setPlainText(inspection.notes)
        if shot and not self.rig_uncertainty.isModified():
            self.rig_uncertainty.setText(f"{shot.rig_uncertainty:g}")
        if shot and shot.rig is not self._rig:
            self._rig = shot.rig
            self._assumption.setVisible(shot.rig.covariance is None)
            clear(self._rig_lines)
            for title, text in describe_rig(shot.rig):
                self._rig_lines.addLayout(column(label(title, "small"), label(text), spacing=0))
