"""What every workspace is given: the model, the jobs and the services of the main window."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMenu

from inspector_app.core.folders import state_folder
from inspector_app.core.refusal import Refusal
from inspector_app.gui.jobs import Jobs
from inspector_app.gui.model import Model
from inspector_app.gui.widgets import Slot

if TYPE_CHECKING:
    from inspector_app.gui.main_window import MainWindow

_MENUS = ("File", "Edit", "Measure", "Rig", "View", "Help")
_NOTICE_MS = 8000


class Context(QObject):
    closing = Signal()  # the window is going: stop threads and release devices

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.window = window
        self.jobs = Jobs(self)
        self.model = Model(self.jobs, self)
        self.settings = QSettings(str(state_folder() / "settings.ini"), QSettings.Format.IniFormat)
        # Each may veto, before the inspection is replaced or the window closes.
        self.leave_guards: list[Callable[[], bool]] = []
        self.openers: dict[str, Callable[[Path], object]] = {}  # by lower-case suffix
        self.commands: dict[str, QAction] = {}  # actions that also have a button somewhere
        self._menus = {name: window.menuBar().addMenu(f"&{name}") for name in _MENUS}
        self._conditions: dict[QAction, Callable[[], object]] = {}
        model = self.model
        for signal in (model.changed, model.reconstruction_changed, model.rig_changed):
            signal.connect(self.enable_actions)

    def show_workspace(self, name: str) -> Any:
        return self.window.show_workspace(name)

    def open_files(self, paths: Sequence[Path | str]) -> None:
        """Open an inspection, photos, a calibration, or a folder of them."""
        self.window.opening.open([Path(path) for path in paths])

    def may_leave(self) -> bool:
        return all(guard() for guard in self.leave_guards)

    def refuse(self, refusal: Refusal, actions: Mapping[str, Slot] | None = None) -> None:
        self.window.banner.show_refusal(refusal, actions)

    def notify(self, text: str) -> None:
        self.window.statusBar().showMessage(text, _NOTICE_MS)

    def menu(self, name: str) -> QMenu:
        return self._menus[name]

    def add_action(
        self,
        menu: str,
        text: str | QAction | QMenu,
        slot: Slot | None = None,
        shortcut: str | QKeySequence.StandardKey | None = None,
        enabled: Callable[[], object] | None = None,
        group: int = 1,
    ) -> QAction:
        """Add an entry or a submenu. Groups stand in rising order, with a line between them."""
        if isinstance(text, QMenu):
            text = text.menuAction()
        action = text if isinstance(text, QAction) else QAction(text, self.window)
        if slot:
            action.triggered.connect(lambda: slot())
        if shortcut is not None:
            action.setShortcut(QKeySequence(shortcut))
        if enabled:
            self._conditions[action] = enabled
            action.setEnabled(bool(enabled()))
        target = self.menu(menu)
        groups = [(other, other.property("group") or 0) for other in target.actions()]
        later = next((other for other, number in groups if number > group), None)
        new_group = all(number != group for _, number in groups)
        for added in [target.addSeparator(), action] if new_group else [action]:
            added.setProperty("group", group)
            target.insertAction(later, added)  # type: ignore[arg-type]
        return action

    def choose_files(self, title: str, name_filter: str = "") -> list[Path]:
        return self._choose(title, name_filter, QFileDialog.FileMode.ExistingFiles)

    def choose_folder(self, title: str) -> Path | None:
        return next(iter(self._choose(title, "", QFileDialog.FileMode.Directory)), None)

    def choose_target(self, title: str, name: str, name_filter: str = "") -> Path | None:
        """Ask where to write. The dialog adds `name`'s suffix, then asks before overwriting."""
        return next(
            iter(self._choose(title, name_filter, QFileDialog.FileMode.AnyFile, name)), None
        )

    def _choose(
        self, title: str, name_filter: str, mode: QFileDialog.FileMode, name: str = ""
    ) -> list[Path]:
        dialog = QFileDialog(
            self.window, title, str(self.settings.value("folder", "")), name_filter
        )
        dialog.setFileMode(mode)
        if mode == QFileDialog.FileMode.AnyFile:
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            dialog.setDefaultSuffix(Path(name).suffix)
            dialog.selectFile(name)
        paths = [Path(path) for path in dialog.selectedFiles()] if dialog.exec() else []
        dialog.deleteLater()
        if paths:
            self.settings.setValue("folder", str(paths[0].parent))
        return paths

    def enable_actions(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))
