"""The column at the right: the measurements, the part's record, and what to do with them."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QTabWidget

from inspector_app.gui.context import Context
from inspector_app.gui.inspect import wording
from inspector_app.gui.inspect.details import Details
from inspector_app.gui.inspect.entry_list import EntryList
from inspector_app.gui.inspect.limits_dialog import LimitsDialog
from inspector_app.gui.inspect.marking import Marking
from inspector_app.gui.inspect.part_form import PartForm
from inspector_app.gui.widgets import (
    Glyph,
    button,
    column,
    holder,
    label,
    plain_tip,
    row,
    rule,
    scrolling,
    set_role,
)
from inspector_app.measure.verdict import DECISION_RULE


class SidePanel(QFrame):
    def __init__(self, context: Context, marking: Marking, review: Callable[[], None]) -> None:
        super().__init__()
        self._model = model = context.model
        self.entries, self.details = EntryList(model), Details(model, marking, review)
        self.form = PartForm(model)
        self.tabs = QTabWidget()
        listing = column(self.entries, rule(), scrolling(self.details), spacing=0)
        self.tabs.addTab(holder(listing), "Measurements")
        self.tabs.addTab(scrolling(self.form), "Part and rig")
        self._glyph, self.outcome = Glyph("pass"), label(role="heading", wrap=False)
        self._verdict = holder(row(self._glyph, self.outcome, None, margin=6))
        self._verdict.setToolTip(plain_tip(DECISION_RULE))
        commands = context.commands
        buttons = row(
            button("Limits…", self.edit_limits, "limit"),
            button("Save", lambda: commands["save"].trigger(), "save"),
            button("Report…", lambda: commands["report"].trigger(), "report", primary=True),
            margin=8,
            spacing=6,
        )
        self.setProperty("role", "pane")
        self.setMinimumWidth(346)
        self.setLayout(column(self.tabs, self._verdict, rule(), buttons, spacing=0))
        marking.added.connect(lambda: self.tabs.setCurrentIndex(0))
        model.changed.connect(self._show_outcome)

    def edit_limits(self) -> None:
        dialog = LimitsDialog(self._model, self)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _show_outcome(self) -> None:
        outcome = self._model.inspection.outcome
        self._verdict.setVisible(bool(outcome))
        if outcome and self._model.settled:
            role = wording.OUTCOME_ROLES[outcome]
            self._show(outcome, role, f"banner-{role}", f"This part: {outcome}")
        elif outcome:
            self._show("info", "muted", "banner-info", "This part: measuring…")

    def _show(self, icon: str, colour: str, role: str, text: str) -> None:
        self._glyph.show_icon(icon, colour)
        self.outcome.setText(text)
        set_role(self._verdict, role)
