"""Puts the records' commands in the menus."""

from PySide6.QtGui import QKeySequence

from inspector_app.gui.context import Context
from inspector_app.gui.records.exporting import Exporting
from inspector_app.gui.records.recovery import Recovery
from inspector_app.gui.records.saving import Saving


def install(context: Context) -> None:
    saving, exporting, recovery = Saving(context), Exporting(context), Recovery(context)
    add, model, commands = context.add_action, context.model, context.commands

    def has_pair() -> bool:
        return model.shot is not None

    def has_entries() -> bool:
        return bool(model.entries)

    add("File", saving.recent_menu, group=0)
    add("File", recovery.action, recovery.offer, group=0)
    commands["save"] = add("File", "&Save", saving.save, QKeySequence.StandardKey.Save, has_pair)
    commands["save as"] = add("File", "Save &as…", saving.save_as, "Ctrl+Shift+S", has_pair)
    commands["report"] = add("File", "&Report as PDF…", exporting.report, "Ctrl+P", has_pair, 2)
    commands["export"] = add("File", exporting.menu, enabled=has_pair, group=2)
    commands["batch"] = add(
        "File", "Measure a &batch…", lambda: _show_batch(context), None, has_entries, 2
    )
    commands["copy"] = add(
        "Edit", "&Copy the measurements", exporting.copy, "Ctrl+Shift+C", has_entries, 2
    )


def _show_batch(context: Context) -> None:
    from inspector_app.gui.records.batch_dialog import BatchDialog

    dialog = context.window.findChild(BatchDialog) or BatchDialog(context)
    dialog.show()
    dialog.raise_()
