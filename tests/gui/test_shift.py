"""Whole jobs in the window, and rough handling of it."""

import gc
import json
import weakref
from dataclasses import replace

from PySide6.QtTest import QTest

from inspector_app.capture import simulated
from inspector_app.capture.setup import SIMULATED
from inspector_app.gui.inspect import wording
from inspector_app.gui.inspect.limits_dialog import LimitsDialog
from inspector_app.inspection.archive import load_inspection
from inspector_app.simulate.samples import list_samples
from tests import scenes
from tests.gui.hands import words
from tests.gui.rough import Rough, marks


def test_a_first_start_measures_a_sample_defect_in_two_actions(hands, settle):
    sample = list_samples()[0]
    hands.press(sample.title)
    settle(lambda: hands.photo.isVisible())
    hands.box(*sample.boxes[0])
    settle()
    length = hands.model.entry.measurement.quantities["length"]
    truth = json.loads((sample.rig.parent / "truth.json").read_bytes())["defects"][0]
    assert abs(length.value - truth["sizes"]["length"]) < length.u95
    assert str(length) in words(hands.inspect.panel)
    assert hands.model.rig is None


def test_an_operator_captures_measures_ten_defects_and_prints_a_report(
    hands, settle, tmp_path, monkeypatch
):
    context, model, panel = hands.window.context, hands.model, hands.inspect.panel
    places = [(x, y) for y in (-46, 0, 46) for x in (-66, -22, 22, 66)][:10]
    pits = [
        scenes.Defect(
            "pit", at, 22, 16, 3.0 if n == 6 else 1.0 + n / 20, 30 * n, "corroded", seed=n
        )
        for n, at in enumerate(places)
    ]
    monkeypatch.setattr(simulated, "PART", replace(simulated.PART, defects=tuple(pits)))
    monkeypatch.setattr(context, "choose_target", lambda _, name, *__: tmp_path / name)
    truths = scenes.rendered(simulated.part_scene()).defects

    hands.press("Capture")
    capture = hands.window.workspace
    capture.panel.choose(SIMULATED)
    model.set_rig(simulated.simulated_rig())
    settle(capture.shutter.isEnabled)
    hands.key("Space")
    settle(lambda: hands.photo.isVisible())
    for truth in truths:
        hands.box(*truth.box)
    hands.press("Limits…")
    dialog = hands.window.findChild(LimitsDialog)
    QTest.keyClicks(dialog.rows[0].amount, "2\r")
    panel.tabs.setCurrentIndex(1)
    QTest.keyClicks(panel.form.part, "Flange 7")
    settle()
    hands.press("Save")
    hands.press("Report…")
    settle()

    saved = load_inspection(tmp_path / "Flange 7.inspection")
    (shot,) = saved.shots
    assert [saved.verdicts(entry)[0].outcome for entry in shot.entries] == ["pass"] * 6 + [
        "fail"
    ] + ["pass"] * 3
    for entry, truth in zip(shot.entries, truths, strict=True):
        for name in ("length", "depth"):
            found = entry.measurement.quantities[name]
            assert abs(found.value - truth.sizes[name]) < 2 * found.u95
    failed = shot.entries[6]
    assert wording.tag(failed, False, saved.verdicts(failed)).startswith("Fail\ndepth")
    assert "This part: fail" in words(panel) and not model.modified
    (report,) = tmp_path.glob("*.pdf")
    assert report.read_bytes().startswith(b"%PDF") and report.stat().st_size > 50_000


def test_closing_during_a_save_leaves_the_whole_file(hands, pit, tmp_path, monkeypatch):
    path, context = tmp_path / "part.inspection", hands.window.context
    monkeypatch.setattr(context, "choose_target", lambda *_: path)
    hands.box(*pit.defects[0].box)
    hands.press("Save")
    assert hands.window.close()
    assert marks(load_inspection(path)) == marks(hands.model.inspection)


def test_a_closed_pair_is_let_go(hands, pit, pit_files, settle):
    hands.box(*pit.defects[0].box)
    settle()
    hands.window.context.show_workspace("Review")
    settle()
    model = hands.model
    old = [weakref.ref(v) for v in (model.shot.pair, model.reconstruction, model.entry.measurement)]
    hands.window.context.leave_guards.clear()
    hands.window.context.open_files(pit_files[:1])
    settle()
    gc.collect(0)
    assert [reference() for reference in old] == [None] * 3


def test_random_actions_break_nothing(window, tmp_path):
    rough = Rough(window, tmp_path, seed=0)
    rough.run(120)
    assert rough.measurements > 3
