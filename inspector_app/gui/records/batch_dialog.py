"""Measuring a folder of pairs as the open pair was measured."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QLineEdit,
    QProgressBar,
    QTreeWidget,
    QTreeWidgetItem,
)

from inspector_app.core.progress import Progress
from inspector_app.core.refusal import Refusal
from inspector_app.gui import theme
from inspector_app.gui.context import Context
from inspector_app.gui.records.exporting import show_in_system
from inspector_app.gui.widgets import Banner, ask, button, column, label, plain_tip, row
from inspector_app.inspection.batch_summary import SUMMARY_NAME, BatchRow, tally_text

_JOB = "batch"
_SIGNS = {
    "pass": ("pass", "good"),
    "measured": ("tick", "good"),
    "undecided": ("undecided", "warning"),
}
_RECORD = Qt.ItemDataRole.UserRole


class BatchDialog(QDialog):
    """It is not modal, and the batch goes on while it is closed."""

    _row_done = Signal(object)
    _advanced = Signal(float, str)

    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        self.setWindowTitle("Measure a batch")
        self._context = context
        self._about, self._step = label(role="muted"), label(role="muted", wrap=False)
        self.photos = QLineEdit(placeholderText="The folder with the pairs")
        self.results = QLineEdit(placeholderText="Gets summary.csv and an inspection for each pair")
        form = QFormLayout()
        for title, field in (("Photos", self.photos), ("Results", self.results)):
            choose = button("Choose…", partial(self._choose, title, field))
            choose.setAutoDefault(False)
            form.addRow(title, row(field, choose))
            field.textChanged.connect(self._refresh)
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self.table.setHeaderLabels(["Pair", "Status", "Problem"])
        self.table.setColumnWidth(0, 200)
        self.table.itemActivated.connect(self._open_pair)
        self.banner = Banner(closable=False)
        self._bar = QProgressBar(textVisible=False, maximum=1000)
        self.start = button("Start", self._start, primary=True)
        self.stop = button("Stop", lambda: context.jobs.cancel(_JOB))
        buttons = row(
            self._bar, self._step, None, self.start, self.stop, button("Close", self.hide)
        )
        self.start.setDefault(True)
        self.setLayout(column(self._about, form, self.table, self.banner, buttons, margin=14))
        self.resize(820, 520)
        self._row_done.connect(self._add_row)
        self._advanced.connect(self._show_progress)
        context.jobs.changed.connect(self._refresh)
        context.model.changed.connect(self._refresh)
        context.closing.connect(self.hide)
        self._refresh()

    def _choose(self, title: str, field: QLineEdit) -> None:
        if folder := self._context.choose_folder(f"{title} of the batch"):
            field.setText(str(folder))
            if not self.results.text():
                self.results.setText(str(folder / "results"))

    def _refresh(self) -> None:
        running, shot = self._context.jobs.busy(_JOB), self._context.model.shot
        ready = shot and shot.entries and self.photos.text().strip() and self.results.text().strip()
        self.start.setEnabled(bool(ready) and not running)
        self.stop.setEnabled(running)
        for widget in (self._bar, self._step):
            widget.setVisible(running)
        if not running:
            self._about.setText(
                f"Every pair is measured with the rig, marks and limits of {shot.name}, so each "
                "part must lie in the same place."
                if shot and shot.entries
                else "Open a pair and mark what to measure. It is the template for the batch."
            )

    def _start(self) -> None:
        model = self._context.model
        photos, folder = (Path(f.text().strip()).expanduser() for f in (self.photos, self.results))
        template, pair, overwrite = model.inspection, model.shot_index + 1, False
        if (folder / SUMMARY_NAME).exists():
            question = f"{folder} holds a finished batch. Results that differ will be replaced."
            if not (overwrite := bool(ask(self, "Measure a batch", question, "Replace them"))):
                return

        def work(progress: Progress) -> list[BatchRow]:
            from inspector_app.inspection.batch import run_batch

            def report(fraction: float, step: str) -> None:
                progress(fraction, step)
                self._advanced.emit(fraction, step)

            return run_batch(
                template,
                photos,
                folder,
                pair=pair,
                operator=template.operator,
                overwrite=overwrite,
                progress=report,
                on_row=self._row_done.emit,
            )

        self.table.clear()
        self.banner.hide()
        self._context.jobs.start(
            _JOB,
            work,
            lambda rows: self._finished(rows, folder),
            title="Batch",
            failed=self._failed,
            cancelled=lambda: self.banner.show_message("Stopped. Start goes on from here."),
        )

    def _show_progress(self, fraction: float, step: str) -> None:
        self._bar.setValue(round(1000 * fraction))
        self._step.setText(step)
        if not fraction:  # Rows of a stopped run may have arrived late.
            self.table.clear()

    def _add_row(self, done: BatchRow) -> None:
        item = QTreeWidgetItem(self.table, [done.name, done.status.capitalize(), done.problem])
        icon, colour = _SIGNS.get(done.status, ("fail", "bad"))
        item.setIcon(1, theme.icon(icon, getattr(theme.current(), colour)))
        item.setToolTip(2, plain_tip(done.problem))
        item.setData(0, _RECORD, str(done.record or ""))

    def _finished(self, rows: list[BatchRow], folder: Path) -> None:
        self.table.clear()
        for done in rows:
            self._add_row(done)
        self.banner.show_message(
            f"{tally_text(rows)}. Double-click a pair to open it.",
            "good" if all(done.passed for done in rows) else "warning",
            {"Open the summary": lambda: show_in_system(folder / SUMMARY_NAME)},
        )
        self.show()

    def _failed(self, refusal: Refusal) -> None:
        self.banner.show_refusal(refusal)
        self.show()

    def _open_pair(self, item: QTreeWidgetItem) -> None:
        if record := item.data(0, _RECORD):
            self._context.open_files([record])
