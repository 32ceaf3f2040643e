"""The report, the Export menu and the clipboard."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QLocale, QObject, QUrl
from PySide6.QtGui import QAction, QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QMenu

from inspector_app.core.files import file_name_for
from inspector_app.core.progress import Progress
from inspector_app.core.refusal import Refusal
from inspector_app.gui.context import Context
from inspector_app.gui.records.saving import suggested_stem
from inspector_app.inspection.export_kinds import EXPORT_KINDS, export_kind

# The kind and the suffix of each entry.
_OF_THE_VIEW = (
    ("table", ".csv"),
    ("table", ".json"),
    ("cloud", ".ply"),
    ("mesh", ".ply"),
    ("depth", ".tif"),
    ("disparity", ".pfm"),
)
_OF_ONE_DEFECT = (("cloud", ".ply"), ("mesh", ".ply"), ("grid", ".csv"), ("profile", ".csv"))


def show_in_system(path: Path) -> None:
    if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
        raise Refusal(f"No program here opens {path.name}.", f"You will find it in {path.parent}.")


class Exporting(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context, self._model = context, context.model
        self.menu = QMenu("&Export", context.window)
        for what, suffix in _OF_THE_VIEW:
            self._add(EXPORT_KINDS[what].title, what, suffix, cropped=False)
        self.menu.addSeparator()
        self._of_defect = {
            what: self._add(f"{EXPORT_KINDS[what].title} of the selection", what, suffix, True)
            for what, suffix in _OF_ONE_DEFECT
        }
        self._model.changed.connect(self._enable)
        self._enable()

    def report(self) -> None:
        self._export("report", ".pdf", cropped=False)

    def copy(self) -> None:
        from inspector_app.inspection.tables import measurement_rows, table_text

        if not self._model.settled:
            raise Refusal("Some results are still missing.", "Copy them once they are computed.")
        # A spreadsheet reads pasted numbers by the user's own convention.
        rows = measurement_rows(self._model.inspection)
        QGuiApplication.clipboard().setText(table_text(rows, "\t", QLocale().decimalPoint()))
        self._context.notify("The measurements are on the clipboard.")

    def _add(self, title: str, what: str, suffix: str, cropped: bool) -> QAction:
        text = f"{title} ({suffix[1:].upper()})…"
        return self.menu.addAction(text, partial(self._export, what, suffix, cropped))

    def _enable(self) -> None:
        entry = self._model.entry
        result = entry.result if entry else None
        possible = {"grid": result and result.depth_grid, "profile": result and result.profile}
        for what, action in self._of_defect.items():
            action.setEnabled(bool(possible.get(what, result and result.tool in ("box", "area"))))

    def _export(self, what: str, suffix: str, cropped: bool) -> None:
        model, kind = self._model, EXPORT_KINDS[what]
        words = [suggested_stem(model), *([model.entry.name] if cropped and model.entry else [])]
        name = file_name_for(" ".join(words if what == "table" else [*words, what])) + suffix
        kinds = f"{kind.title} ({' '.join(f'*{known}' for known in kind.suffixes)})"
        path = self._context.choose_target(f"Export: {kind.title}", name, kinds)
        if path is None:
            return
        export_kind(path, what)
        inspection, reconstruction = model.inspection, model.reconstruction
        pair = None if kind.scope == "inspection" else model.shot_index + 1
        defect = model.selection + 1 if cropped and model.selection is not None else None

        def work(progress: Progress) -> None:
            from inspector_app.inspection.exports import export

            chosen = {"pair": pair, "defect": defect}
            export(
                inspection, path, what, **chosen, reconstruction=reconstruction, progress=progress
            )

        def done(_: None) -> None:
            actions = {"Open it": partial(show_in_system, path)}
            self._context.window.banner.show_message(f"Wrote {path}", "good", actions)

        title = f"Writing {path.name}"
        self._context.jobs.start(f"export {path}", work, done, title=title, finish=True)
