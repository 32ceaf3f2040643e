from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from inspector_app.core.pair import Pair, Photo
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Verification
from inspector_app.measure.annotation import TOOLS, Annotation
from inspector_app.measure.tools import measure_annotation
from inspector_app.measure.verification import verify
from inspector_app.simulate.choices import LAYOUTS
from inspector_app.stereo.reconstruct import reconstruct
from tests import scenes
from tests.measure.rigged import matched, measure

norm = np.linalg.norm
# From the pit's middle to sound metal that every layout's two eyes see.
ROUND_THE_PIT = np.array([[-48, -40], [46, -42], [47, 41], [-45, 43]])


def true_answers(a, b, c, d, floor):
    """Each tool's marks, by their place among the arguments, and its quantities."""
    sides = [norm(q - p) for p, q in ((a, b), (b, c), (c, d), (d, a))]
    along = (b - a) / sides[0]
    plane = np.linalg.solve([a, b, c], np.ones(3))
    corner = np.arccos((a - b) @ (c - b) / sides[0] / sides[1])
    return {
        "point": ([0], {"x": a[0], "y": a[1], "z": a[2], "range": norm(a)}),
        "length": ([0, 2], {"length": norm(c - a)}),
        "polyline": ([0, 4, 1], {"length": norm(floor - a) + norm(b - floor)}),
        "point-line": ([0, 1, 2], {"distance": norm(c - a - (c - a) @ along * along)}),
        "plane-depth": ([0, 1, 2, 4], {"depth": (plane @ floor - 1) / norm(plane)}),
        "area": ([0, 1, 2, 3], {"area": norm(np.cross(c - a, d - b)) / 2, "perimeter": sum(sides)}),
        "angle": ([0, 1, 2], {"angle": np.degrees(corner)}),
    }


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_point_tool_against_the_truth(layout):
    scene = scenes.small_pit(layout)
    middle = scene.defects[0].outline_xy.mean(axis=0)
    marks = np.vstack([middle + ROUND_THE_PIT, middle])
    points, normals = scene.surface_at(marks)
    answers, misses = true_answers(*points), []
    assert set(answers) == set(TOOLS) - {"box", "profile"}
    for tool, (used, truth) in answers.items():
        result = measure(scene, tool, *marks[used])
        assert set(result.quantities) == set(truth), result.refused
        for name, quantity in result.quantities.items():
            misses.append(abs(quantity.value - truth[name]) / quantity.u95)
            assert quantity.value == pytest.approx(truth[name], abs=0.4, rel=0.002), (tool, name)
            assert 4 in used or quantity.u95 < max(0.6, 0.01 * truth[name]), (tool, name)
        if tool == "point":
            turn_deg = np.degrees(np.arccos(min(abs(normals[0] @ result.normal.direction), 1)))
            assert turn_deg < 1.5 * result.normal.u95_deg < 10
            assert points[0] @ result.normal.direction < 0
    assert max(misses) < 2 and np.median(misses) < 1


def test_depth_from_a_plane_keeps_its_sign_in_either_order():
    scene = scenes.small_pit()
    middle = scene.defects[0].outline_xy.mean(axis=0)
    for plane in ROUND_THE_PIT[:3], ROUND_THE_PIT[2::-1]:
        depth = measure(scene, "plane-depth", *(middle + plane), middle).quantities["depth"]
        assert depth.value == pytest.approx(2.5, abs=0.4)


def test_a_rig_of_unknown_quality_widens_a_length_by_its_share():
    result = measure(scenes.small_pit(), "length", (130, 60), (260, 190), rig_uncertainty=0.5)
    length = result.quantities["length"]
    assert length.u95 == pytest.approx(0.01 * length.value, rel=0.05)


@pytest.mark.parametrize("side", [(1, 0), (-1, 0), (0, 1), (0, -1)])
@pytest.mark.parametrize("reach_mm", [24.5, 25])
def test_a_point_at_a_parts_edge_takes_the_near_surface(side, reach_mm):
    part = scenes.Part(finish="rusty", size_mm=(50.0, 50.0), background_mm=40.0)
    scene = scenes.rendered(scenes.Scene(part, scenes.small_pit().rig))
    rotation, centre = part.pose.left_from_subject(scene.rig)
    edge_mm = centre + rotation[:, :2] @ side * reach_mm
    result = measure(scene, "point", scene.rig.left.project(edge_mm))
    assert result.refused is None
    z = result.quantities["z"]
    assert abs(z.value - edge_mm[2]) < 1.5 * z.u95 < 5


def test_a_point_on_a_needles_tip_takes_the_needle():
    scene = scenes.cell()
    cell = scene.scene.subject
    rotation, centre = cell.pose.left_from_subject(scene.rig)
    tip_mm = centre + rotation @ cell.needles[0].end_mm
    result = measure(scene, "point", scene.rig.left.project(tip_mm))
    assert result.refused is None
    z = result.quantities["z"]
    behind_mm = scene.surface_at(np.add(scene.rig.left.project(tip_mm), (8, 0)))[0][2] - tip_mm[2]
    assert abs(z.value - tip_mm[2]) < min(1.5 * z.u95, behind_mm / 3)


@cache
def spoilt(level):
    """The small plate with one even patch, at the same place of the metal in both photos."""
    scene, photos = scenes.small_pit(), []
    centres = scene.rig.project(scene.surface_at(np.array([200.0, 120.0]))[0])
    rows, columns = np.mgrid[:240, :320]
    noise = np.random.default_rng(0).normal(0, 1.5 * (level < 255), (2, 240, 320, 1))
    for pixels, (x, y), grain in zip((scene.left, scene.right), centres, noise, strict=True):
        share = np.clip((62 - np.hypot(columns - x, rows - y)) / 14, 0, 1)[..., None]
        photos.append(Photo((pixels * (1 - share) + (level + grain) * share).astype(np.uint8)))
    return reconstruct(Pair(*photos), scene.rig)


@pytest.mark.parametrize(("level", "cause"), [(255, "glare"), (95, "texture")])
def test_a_point_without_evidence_is_refused_by_its_number(level, cause):
    result = measure_annotation(spoilt(level), Annotation("length", ((120, 200), (200, 120))))
    assert not result.quantities
    assert result.refused.startswith("Point 2") and cause in result.refused


@pytest.mark.parametrize("level", [255, 95])
def test_a_profile_has_no_value_without_evidence(level):
    result = measure_annotation(spoilt(level), Annotation("profile", ((125, 120), (275, 120))))
    middle = np.abs(np.linspace(125, 275, len(result.profile.depth_mm)) - 200) < 35
    assert np.isnan(result.profile.depth_mm[middle]).all()
    assert np.isnan(result.profile.u95_mm[middle]).all()
    assert set(result.quantities) == {"length"} and "unseen" in result.withheld["depth"]


@pytest.mark.parametrize(
    ("tool", "marks", "cause"),
    [
        ("point", [(320, 100)], "outside the photo"),
        ("length", [(150, 100), (150, -3)], "outside the photo"),
        ("point", [(8, 120)], "camera"),
        ("length", [(150, 100), (150.4, 100)], "one pixel"),
        ("profile", [(150, 100), (150, 100)], "one pixel"),
        ("angle", [(150, 100), (200, 100), (200, 100)], "one pixel"),
        ("point-line", [(150, 100), (150, 100), (200, 60)], "one pixel"),
        ("plane-depth", [(150, 60), (200, 110), (250, 160), (150, 160)], "in a line"),
        ("area", [(150, 60), (250, 160), (250, 60), (150, 160)], "crosses itself"),
        ("area", [(150, 60), (200, 110), (250, 160)], "in a line"),
    ],
)
def test_marks_that_fix_nothing_are_refused(tool, marks, cause):
    result = measure(scenes.small_pit(), tool, *marks)
    assert cause in result.refused and not result.quantities


def test_rows_that_have_drifted_widen_the_interval():
    steady, mark = matched(scenes.small_pit()), Annotation("point", ((150, 60),))
    before, after = (
        measure_annotation(replace(steady, misalignment_px=px), mark, 0).quantities["z"]
        for px in (0, 0.5)
    )
    assert after.u95 == pytest.approx(2 * 0.5 * after.value**2 / (560 * 35), rel=0.1)
    assert before.u95 < after.u95 / 5


def test_a_failed_verification_widens_every_interval_until_one_passes():
    whole, marks = matched(scenes.small_pit()), Annotation("length", ((130, 60), (260, 190)))
    failed, passed = Verification("", 100, 103, 0.5, False), Verification("", 100, 100, 0.5, True)
    for history, share in ((passed, failed), 0.06), ((failed, passed), 0):
        rig = replace(whole.rectification.rig, verifications=history)
        checked = replace(whole, rectification=replace(whole.rectification, rig=rig))
        result = measure_annotation(checked, marks, 0)
        length = result.quantities["length"]
        assert length.u95 / length.value == pytest.approx(share, abs=0.002)
        assert ("verification by 3 %" in "".join(result.notes)) == bool(share)


def test_a_wrong_rig_fails_its_verification_twice():
    whole, ends = matched(scenes.small_pit()), ((130, 60), (260, 190))
    true_mm = norm(np.subtract(*scenes.small_pit().surface_at(np.array(ends))[0]))
    for _ in range(2):
        rig = verify(whole, ends, 1.03 * true_mm)
        whole = replace(whole, rectification=replace(whole.rectification, rig=rig))
    assert [check.passed for check in rig.verifications] == [False, False]


def test_impossible_requests_raise():
    for tool, marks in ("length", ((1, 2),)), ("point", ((np.nan, 2),)), ("ruler", ((1, 2),)):
        with pytest.raises(Refusal):
            Annotation(tool, marks)
    with pytest.raises(Refusal, match="per cent"):
        measure(scenes.small_pit(), "point", (150, 60), rig_uncertainty=-1)
