from dataclasses import replace

import numpy as np
import pytest

from inspector_app.core.pair import Pair, Photo
from inspector_app.measure import bowl, outlines
from inspector_app.measure.annotation import Annotation, Limit
from inspector_app.measure.tools import measure_annotation
from inspector_app.measure.verdict import judge
from inspector_app.simulate.choices import LAYOUTS
from inspector_app.stereo.reconstruct import reconstruct
from tests import scenes
from tests.measure.coverage import rendered, trials
from tests.measure.rigged import matched
from tests.scenes import Defect, Part, Scene


def box(scene, defect=0, **changes):
    annotation = replace(Annotation.box(*scene.defects[defect].box), **changes)
    return measure_annotation(matched(scene), annotation, 0)


def assert_holds(result, truth, names, widest=0.25):
    for name in names:
        quantity = result.quantities[name]
        assert abs(quantity.value - truth.sizes[name]) < 2 * quantity.u95, (name, str(quantity))
        assert quantity.u95 < widest * abs(truth.sizes[name]), (name, str(quantity))


def small(*defects, finish="millscale"):
    return scenes.rendered(Scene(Part(defects, finish), scenes.small_pit().rig))


def painted_over(scene, value, radius_mm):
    """Reconstruct a scene whose pit has an even disc on its floor, in both photos."""
    middle_xy = scene.defects[0].outline_xy.mean(axis=0)
    floor_mm, photos = scene.surface_at(middle_xy[None])[0], []
    for pixels, at in zip((scene.left, scene.right), scene.rig.project(floor_mm), strict=True):
        y, x = np.indices(pixels.shape[:2])
        disc = np.hypot(x - at[0, 0], y - at[0, 1]) < radius_mm * 560 / floor_mm[0, 2]
        photos.append(Photo(np.where(disc[..., None], np.uint8(value), pixels)))
    return reconstruct(Pair(*photos), scene.rig)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_pit_through_every_kind_of_rig(layout):
    scene = scenes.small_pit(layout)
    result = box(scene)
    assert (result.kind, result.reference.shape) == ("pit", "plane")
    assert_holds(result, scene.defects[0], ("length", "width", "area"), widest=0.07)
    assert_holds(result, scene.defects[0], ("depth", "volume"), widest=0.4)
    at_the_deepest = result.profile.u95_mm[np.nanargmax(result.profile.depth_mm)]
    assert at_the_deepest > 0.95 * result.quantities["depth"].u95
    gaps = np.linalg.norm(result.outline_xy[:, None] - scene.defects[0].outline_xy, axis=2)
    assert np.median(gaps.min(axis=1)) < 0.6


@pytest.mark.parametrize("index", range(len(scenes.EVERY_KIND)))
def test_every_kind_of_defect_is_named_and_sized(index):
    scene, shape = scenes.plate(), scenes.EVERY_KIND[index].shape
    result, truth = box(scene, index), scene.defects[index]
    assert result.kind == truth.kind, result.refused
    names = {
        "dent": ["depth"],
        "none": [],
        "hole": ["length", "width"],
        "stain": ["length", "area"],
    }
    assert_holds(result, truth, names.get(shape, ["length", "width", "depth", "volume"]), 0.35)
    if shape == "stain":
        assert abs(result.quantities["depth"].value) < 1.5 * result.quantities["depth"].u95 < 0.6
    if shape == "hole":
        assert not {"depth", "volume"} & set(result.quantities)
    if shape == "none":
        assert not result.quantities and 0.2 < result.detection_limit_mm < 2


def test_a_pipe_gives_its_radius_extents_and_axial_profile():
    scene = scenes.pipe()
    result = box(scene)
    assert result.reference.shape == "cylinder"
    assert result.reference.radius_mm == pytest.approx(57, rel=0.02)
    assert_holds(result, scene.defects[0], ("length", "width", "depth", "volume"))
    extents = [result.quantities[name].value for name in ("axial", "circumferential")]
    assert extents == pytest.approx(np.ptp(scenes.PIT.outline_mm, axis=0), rel=0.03)
    depth = result.quantities["depth"]
    assert "axis" in result.profile.title
    assert np.nanmax(result.profile.depth_mm) == pytest.approx(depth.value, rel=0.03)
    assert np.nanmax(result.depth_grid.depth_mm) == pytest.approx(depth.value, rel=0.03)
    floor_mm = scene.surface_at(np.array([result.deepest_xy]))[0][0]
    assert np.linalg.norm(result.deepest_mm - floor_mm) < 0.4


def test_the_operator_can_override_the_reference():
    assert box(scenes.pipe(), reference="quadric").reference.shape == "quadric"


def test_a_corrected_outline_gives_the_sizes():
    scene = scenes.small_pit()
    true_xy = scene.defects[0].outline_xy[::4]
    wider = true_xy.mean(axis=0) + 1.1 * (true_xy - true_xy.mean(axis=0))
    result = box(scene, outline=tuple(map(tuple, wider)))
    assert result.outline_corrected and result.kind == "pit"
    assert result.quantities["length"].value == pytest.approx(
        1.1 * scene.defects[0].sizes["length"], rel=0.01
    )


def test_the_same_defect_boxed_ten_ways_agrees_within_u95():
    scene, chance = scenes.small_pit(), np.random.default_rng(0)
    low, high = scene.defects[0].outline_xy.min(axis=0), scene.defects[0].outline_xy.max(axis=0)
    results = [
        box(
            scene,
            points=(tuple(low - chance.uniform(3, 35, 2)), tuple(high + chance.uniform(3, 35, 2))),
        )
        for _ in range(10)
    ]
    for name in ("length", "width", "area", "depth", "volume"):
        found = [result.quantities[name] for result in results]
        assert np.ptp([q.value for q in found]) < min(q.u95 for q in found), name


def test_a_neighbour_beside_the_box_does_not_bend_the_reference():
    scene = small(scenes.PIT, Defect("bump", (27, 8), 16, 14, 3.0))
    assert_holds(box(scene), scene.defects[0], ("length", "depth"), widest=0.3)


@pytest.mark.parametrize("width_px", [3, 6, 12, 24, 48])
def test_a_small_pit_is_measured_or_said_to_be_too_small(width_px):
    width_mm = width_px * 250 / 560
    scene = small(Defect("pit", (0, 0), width_mm, width_mm, 0.2 * width_mm))
    x, y = scene.defects[0].outline_xy.mean(axis=0) - 40
    result = box(scene, points=((x, y), (x + 80, y + 80)))
    if result.kind == "pit":
        assert_holds(result, scene.defects[0], {"length", "depth"} & set(result.quantities), 0.6)
    else:
        assert width_px < 24
        assert "too small for this distance" in result.notes[0]


def test_a_floor_that_glares_gives_a_bound_that_cannot_pass():
    scene = small(Defect("pit", (0, 0), 44, 38, 6.0, colour="corroded"))
    result = measure_annotation(painted_over(scene, 255, 10), Annotation.box(*scene.defects[0].box))
    depth = result.quantities["depth"]
    assert depth.at_least and 1.5 < depth.value < 6 and "volume" in result.withheld
    outcomes = [
        verdict.outcome for verdict in judge(result, [Limit("depth", 1), Limit("depth", 9)])
    ]
    assert outcomes == ["fail", "undecided"]


def test_a_highlight_that_moves_between_the_eyes_is_never_a_pit_or_a_bump():
    scene, (y, x) = small(), np.indices((240, 320))
    parallax = np.subtract(*scene.rig.project(scene.surface_at(np.array([[200.0, 120]]))[0]))[0]
    photos = [
        Photo(
            np.clip(
                pixels + 150 * np.exp(-((x - at) ** 2 + (y - row) ** 2) / 200)[..., None], 0, 255
            ).astype(np.uint8)
        )
        for pixels, at, row in (
            (scene.left, 200, 120),
            (scene.right, 194 - parallax[0], 120 - parallax[1]),
        )
    ]
    result = measure_annotation(
        reconstruct(Pair(*photos), scene.rig), Annotation.box(160, 80, 80, 80)
    )
    assert result.kind not in ("pit", "bump", "hole")


def test_brushed_metal_is_never_passed_as_sound():
    result = box(scenes.plate(finish="brushed"), 7)
    assert result.refused and "matte" in result.refused


@pytest.mark.parametrize(
    ("corners", "cause"),
    [(((400, 10), (500, 60)), "outside the photo"), (((100, 100), (105, 160)), "pixels across")],
)
def test_an_unusable_box_is_refused(corners, cause):
    result = box(scenes.small_pit(), points=corners)
    assert cause in result.refused and not result.quantities


def test_any_box_ends_in_finite_numbers_or_a_refusal():
    chance = np.random.default_rng(3)
    for scene in (scenes.plate(), scenes.plate(finish="brushed"), scenes.pipe()):
        for _ in range(8):
            corners = chance.uniform(-20, [660, 500], 2) + chance.uniform(-110, 110, (2, 2))
            reference = str(chance.choice(["auto", "plane", "cylinder", "quadric"]))
            result = box(scene, points=tuple(map(tuple, corners)), reference=reference)
            assert bool(result.refused) != bool(result.kind)
            assert all(
                np.isfinite(q.value) and 0 < q.u95 < np.inf for q in result.quantities.values()
            )


def test_a_bowls_outline_is_where_its_reach_is_one():
    chance = np.random.default_rng(0)
    for _ in range(20):
        parameters = np.zeros(bowl.COUNT)
        parameters[: bowl.DEPTH] = chance.uniform([0, 0, -3, 2, 2, 0, -4], [99, 99, 3, 3, 3, 30, 4])
        parameters[bowl.LOBES :] = chance.normal(0, 0.02, len(bowl.ORDERS))
        outline = bowl.outlines_of(parameters[None])[0]
        assert bowl.chart(parameters, outline)[0] == pytest.approx(1, abs=0.01)
        assert outlines.signed_area(outline) > 0


def test_intervals_hold_on_wavy_defocused_parts_under_a_wrong_calibration():
    sizes = [size for seed in range(500, 505) for size in trials(rendered(seed, (800, 600)))[0]]
    scaled = np.array([size.error / size.u95 for size in sizes if np.isfinite(size.error)])
    assert len(scaled) > 0.85 * len(sizes) > 60
    assert np.mean(scaled <= 1) >= 0.88 and np.mean(scaled > 3) <= 0.02
    assert np.median(scaled) > 0.17
