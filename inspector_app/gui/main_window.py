"""The one window: four workspaces in the order of the job, a banner and a status bar."""

from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QMainWindow, QProgressBar, QStackedWidget, QToolButton, QWidget

from inspector_app.gui import theme
from inspector_app.gui.context import Context
from inspector_app.gui.menus import add_menus
from inspector_app.gui.opening import Opening
from inspector_app.gui.records.actions import install
from inspector_app.gui.widgets import Banner, column, holder, label, link, row

# The class of each lives in `gui/<name>/workspace.py`, and is imported on first showing.
WORKSPACES = ("Calibrate", "Capture", "Inspect", "Review")


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.context = Context(self)
        theme.apply(str(self.context.settings.value("theme", "system")))
        self.banner = Banner()
        self.opening = Opening(self.context)
        self.workspaces: dict[str, QWidget] = {}
        self._pages = QStackedWidget()
        self._tabs = {name: self._tab(name) for name in WORKSPACES}
        body = column(self._header(), self.banner, self._pages, spacing=0)
        body.setStretch(2, 1)
        self.setCentralWidget(holder(body))
        self.statusBar().addPermanentWidget(_Activity(self.context))
        self.statusBar().setSizeGripEnabled(False)
        self.setAcceptDrops(True)
        add_menus(self.context, WORKSPACES)
        install(self.context)
        self.context.model.changed.connect(self._show_title)
        self._show_title()
        self.show_workspace("Inspect")
        self.resize(QSize(1500, 900).boundedTo(self.screen().availableSize()))
        geometry = self.context.settings.value("geometry")
        if isinstance(geometry, QByteArray):
            self.restoreGeometry(geometry)

    @property
    def workspace(self) -> QWidget | None:
        return self._pages.currentWidget()

    def show_workspace(self, name: str) -> QWidget:
        if name not in self.workspaces:
            module = import_module(f"inspector_app.gui.{name.lower()}.workspace")
            self.workspaces[name] = getattr(module, f"{name}Workspace")(self.context)
            self._pages.addWidget(self.workspaces[name])
        self._pages.setCurrentWidget(self.workspaces[name])
        self._tabs[name].setChecked(True)
        self.workspaces[name].setFocus()
        self.context.enable_actions()
        self._show_rig()
        return self.workspaces[name]

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.acceptProposedAction()
        # Later, so that a question does not hold up the program that the files came from.
        QTimer.singleShot(0, self, lambda: self._open_dropped(paths))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.context.jobs.cancel()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.context.jobs.wait_for_writers()
        if not self.context.may_leave():
            event.ignore()
            return
        self.context.settings.setValue("geometry", self.saveGeometry())
        self.hide()
        self.context.closing.emit()
        self.context.jobs.close()

    def _open_dropped(self, paths: list[Path]) -> None:
        own_way = getattr(self.workspace, "open_files", None)
        if not (own_way and own_way(paths)):
            self.opening.open_dropped(paths)

    def _tab(self, name: str) -> QToolButton:
        tab = QToolButton()
        tab.setText(f" {name}")
        tab.setCheckable(True)
        tab.setAutoExclusive(True)
        tab.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        tab.setProperty("role", "workspace")
        tab.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        tab.setIconSize(QSize(18, 18))
        theme.set_icon(tab, name.lower())
        tab.clicked.connect(lambda: self.show_workspace(name))
        return tab

    def _header(self) -> QWidget:
        self._rig = label(role="muted", wrap=False)
        self.context.model.rig_changed.connect(self._show_rig)
        self.context.model.changed.connect(self._show_rig)
        layout = row(*self._tabs.values(), None, self._rig, spacing=2)
        layout.setContentsMargins(8, 0, 12, 0)
        return holder(layout, "header")

    def _show_rig(self) -> None:
        model = self.context.model
        on_a_pair = self._tabs["Inspect"].isChecked() or self._tabs["Review"].isChecked()
        rig = model.shot.rig if model.shot and on_a_pair else model.rig
        text = "No rig chosen"
        if rig:
            checks = rig.verifications
            outcome = "verified" if checks and checks[-1].passed else "failed its check"
            state = f"{outcome} {checks[-1].time[:10]}" if checks else "not verified"
            text = f"Rig: {rig.baseline_mm:.1f} mm baseline, {state}"
        self._rig.setText(text)

    def _show_title(self) -> None:
        model = self.context.model
        name = model.path.name if model.path else model.shot.name if model.shot else ""
        # Qt reads "[*]" as its mark of unsaved work, and a doubled one as text.
        self.setWindowTitle(
            f"{name.replace('[*]', '[*][*]')}[*]{' – ' * bool(name)}Stereo Inspector"
        )
        self.setWindowModified(model.modified)


class _Activity(QWidget):
    """The newest job that has a title: its step, its progress and a way to cancel it."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._jobs = context.jobs
        self._step = label(role="muted", wrap=False)
        self._bar = QProgressBar(textVisible=False, maximum=1000)
        self._bar.setFixedWidth(160)
        self._cancel = link("Cancel", context.jobs.cancel)
        self.setLayout(row(None, self._step, self._bar, self._cancel))
        self._timer = QTimer(self, interval=80)
        self._timer.timeout.connect(self._refresh)
        context.jobs.changed.connect(lambda: self._timer.isActive() or self._timer.start())
        self.hide()

    def _refresh(self) -> None:
        shown = self._jobs.shown
        self.setVisible(bool(shown))
        if not shown:
            self._timer.stop()
            return
        job = shown[-1]
        self._step.setText(f"{job.title}: {job.step}" if job.step else job.title)
        self._bar.setValue(round(1000 * job.fraction))
        self._cancel.setVisible(not job.finish)
