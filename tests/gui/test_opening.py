from dataclasses import replace

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from inspector_app.core.pair import Pair
from inspector_app.gui import opening
from inspector_app.gui.main_window import MainWindow
from inspector_app.measure.annotation import Annotation
from tests import scenes

LENGTH = Annotation("length", ((100, 50), (220, 55)))


def test_dropped_photos_open_in_either_order_with_the_rig_beside_them(hands, pit_files, settle):
    hands.drop(pit_files[1], pit_files[0])
    settle()
    assert hands.model.shot.name == "Prüfung 検査"
    assert len(hands.inspect.cloud.cloud.points_mm) > 30_000
    assert hands.model.rig is None and not hands.model.modified


def test_photos_with_no_rig_wait_for_one_which_is_then_remembered(hands, pit_files, settle):
    pit_files[2].unlink()
    hands.drop(pit_files[0])
    settle()
    assert "needs the calibration" in hands.inspect.banner.text()
    hands.box(100, 80, 50, 50)
    hands.model.set_rig(scenes.small_pit().rig)
    settle()
    assert hands.model.reconstruction and not hands.model.entries
    assert not hands.inspect.banner.text()
    next_start = MainWindow()
    assert opening.same_rig(next_start.context.model.rig, hands.model.rig)
    next_start.close()
    next_start.deleteLater()


@pytest.mark.parametrize(
    "name", ["cut.png", "notes.txt", "missing.png", "cut.inspection", "cut.yaml"]
)
def test_a_bad_file_is_named_and_costs_no_work(hands, pit, tmp_path, settle, name):
    hands.model.add_entry(LENGTH)
    settle()
    before = hands.model.inspection
    if not name.startswith("missing"):
        (tmp_path / name).write_bytes(pit.pair.files[0].content[:500])
    try:
        hands.window.context.open_files([tmp_path / name])
    except opening.Refusal as refusal:
        hands.window.context.refuse(refusal)
    settle()
    assert name in hands.window.banner.text()
    assert hands.model.inspection is before


def test_exchanged_eyes_are_refused_and_the_swap_is_offered(hands, settle):
    scene = scenes.plate()
    hands.model.add_pair("plate", Pair(scene.pair.right, scene.pair.left), scene.rig)
    hands.model.add_entry(Annotation("point", ((300, 140),)))
    settle()
    assert "exchanged" in hands.inspect.banner.text()
    assert "exchanged" in hands.model.entry.measurement.refused
    hands.press("Swap left and right")
    settle()
    assert hands.model.entry.measurement.quantities and not hands.inspect.banner.text()


def test_another_resolution_names_both_sizes_and_offers_another_rig(hands, settle):
    scene = scenes.small_pit()
    hands.model.add_pair("pit", scene.pair, replace(scene.rig, image_size=(640, 480)))
    settle()
    assert "320×240" in hands.inspect.banner.text() and "640×480" in hands.inspect.banner.text()
    hands.model.set_rig(scene.rig)
    hands.press("Apply the current rig", hands.inspect.banner)
    settle()
    assert hands.model.reconstruction


def test_photos_dropped_on_work_can_join_the_inspection(hands, pit, pit_files, settle, monkeypatch):
    hands.model.add_entry(LENGTH)
    monkeypatch.setattr(opening, "ask", lambda *_: "Add to it")
    hands.drop(pit_files[0].parent)
    settle()
    assert [len(shot.entries) for shot in hands.model.inspection.shots] == [1, 0]
    assert hands.inspect.toolbar.shots.currentText() == "Prüfung 検査 (2)"
    assert hands.model.settled


def test_the_planner_opens_from_the_rig_menu(hands):
    opened = []

    def look_and_close():
        opened.append(type(QApplication.activeModalWidget()).__name__)
        QApplication.activeModalWidget().reject()

    QTimer.singleShot(0, look_and_close)
    hands.choose("Plan a rig")
    assert opened == ["PlannerDialog"]
