"""The menu entries that belong to no one workspace."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox

from inspector_app.core.version import __version__
from inspector_app.gui import theme
from inspector_app.gui.context import Context

_Key = QKeySequence.StandardKey


def add_menus(context: Context, workspaces: Sequence[str]) -> None:
    add, window, model = context.add_action, context.window, context.model
    add("File", "&Quit", window.close, "Ctrl+Q", group=9)
    add("Edit", model.undo_stack.createUndoAction(window), shortcut=_Key.Undo, group=0)
    redo = add("Edit", model.undo_stack.createRedoAction(window), group=0)
    redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
    add("Rig", "&Plan a rig…", partial(_plan, context), group=2)
    for number, name in enumerate(workspaces, 1):
        add("View", name, partial(window.show_workspace, name), f"Ctrl+{number}", group=0)
    add("View", _theme_menu(context), group=9)
    add("Help", "&About Stereo Inspector", partial(_about, context), group=9)


def _theme_menu(context: Context) -> QMenu:
    def chosen() -> str:
        return str(context.settings.value("theme", "system"))

    def choose(choice: str) -> None:
        context.settings.setValue("theme", choice)
        theme.apply(choice)

    menu = QMenu("&Theme", context.window)
    group = QActionGroup(menu)
    for choice in theme.CHOICES:
        action = group.addAction(menu.addAction(choice.capitalize()))
        action.setCheckable(True)
        action.setChecked(choice == chosen())
        action.triggered.connect(lambda _=False, choice=choice: choose(choice))
    QApplication.styleHints().colorSchemeChanged.connect(lambda: theme.apply(chosen()))
    return menu


def _plan(context: Context) -> None:
    from inspector_app.gui.planner_dialog import PlannerDialog

    shot = context.model.shot
    dialog = PlannerDialog(shot.rig if shot else context.model.rig, context.window)
    dialog.exec()
    dialog.deleteLater()


def _about(context: Context) -> None:
    QMessageBox.about(
        context.window,
        "About Stereo Inspector",
        f"Stereo Inspector {__version__}\n\nMeasures defects on metal parts with a stereo camera. "
        "Every ± is the half-width of a 95 % interval.",
    )
