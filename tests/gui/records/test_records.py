"""Saving, recovering, exporting and batches through the real window."""

import csv
import json
import shutil
from dataclasses import replace

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from inspector_app.gui.main_window import MainWindow
from inspector_app.gui.records.batch_dialog import BatchDialog
from inspector_app.inspection.archive import load_inspection, save_inspection
from inspector_app.inspection.results import results_json
from tests import scenes
from tests.gui.hands import Hands
from tests.inspection.examples import LENGTH, invented, measured


@pytest.fixture
def hands(window, context, settle, tmp_path, monkeypatch):
    """A measured inspection is open, and file dialogs accept the name that they suggest."""
    monkeypatch.setattr(context, "choose_target", lambda title, name, kinds: tmp_path / name)
    context.model.load(measured(), modified=True)
    settle()
    return Hands(window)


def answer(choice):
    """Press a button of the next question."""

    def press():
        box = QApplication.activeModalWidget()
        if not isinstance(box, QMessageBox):
            QTimer.singleShot(5, press)
            return
        next(b for b in box.buttons() if b.text().replace("&", "") == choice).click()

    QTimer.singleShot(0, press)


def test_saves_and_reopens_from_the_recent_files(hands, context, settle, tmp_path):
    hands.choose("Save")
    settle()
    assert (context.model.path, context.model.modified) == (tmp_path / "Flange 7.inspection", False)
    context.model.load(invented())
    (recent,) = hands.action("Open recent").menu().actions()
    recent.trigger()
    settle()
    assert results_json(context.model.inspection) == results_json(measured())


def test_results_that_arrive_after_a_save_are_added_to_the_file(hands, context, settle):
    context.model.add_entry(LENGTH)
    hands.choose("Save")
    settle()
    assert not context.model.modified
    assert load_inspection(context.model.path).shots[0].entries[2].result.quantities


def test_computing_again_is_undone_to_the_stored_numbers(hands, context, settle):
    stored = replace(
        measured().shots[0].entries[1], measurement=invented().shots[0].entries[3].result
    )
    context.model.load(
        replace(measured(), shots=(replace(measured().shots[0], entries=(stored,)),))
    )
    context.model.compute_again()
    settle()
    assert "length" in context.model.entries[0].result.quantities
    hands.choose("Undo")
    settle()
    assert context.model.entries[0].result is stored.result


def test_closing_asks_and_a_failed_save_keeps_the_window(hands, window, context, tmp_path):
    answer("Cancel")
    assert not window.close()
    (tmp_path / "Flange 7.inspection").mkdir()
    answer("Save")
    assert not window.close()
    assert "not a file" in window.banner.text()
    (tmp_path / "Flange 7.inspection").rmdir()
    answer("Save")
    assert window.close()
    assert load_inspection(tmp_path / "Flange 7.inspection").operator == "Ada"


def test_another_persons_save_is_not_replaced_unasked(hands, context, settle):
    hands.choose("Save")
    settle()
    save_inspection(invented(), context.model.path)
    answer("Cancel")
    hands.choose("Save")
    settle()
    assert load_inspection(context.model.path).operator == "Zoë"


def test_a_damaged_file_loses_no_work(hands, window, context, settle, tmp_path):
    (tmp_path / "bad.inspection").write_bytes(b"PK")
    context.open_files([tmp_path / "bad.inspection"])
    settle()
    assert "bad.inspection is damaged" in window.banner.text()
    assert context.model.inspection is measured()


def test_unsaved_work_is_offered_back_only_after_a_crash(hands, context, settle, home):
    def copies():
        return list((home / "recovery").glob("[!.]*.inspection"))

    def second_window():
        second = MainWindow()
        second.show()
        second.context.leave_guards.clear()
        return second

    settle(until=copies)
    living = second_window()
    assert not living.banner.text()
    living.close()
    shutil.copy(copies()[0], home / "recovery" / "crashed.inspection")
    hands.choose("Save")
    settle()
    after = second_window()
    assert "unsaved work" in after.banner.text()
    Hands(after).press("Restore it")
    settle(until=lambda: after.context.model.shot)
    assert after.context.model.modified
    assert results_json(after.context.model.inspection) == results_json(measured())
    assert len(copies()) == 1
    after.close()
    assert not copies()
    for closed in (living, after):
        closed.deleteLater()


def test_report_exports_and_clipboard(hands, context, settle, tmp_path):
    hands.choose("Report")
    hands.choose("Copy the measurements")
    context.model.select(0)
    exports = [action for action in hands.action("Export").menu().actions() if action.text()]
    for action in exports:
        action.trigger()
    settle()
    assert len([path for path in tmp_path.iterdir() if path.stat().st_size]) == len(exports) + 1
    assert json.loads((tmp_path / "Flange 7.json").read_bytes()) == results_json(measured())
    pasted = csv.DictReader(QApplication.clipboard().text().splitlines(), delimiter="\t")
    assert ("Box 1", "depth", "pass") in [(r["name"], r["quantity"], r["verdict"]) for r in pasted]


def test_batch(hands, window, context, settle, tmp_path):
    for name in ("a", "b"):
        left, _, _ = scenes.write(scenes.small_pit(), tmp_path / "photos" / name)
    left.write_bytes(b"")
    hands.choose("Measure a batch")
    dialog = window.findChild(BatchDialog)
    assert not dialog.start.isEnabled()
    dialog.photos.setText(str(tmp_path / "photos"))
    dialog.results.setText(str(tmp_path / "out"))
    hands.press("Start", dialog)
    settle()
    assert "1 pass, 1 refused" in dialog.banner.text()
    assert "is empty" in dialog.table.topLevelItem(1).text(2)
    dialog.table.itemActivated.emit(dialog.table.topLevelItem(0), 0)
    answer("Discard")
    settle()
    assert context.model.path == tmp_path / "out" / "a.inspection"
