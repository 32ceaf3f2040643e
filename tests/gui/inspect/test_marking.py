import json

import numpy as np
import pytest
from PySide6.QtCore import Qt

import inspector_app
from inspector_app.cli.main import main
from inspector_app.gui.inspect import shapes
from inspector_app.gui.inspect.loupe import find_match
from inspector_app.inspection.results import results_json
from inspector_app.measure.annotation import TOOLS
from tests.gui.hands import RIGHT, drag_on, mouse, wheel, words

CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
SOUND_METAL = (100, 50), (220, 55), (215, 190), (105, 185)


def test_a_dragged_box_gives_the_numbers_of_the_command_line_and_python(
    hands, pit, pit_files, settle, capsys
):
    box = [round(number) for number in pit.defects[0].box]
    hands.box(*box)
    settle()
    in_window = hands.model.entry.measurement

    left, right, rig = map(str, pit_files)
    assert (
        main(["measure", left, right, "--rig", rig, "--box", ",".join(map(str, box)), "--json"])
        == 0
    )
    (printed,) = json.loads(capsys.readouterr().out)["measurements"]
    assert (
        printed["quantities"]
        == results_json(hands.model.inspection)["measurements"][0]["quantities"]
    )
    matched = inspector_app.reconstruct(
        inspector_app.read_pair(left, right), inspector_app.read_rig(rig)
    )
    in_python = inspector_app.measure_annotation(matched, inspector_app.Annotation.box(*box))
    assert in_python.quantities == in_window.quantities

    for name in ("length", "width", "depth"):
        found = in_window.quantities[name]
        assert found.value == pytest.approx(pit.defects[0].sizes[name], abs=2 * found.u95)
        assert str(found) in words(hands.inspect.panel)
    assert hands.inspect.relief.map.grid is in_window.depth_grid
    assert hands.inspect.relief.plot.profile is in_window.profile
    assert str(in_window.quantities["length"]) in [m.label for m in hands.inspect.cloud.view.marks]


def test_a_box_is_resized_moved_and_deleted_and_each_step_undoes(hands, pit):
    model = hands.model
    hands.drag((200, 160), (100, 80))
    hands.drag((200, 120), (230, 100))  # the right edge's handle
    hands.drag((150, 120), (140, 130))  # from inside
    hands.drag((150, 120), (900, 120))  # no farther than the photo's edge
    hands.key("Delete")
    assert not model.entries
    for expected in (
        ((189, 90), (319, 170)),
        ((90, 90), (220, 170)),
        ((100, 80), (230, 160)),
        ((100, 80), (200, 160)),
    ):
        hands.key("Z", CTRL)
        assert model.entry.annotation.points == expected
    for _ in range(3):
        hands.key("Z", CTRL)
    assert model.shot and not model.entries and not model.modified


def test_every_tool_measures_from_clicks_on_the_photo(hands, pit, settle):
    for name, tool in list(TOOLS.items())[1:]:
        hands.model.select(None)
        hands.inspect.toolbar.tools[name].trigger()
        points = SOUND_METAL[: tool.most_points]
        hands.click(*points)
        hands.key("Return")
        settle()
        entry = hands.model.entry
        assert (entry.annotation.tool, entry.annotation.points) == (name, points)
        assert entry.measurement.quantities
        assert all(
            str(q) in words(hands.inspect.panel) for q in entry.measurement.quantities.values()
        )
        hands.window.grab()
    assert len(hands.model.entries) == len(TOOLS) - 1


def test_a_length_picked_in_the_cloud_is_the_true_one(hands, pit, settle):
    ends_mm = pit.surface_at(np.array(SOUND_METAL[::2], float))[0]
    view = hands.inspect.cloud.view
    hands.key("L")
    for screen_xy in view.to_screen(ends_mm):
        drag_on(view, screen_xy)
    settle()
    assert hands.model.entry.annotation.points == pytest.approx(np.array(SOUND_METAL[::2]), abs=1.5)
    length = hands.model.entry.measurement.quantities["length"]
    assert length.value == pytest.approx(np.linalg.norm(ends_mm[0] - ends_mm[1]), abs=1)


def test_arrow_keys_nudge_a_point_and_undo_as_one(hands, pit, settle):
    hands.key("L")
    hands.click((100, 50))
    hands.key("Up")
    hands.click((220, 55))
    hands.key("Right")
    hands.key("Down", SHIFT)
    assert hands.model.entry.annotation.points == ((100, 49), (221, 55.1))
    settle()
    hands.window.grab()
    hands.key("Z", CTRL)
    assert hands.model.entry.annotation.points == ((100, 49), (220, 55))


def test_the_loupe_shows_the_true_match_or_why_there_is_none(hands, pit):
    xy, matched = np.array([200.0, 60.0]), hands.model.reconstruction
    true_right_xy = pit.rig.project(pit.surface_at(xy[None])[0])[1][0]
    assert find_match(matched, xy) == pytest.approx(true_right_xy, abs=0.5)
    assert isinstance(find_match(matched, np.array([2.0, 100.0])), str)


def test_escape_gives_up_a_gesture_and_then_the_tool(hands, pit):
    photo = hands.photo
    mouse(photo, "Press", photo.to_screen((100, 80)))
    mouse(photo, "Move", photo.to_screen((150, 120)))
    hands.key("Escape")
    mouse(photo, "Release", photo.to_screen((150, 120)))
    hands.key("A")
    hands.click(*SOUND_METAL)
    hands.key("Escape")
    hands.key("Return")
    assert not hands.model.entries and hands.inspect.marking.tool == "area"
    hands.key("Escape")
    assert hands.inspect.marking.tool == "box"


def test_marks_keep_their_place_under_zoom_and_a_right_drag_only_pans(hands, pit):
    wheel(hands.photo, (300, 300), 3)
    hands.drag((150, 100), (170, 110), button=RIGHT)
    hands.box(120, 90, 40, 30)
    assert [entry.annotation.points for entry in hands.model.entries] == [((120, 90), (160, 120))]


def test_a_box_beside_the_photo_is_refused_with_a_remedy(hands, pit):
    hands.box(100, -30, 50, 20)
    assert "outside the photo. Mark" in words(hands.inspect.toolbar)
    assert not hands.model.entries


def test_a_corrected_outline_and_a_chosen_reference_are_measured(hands, pit, settle):
    hands.box(*pit.defects[0].box)
    settle()
    found = hands.model.entry.measurement
    middle = found.outline_xy.mean(axis=0)
    hands.press("Correct outline")
    hands.drag(*middle + 0.8 * (found.outline_xy - middle))
    settle()
    area = hands.model.entry.measurement.quantities["area"].value
    assert area == pytest.approx(0.64 * found.quantities["area"].value, rel=0.05)
    assert "corrected by hand" in words(hands.inspect.panel)
    hands.press("Use the outline that was found")
    hands.inspect.panel.details.reference.activated.emit(3)
    settle()
    result = hands.model.entry.measurement
    assert result.reference.shape == "quadric" and not result.outline_corrected


@pytest.mark.parametrize("seed", range(8))
def test_a_short_stroke_replaces_only_the_stretch_of_outline_that_it_spans(seed):
    random = np.random.default_rng(seed)
    turns = np.linspace(0, 2 * np.pi, 200, endpoint=False)[:: random.choice([1, -1])]
    circle = 50 * np.column_stack([np.cos(turns), np.sin(turns)])
    start = random.integers(200)
    chord = np.linspace(*circle[[start, (start + random.choice([50, -50])) % 200]], 10)
    x, y = np.transpose(shapes.redrawn(circle, chord))
    area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
    assert area == pytest.approx(50**2 * (0.75 * np.pi + 0.5), rel=0.01)
