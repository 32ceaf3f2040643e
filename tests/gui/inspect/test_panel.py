from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from inspector_app.core.refusal import Refusal
from inspector_app.gui import theme
from inspector_app.gui.amounts import parse_amount
from inspector_app.gui.inspect.limits_dialog import LimitsDialog
from inspector_app.measure.annotation import Annotation, Limit
from tests.gui.hands import words

LENGTH = Annotation("length", ((100, 50), (220, 55)))


@pytest.fixture
def length(hands, pit, settle):
    hands.model.add_entry(LENGTH)
    settle()
    return hands.model.entry.measurement.quantities["length"]


def test_limits_give_verdicts_in_words(hands, length, settle):
    for times_u95, outcome in ((2, "pass"), (0, "undecided"), (-2, "fail")):
        hands.press("Limits…")
        dialog = hands.window.findChild(LimitsDialog)
        dialog.rows[0].quantity.setCurrentText("length")
        typed = f"{length.value + times_u95 * length.u95:.2f}".replace(".", ",")
        dialog.rows[0].amount.setText(typed)
        hands.press("Apply", dialog)
        settle()
        assert hands.inspect.panel.entries.topLevelItem(0).text(2) == outcome
        assert f"This part: {outcome}" in words(hands.inspect.panel)
        assert "whole 95 % interval" in words(hands.inspect.panel)
    hands.model.undo_stack.undo()
    assert hands.model.inspection.outcome == "undecided"


def test_a_limit_that_could_judge_nothing_is_refused(hands, length):
    dialog = LimitsDialog(hands.model, hands.window)
    dialog.add_row(Limit("volume", 2), own=True)
    dialog.accept()
    assert "has no volume" in dialog.problem.text()
    assert not hands.model.entry.limits


@pytest.mark.parametrize("text", ["1.5", " 1,5 ", "1.500", "01,50"])
def test_an_amount_takes_a_point_or_a_comma(text):
    assert parse_amount(text) == 1.5


@pytest.mark.parametrize("text", ["1,500", "-1", "nan", "1e400", "1.2.3", "1 5", "", "²"])
def test_an_unclear_amount_is_refused(text):
    with pytest.raises(Refusal):
        parse_amount(text)


def test_the_budget_names_every_source_and_the_remedy_for_the_largest(hands, length):
    shown = words(hands.inspect.panel).lower()
    assert all(part.label.lower() in shown for part in length.budget)
    assert max(length.budget, key=lambda part: part.standard).remedy.lower() in shown


def test_typing_the_part_chooses_no_tool_and_undoes_as_one(hands, length):
    panel = hands.inspect.panel
    panel.tabs.setCurrentIndex(1)
    panel.form.part.setFocus()
    QTest.keyClicks(panel.form.part, "<b>lap</b>")
    QTest.keyClick(panel.form.part, Qt.Key.Key_Delete)
    assert hands.model.inspection.part == "<b>lap</b>"
    assert hands.inspect.marking.tool == "box" and hands.model.entry.measurement
    hands.model.undo_stack.undo()
    assert panel.form.part.text() == hands.model.inspection.part == ""


def test_a_measurement_on_diagnosed_pixels_links_to_review(hands, length, settle):
    entry = hands.model.entry
    hands.model.store_result(0, entry, replace(entry.result, diagnosed={"SMALL_OBJECT": 0.25}))
    settle()
    assert "pixels diagnosed as" in words(hands.inspect.panel)
    hands.press("Review these pixels")
    settle()
    assert hands.window.workspace is hands.window.workspaces["Review"]


def test_the_cloud_takes_each_colouring_in_both_themes(hands, pit):
    pane, pictures = hands.inspect.cloud, []
    for name in ("dark", "light"):
        theme.apply(name)
        for index in range(pane.colouring.count()):
            pane.colouring.setCurrentIndex(index)
            pictures.append(bytes(pane.view.grab().toImage().bits()))
    assert len(set(pictures)) == 8
    pane.colouring.setCurrentText("Depth")
    depth_mm, colours = pane.cloud.points_mm[:, 2], pane.view.points.colours.astype(int)
    warmth = colours[:, 0] - colours[:, 2]
    assert warmth[depth_mm.argmin()] > 0 > warmth[depth_mm.argmax()]
