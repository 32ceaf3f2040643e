import cv2
import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from inspector_app.calibration.rig_import import read_rig
from inspector_app.calibration.view_store import ViewStore
from inspector_app.capture import simulated
from inspector_app.gui.calibrate import rig_opening
from inspector_app.gui.calibrate import wizard as wizard_module
from inspector_app.gui.calibrate.wizard import Wizard
from tests import scenes
from tests.calibration.exact_views import collection
from tests.gui.hands import drag_on, words


def type_in(field, text):
    field.selectAll()
    QTest.keyClicks(field, text)


@pytest.fixture
def asked(monkeypatch):
    """The questions put to the user, who gives `asked.answers` in turn."""

    class Questions(list):
        answers = ()

    def ask(parent, title, text, *choices):
        questions.append(text)
        return questions.answers[len(questions) - 1]

    questions = Questions()
    for module in (rig_opening, wizard_module):
        monkeypatch.setattr(module, "ask", ask)
    return questions


def test_a_technician_goes_from_an_unknown_camera_to_a_boxed_pit(
    hands, context, settle, tmp_path, monkeypatch
):
    space = context.show_workspace("Calibrate")
    type_in(space.board.uncertainty, "0,01")
    hands.press("Next: collect views")
    space.collect.camera.session.performance.steps_between = 0
    hands.press("Try the simulated camera")
    settle(lambda: len(space.wizard.views) >= 7)
    hands.press("Next: solve")
    settle()
    assert "this calibration is good to" in words(space.review)
    assert len(Wizard(context).views) == len(space.wizard.views), "a crash would lose views"
    assert space.review.views.rectified.picture

    hands.press("Use this rig, and verify it")
    settle(lambda: space.verify.camera.session.latest)
    hands.press("Take the picture")
    settle(space.verify.photo.isVisible)
    assert "100 mm apart" in words(space.verify)
    for mark in simulated.marks_xy():
        drag_on(space.verify.photo, space.verify.photo.to_screen(mark))
    type_in(space.verify.known, "100")
    hands.press("Check the length")
    settle(space.verify.outcome.text)
    assert space.verify.outcome.text().startswith("Passed")
    monkeypatch.setattr(context, "choose_target", lambda *_: tmp_path / "rig.yaml")
    hands.press("Save the rig…")
    assert read_rig(tmp_path / "rig.yaml").verifications[-1].passed

    hands.press("Go to Capture")
    capture = context.window.workspace
    settle(capture.shutter.isEnabled)
    capture.shutter.click()
    settle(lambda: context.model.reconstruction)
    assert context.model.shot.rig.verifications, "the capture must use the wizard's rig"
    pit = scenes.rendered(simulated.part_scene()).defects[0]
    hands.box(*pit.box)
    settle(lambda: context.model.entry and context.model.entry.measurement)
    quantities = context.model.entry.measurement.quantities
    for name in ("length", "width", "depth"):
        assert (
            abs(quantities[name].value - pit.sizes[name])
            <= quantities[name].u95
            < 0.1 * pit.sizes[name]
        )


def test_views_from_before_a_crash_are_solved_and_one_can_be_left_out(hands, context, settle, home):
    ViewStore(home / "calibration").save(collection())
    space = context.show_workspace("Calibrate")
    assert (space.board.across.value(), space.board.pitch.text()) == (8, "30")
    hands.press("Next: collect views")
    hands.press("Next: solve")
    settle()
    space.review.table.topLevelItem(2).setCheckState(0, Qt.CheckState.Unchecked)
    assert "good to" not in words(space.review), "numbers of other views must not show"
    settle()
    assert "9 of 10 views used" in words(space.review)
    for tab in range(space.review.views.count()):
        space.review.views.setCurrentIndex(tab)
        assert not context.window.grab().isNull()
    # A pitch that is measured afterwards keeps the views, and scales the rig.
    space.tabs.setCurrentIndex(0)
    type_in(space.board.pitch, "29.1")
    space.tabs.setCurrentIndex(2)
    settle()
    assert space.wizard.calibration.rig.baseline_mm == pytest.approx(0.97 * 50, rel=0.003)


def test_poor_views_are_refused_and_never_discarded_unasked(hands, context, settle, home, asked):
    poses = [scenes.Pose(500 + 9 * n, offset_mm=(5 * n, 0)) for n in range(6)]
    ViewStore(home / "calibration").save(collection(poses))
    space = context.show_workspace("Calibrate")
    space.tabs.setCurrentIndex(2)
    settle()
    assert "left edge tilted away" in words(space.review) and context.model.rig is None
    hands.press("Collect more views")
    asked.answers = None, "Discard them"
    for remaining in (6, 0):
        hands.press("Start again")
        settle()
        assert len(Wizard(context).views) == remaining


def test_a_dropped_folder_is_calibrated(hands, context, settle, tmp_path):
    for number, view in enumerate(scenes.boards(5, rig=scenes.small_pit().rig)):
        cv2.imwrite(tmp_path / f"{number}.png", np.hstack([view.left, view.right]))
    space = context.show_workspace("Calibrate")
    hands.drop(tmp_path)
    settle(lambda: space.wizard.outcome and not context.jobs.busy())
    assert space.review.isVisible()
    assert space.wizard.calibration.rig.baseline_mm == pytest.approx(35, abs=0.1)


def test_another_tools_file_is_asked_about_and_shown(context, settle, tmp_path, asked):
    rig = scenes.make_rig(baseline_mm=60.0)
    lenses = {"K1": rig.left.matrix, "D1": rig.left.distortion, "K2": rig.right.matrix}
    np.savez(
        tmp_path / "a.npz",
        **lenses,
        D2=rig.right.distortion,
        R=rig.rotation,
        T=rig.translation_mm / 10,
    )
    asked.answers = "6 centimetres", "Use it"
    context.open_files([tmp_path / "a.npz"])
    settle()
    assert "has no unit" in asked[0] and "Baseline: 60 mm" in asked[1]
    assert context.model.rig.baseline_mm == pytest.approx(60)
