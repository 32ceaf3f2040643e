"""Saving and opening inspections, the recent files, and the question before work is left."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from inspector_app.core.files import file_name_for
from inspector_app.core.progress import Progress
from inspector_app.gui.context import Context
from inspector_app.gui.model import Model
from inspector_app.gui.widgets import ask
from inspector_app.inspection.document import SUFFIX, Inspection

_MOST_RECENT = 10


def suggested_stem(model: Model) -> str:
    if model.path:
        return model.path.stem
    return file_name_for(model.inspection.part or (model.shot.name if model.shot else ""))


def read(path: Path, progress: Progress) -> Inspection:
    from inspector_app.inspection.archive import load_inspection

    return load_inspection(path, progress)


def write(inspection: Inspection, path: Path, progress: Progress) -> None:
    from inspector_app.inspection.archive import save_inspection

    save_inspection(inspection, path)


class Saving(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context, self._model = context, context.model
        self._edits = 0
        self._seen_on_disk: tuple[int, int] | None = None
        # The count of edits at a save that lacked results. They are added once they arrive.
        self._unfinished: int | None = None
        self.recent_menu = QMenu("Open re&cent", context.window)
        self._list_recent()
        context.openers[SUFFIX] = self.open
        context.leave_guards.append(self._may_leave)
        self._model.undo_stack.indexChanged.connect(self._count_edit)
        self._model.changed.connect(self._add_late_results)

    def open(self, path: Path) -> None:
        path = path.absolute()
        self._context.jobs.wait_for_writers()
        stamp = _stamp(path)

        def opened(inspection: Inspection) -> None:
            if not self._context.may_leave():
                return
            if _stamp(path) != stamp:  # The answer was to save, onto this very file.
                self.open(path)
                return
            self._model.load(inspection, path)
            self._seen_on_disk = stamp
            self._remember(path)
            self._context.show_workspace("Inspect")

        self._context.jobs.start("open", partial(read, path), opened, title=f"Opening {path.name}")

    def save(self) -> None:
        self._context.jobs.wait_for_writers()
        path = self._model.path
        if path is None:
            self.save_as()
        elif _stamp(path) in (None, self._seen_on_disk):
            self._write(path)
        else:
            question = f"{path.name} was changed by someone else since you opened or saved it."
            choice = ask(self._context.window, "Save", question, "Save as…", "Replace it")
            if choice == "Replace it":
                self._write(path)
            elif choice:
                self.save_as()

    def save_as(self) -> None:
        name, kinds = suggested_stem(self._model) + SUFFIX, f"Inspections (*{SUFFIX})"
        if path := self._context.choose_target("Save the inspection", name, kinds):
            self._write(path)

    def _write(self, path: Path) -> None:
        model, edits = self._model, self._edits
        inspection, complete = model.inspection, model.settled
        self._unfinished = None

        def saved(_: None) -> None:
            unedited = edits == self._edits
            self._seen_on_disk = _stamp(path)
            self._unfinished = None if complete else edits
            model.mark_saved(path, model.inspection if unedited else inspection)
            self._remember(path)
            self._context.notify(f"Saved {path}")

        work = partial(write, inspection, path)
        self._context.jobs.start("save", work, saved, title=f"Saving {path.name}", finish=True)

    def _count_edit(self) -> None:
        self._edits += 1

    def _add_late_results(self) -> None:
        model = self._model
        waiting = self._unfinished == self._edits and model.settled and not model.modified
        if waiting and model.path and _stamp(model.path) == self._seen_on_disk:
            self._write(model.path)

    def _may_leave(self) -> bool:
        self._context.jobs.wait_for_writers()
        if not (self._model.modified and self._model.shot):
            return True
        question = f"{suggested_stem(self._model)} has changes that are not saved."
        choice = ask(self._context.window, "Unsaved work", question, "Save", "Discard")
        if choice == "Save":
            self.save()
            self._context.jobs.wait_for_writers()
        return choice == "Discard" or not self._model.modified

    def _recent(self) -> list[str]:
        return list(self._context.settings.value("recent", [], list))  # type: ignore[call-overload]

    def _remember(self, path: Path) -> None:
        recent = list(dict.fromkeys([str(path), *self._recent()]))
        self._context.settings.setValue("recent", recent[:_MOST_RECENT])
        self._list_recent()

    def _list_recent(self) -> None:
        self.recent_menu.clear()
        for path in map(Path, self._recent()):
            text = f"{path.name}  ({path.parent})".replace("&", "&&")
            self.recent_menu.addAction(text, partial(self.open, path))
        self.recent_menu.menuAction().setEnabled(not self.recent_menu.isEmpty())


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
