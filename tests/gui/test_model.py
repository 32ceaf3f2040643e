from dataclasses import replace

import pytest

from inspector_app.core.quantity import Contribution, Quantity
from inspector_app.gui import computing
from inspector_app.gui.errors import report_error
from inspector_app.inspection.document import Entry, Inspection, Shot
from inspector_app.measure.annotation import Annotation
from inspector_app.measure.measurement import Measurement
from tests import scenes
from tests.gui.hands import words

LENGTH = Annotation("length", ((100, 50), (220, 55)))


def length_of(model):
    return model.entry.measurement.quantities["length"].value


def test_stored_numbers_stay_until_they_are_computed_again_which_undoes(hands, settle):
    scene, model = scenes.small_pit(), hands.model
    stored = Measurement(
        "length", quantities={"length": Quantity(7, "mm", (Contribution("old", 0.2),))}
    )
    shot = Shot("pit", scene.pair, scene.rig, entries=(Entry("Old", LENGTH, measurement=stored),))
    model.load(Inspection((shot,)))
    settle()
    assert "7.0 ± 0.4 mm" in words(hands.inspect.panel) and not model.modified
    hands.key("F5")
    assert "7.0" not in words(hands.inspect.panel)
    settle()
    assert length_of(model) > 40
    model.undo_stack.undo()
    settle()
    assert model.entry.measurement is stored


def test_a_new_rig_changes_nothing_until_it_is_applied(hands, pit, settle):
    model = hands.model
    model.add_entry(LENGTH)
    settle()
    before = length_of(model)
    model.set_rig(replace(pit.rig, translation_mm=1.1 * pit.rig.translation_mm))
    settle()
    assert length_of(model) == before
    hands.choose("Apply the current rig")
    assert model.reconstruction is None and model.entry.measurement is None
    assert hands.inspect.cloud.view.points is None
    settle()
    assert length_of(model) == pytest.approx(1.1 * before, rel=1e-3)
    model.undo_stack.undo()
    assert length_of(model) == before


def test_a_pair_left_while_computing_still_gets_its_own_numbers(hands, settle):
    scene, model = scenes.small_pit(), hands.model
    for scale in (1, 2):
        rig = replace(scene.rig, translation_mm=scale * scene.rig.translation_mm)
        model.add_pair("pit", scene.pair, rig)
        model.add_entry(LENGTH)
    settle()
    doubled = length_of(model)
    model.show_shot(0)
    assert doubled == pytest.approx(2 * length_of(model), rel=1e-3)
    model.undo_stack.undo()
    assert model.shot_index == 1 and not model.entries


def test_escape_cancels_computing_and_it_can_be_resumed(hands, settle):
    scene, model = scenes.small_pit(), hands.model
    model.add_pair("pit", scene.pair, scene.rig)
    model.add_entry(LENGTH)
    hands.key("Escape")
    settle()
    assert model.reconstruction is None and not model.settled
    hands.press("Resume")
    settle()
    assert model.settled and length_of(model) > 40


def test_an_unexpected_error_is_logged_and_the_work_is_kept(
    hands, pit, home, qtbot, settle, monkeypatch
):
    monkeypatch.setattr(computing, "_measure", lambda *_: 1 / 0)
    with qtbot.captureExceptions() as caught:
        hands.model.add_entry(LENGTH)
        settle()
    report_error(hands.window.context, caught[0][1])
    assert str(home / "errors.log") in hands.window.banner.text()
    assert "ZeroDivision" not in hands.window.banner.text()
    assert "ZeroDivisionError" in (home / "errors.log").read_text()
    assert hands.model.entry.annotation == LENGTH and hands.model.entry.measurement.refused
