"""The menu entries that belong to no one workspace."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QDialog, QFormLayout, QMenu, QMessageBox

from inspector_app.core.version import __version__
from inspector_app.gui import theme
from inspector_app.gui.context import Context
from inspector_app.gui.opening import same_rig
from inspector_app.gui.widgets import button, column, label, row
from inspector_app.simulate.samples import list_samples

_Key = QKeySequence.StandardKey
_GESTURES = {
    "Drag on the photo": "Draw a box or a line; move or resize the selected one",
    "Click": "Mark a point, on the photo or in the cloud; select a measurement",
    "Enter, double click": "End a polyline or a polygon",
    "Backspace": "Take back the last point",
    "Arrow keys": "Nudge by one pixel; with Shift, a point by a tenth",
    "Wheel": "Zoom",
    "Right drag, Space and drag": "Pan",
    "Drag in the cloud": "Turn it",
    "Esc": "Give up the gesture, then the tool, then what is being computed",
}


def add_menus(context: Context, workspaces: Sequence[str]) -> None:
    add, window, model = context.add_action, context.window, context.model
    opening = window.opening
    add("File", "&New inspection", opening.start_anew, _Key.New, group=0)
    add("File", "&Open…", opening.choose, _Key.Open, group=0)
    add("File", "&Add a pair…", opening.choose_more, "Ctrl+Shift+O", lambda: model.shot, group=0)
    add("File", _sample_menu(context), group=0)
    add("File", "&Quit", window.close, "Ctrl+Q", group=9)
    undo = add("Edit", model.undo_stack.createUndoAction(window), shortcut=_Key.Undo, group=0)
    redo = add("Edit", model.undo_stack.createRedoAction(window), group=0)
    redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
    context.commands |= {"undo": undo, "redo": redo}
    add("Rig", "&Open a calibration…", opening.choose_rig, group=0)
    add("Rig", "Save the &rig…", partial(_save_rig, context), enabled=lambda: model.rig, group=0)
    add("Rig", "&Verify the rig…", partial(_verify, context), enabled=lambda: model.rig, group=0)
    context.commands["apply rig"] = add(
        "Rig",
        "&Apply the current rig to this pair",
        opening.apply_current_rig,
        enabled=lambda: model.shot and model.rig and not same_rig(model.rig, model.shot.rig),
    )
    add("Rig", "&Swap left and right", opening.swap_eyes, enabled=lambda: model.shot)
    add("Rig", "&Plan a rig…", partial(_plan, context), group=2)
    for number, name in enumerate(workspaces, 1):
        add("View", name, partial(window.show_workspace, name), f"Ctrl+{number}", group=0)
    add("View", _theme_menu(context), group=9)
    add("Help", "&Mouse and keys", partial(_show_keys, context), _Key.HelpContents, group=0)
    add("Help", "&About Stereo Inspector", partial(_about, context), group=9)


def _sample_menu(context: Context) -> QMenu:
    menu = QMenu("Open a sa&mple", context.window)
    for sample in list_samples():
        menu.addAction(sample.title, partial(context.window.opening.open_sample, sample))
    return menu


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


def _save_rig(context: Context) -> None:
    from inspector_app.gui.calibrate.verify_page import save_rig

    save_rig(context)


def _verify(context: Context) -> None:
    context.show_workspace("Calibrate").show_verify()


def _plan(context: Context) -> None:
    from inspector_app.gui.planner_dialog import PlannerDialog

    shot = context.model.shot
    dialog = PlannerDialog(shot.rig if shot else context.model.rig, context.window)
    dialog.exec()
    dialog.deleteLater()


def _show_keys(context: Context) -> None:
    dialog = QDialog(context.window)
    dialog.setWindowTitle("Mouse and keys")
    form = QFormLayout(horizontalSpacing=20)
    for gesture, effect in _GESTURES.items():
        form.addRow(label(gesture, "heading", wrap=False), label(effect, wrap=False))
    dialog.setLayout(column(form, row(None, button("Close", dialog.accept)), margin=16))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def _about(context: Context) -> None:
    QMessageBox.about(
        context.window,
        "About Stereo Inspector",
        f"Stereo Inspector {__version__}\n\nMeasures defects on metal parts with a stereo camera. "
        "Every ± is the half-width of a 95 % interval.",
    )
