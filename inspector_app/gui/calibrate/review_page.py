"""Step 3: solve, then judge the result; a view can be left out and the rest solved again."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QStackedWidget, QTreeWidget, QTreeWidgetItem, QWidget

from inspector_app.core.refusal import Refusal
from inspector_app.gui.calibrate.parts import page_layout
from inspector_app.gui.calibrate.review_views import ReviewViews
from inspector_app.gui.calibrate.wizard import Wizard
from inspector_app.gui.widgets import Banner, EmptyState, button, column, holder, label, plain_tip

_TICKS = Qt.CheckState


class ReviewPage(QWidget):
    def __init__(
        self, wizard: Wizard, go_back: Callable[[], object], go_on: Callable[[], object]
    ) -> None:
        super().__init__()
        self._wizard, self._go_on = wizard, go_on
        self.verdict, self.details = Banner(closable=False), label(role="muted")
        self.views = ReviewViews(wizard.context)
        self._ways = (
            button("Collect more views", go_back),
            button("Solve again", wizard.solve_again),
        )
        self.empty = EmptyState("calibrate", "", "", *self._ways)
        self._main = QStackedWidget()
        self._main.addWidget(self.empty)
        self._main.addWidget(holder(column(self.verdict, self.views)))
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setHeaderLabels(["View", "Error, px", "Remark"])
        self.table.setMinimumHeight(200)
        self.table.setColumnWidth(0, 125)
        self.table.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.table.itemChanged.connect(self._tick)
        self.table.currentItemChanged.connect(lambda: self._show_current())
        self._use = button("Use this rig, and verify it", self._accept, primary=True)
        hint = label("Untick a view to solve again without it.", "muted")
        side = [label("Views", "title"), hint, self.table, self.details]
        self.setLayout(page_layout(self._main, side, [self._use]))
        wizard.changed.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        wizard, calibration = self._wizard, self._wizard.calibration
        if not self.isVisible():
            return
        self._main.setCurrentIndex(calibration is not None)
        self._use.setEnabled(calibration is not None)
        self._fill_table()
        refused = isinstance(wizard.outcome, Refusal)
        self.empty.title.setText("No calibration" if refused else "Solving…")
        self.empty.text.setText(str(wizard.outcome) if refused else "This takes a few seconds.")
        for way in self._ways:
            way.setVisible(refused)
        lines = wizard.collection.notes
        if calibration:
            self.verdict.show_message(
                " ".join([calibration.verdict, *calibration.advice[:1]]), "good"
            )
            lines = (calibration.details, *calibration.advice[1:], *lines)
        self.details.setText("\n\n".join(lines))
        self._show_current()

    def _fill_table(self) -> None:
        wizard, table = self._wizard, self.table
        with QSignalBlocker(table):
            # Rows are reused, since this runs while one of them is being ticked.
            if table.topLevelItemCount() != len(wizard.views):
                table.clear()
                table.addTopLevelItems([QTreeWidgetItem() for _ in wizard.views])
            for number, view in enumerate(wizard.views):
                item, result = table.topLevelItem(number), None
                assert item
                if wizard.calibration:
                    result = wizard.calibration.results[number]
                error = f"{result.error_px:.3f}" if result and not result.set_aside else ""
                for place, text in enumerate((view.name, error, result.remark if result else "")):
                    item.setText(place, text)
                    item.setToolTip(place, plain_tip(text))
                item.setCheckState(
                    0, _TICKS.Unchecked if number in wizard.left_out else _TICKS.Checked
                )
            if table.currentItem() is None and (first := table.topLevelItem(0)):
                table.setCurrentItem(first)

    def _tick(self, item: QTreeWidgetItem) -> None:
        number = self.table.indexOfTopLevelItem(item)
        self._wizard.leave_out(number, item.checkState(0) == _TICKS.Unchecked)

    def _show_current(self) -> None:
        if self._wizard.calibration:
            self.views.show_result(self._wizard.calibration, self.table.currentIndex().row())

    def _accept(self) -> None:
        self._wizard.use_rig()
        self._go_on()
