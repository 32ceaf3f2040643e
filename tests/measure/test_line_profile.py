from dataclasses import replace

import numpy as np
import pytest

from inspector_app.measure import budget
from inspector_app.measure.annotation import Annotation, Limit
from inspector_app.measure.line_profile import _greatest
from inspector_app.measure.tools import measure_annotation
from inspector_app.measure.verdict import judge
from inspector_app.simulate.choices import LAYOUTS
from inspector_app.stereo.disparity_map import Origin
from tests import scenes
from tests.measure.rigged import matched, measure


def across_the_defect(scene, reach=(50, 8)):
    middle = scene.defects[0].outline_xy.mean(axis=0)
    return middle - reach, middle + reach


def true_depths(scene, ends, count):
    """Below the plate, where the line's first end lies on it."""
    view = matched(scene).rectification.left
    line_xy = view.to_photo(np.linspace(*view.from_photo(np.array(ends)), count))
    points, normals = scene.surface_at(line_xy)
    return (points[0] - points) @ normals[0]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_pits_profile_against_the_truth(layout):
    scene = scenes.small_pit(layout)
    ends = across_the_defect(scene)
    result = measure(scene, "profile", *ends)
    profile, (length, depth, height) = result.profile, result.quantities.values()
    truth = true_depths(scene, ends, len(profile.depth_mm))
    misses = np.abs(profile.depth_mm - truth) / profile.u95_mm
    assert np.mean(misses < 1) > 0.85 and misses.max() < 3
    assert abs(depth.value - truth.max()) < depth.u95 < truth.max()
    assert abs(depth.value - truth.max()) < 0.35 and np.median(profile.u95_mm) < 0.6
    assert 0 <= height.value <= height.u95 and not depth.at_least
    assert profile.along_mm[[0, -1]].tolist() == [0, length.value]
    assert (np.diff(profile.along_mm) >= 0).all()


def test_a_bump_on_a_part_that_leans_sideways_is_measured_along_the_normal():
    bump = scenes.Defect("bump", (0, 0), 30, 30, 4.0)
    part = scenes.Part((bump,), "rusty", pose=scenes.Pose(tilt_deg=(40.0, 0.0)))
    scene = scenes.rendered(scenes.Scene(part, scenes.small_pit().rig))
    ends = np.subtract(across_the_defect(scene, (55, 0)), (0, 4))
    result = measure(scene, "profile", *ends)
    height, truth = result.quantities["height"], -true_depths(scene, ends, 200).min()
    assert abs(height.value - truth) < height.u95 < 0.15 * truth
    assert np.nanmin(result.profile.depth_mm) < -3


def test_sound_metal_has_neither_depth_nor_height():
    for y in 30, 55, 190, 215:
        result = measure(scenes.small_pit(), "profile", (110, y), (290, y))
        for name in "depth", "height":
            assert result.quantities[name].value <= result.quantities[name].u95 < 0.8


def test_a_filled_floor_gives_a_bound_that_fails_but_never_passes():
    scene = scenes.small_pit()
    whole, ends = matched(scene), across_the_defect(scene)
    x, y = whole.rectification.left.from_photo(np.mean(ends, axis=0)).astype(int)
    origin = whole.map.origin.copy()
    origin[y - 10 : y + 10, x - 8 : x + 8] = Origin.FILLED
    filled = replace(whole, map=replace(whole.map, origin=origin))
    result = measure_annotation(filled, Annotation("profile", tuple(map(tuple, ends))))
    depth = result.quantities["depth"]
    assert depth.at_least and 1.2 < depth.value < 2.5 and "unseen" in result.notes[0]
    assert 12 <= np.isnan(result.profile.depth_mm).sum() <= 20
    verdicts = judge(result, [Limit("depth", 1), Limit("depth", 50), Limit("height", 50)])
    assert [verdict.outcome for verdict in verdicts] == ["fail", "undecided", "undecided"]


@pytest.mark.parametrize("true_peak", [0, 3, 20])
def test_noise_does_not_lift_a_maximum_out_of_its_interval(true_peak):
    chance, places, held = np.random.default_rng(0), np.arange(1000), []
    kernel = np.exp(-((np.arange(-15, 16) / 4) ** 2) / 2)
    sigma, shape = np.ones(1000), true_peak * np.exp(-(((places - 500) / 200) ** 8))
    for _ in range(200):
        noise = np.convolve(chance.normal(size=1030), kernel / np.linalg.norm(kernel), "valid")
        most = _greatest(shape + noise, 2 * sigma, [(budget.NOISE, sigma)], 4 * sigma)
        held.append(abs(most.value - true_peak) <= most.u95 + 1e-9)
        assert most.u95 < 4.5
    assert np.mean(held) >= 0.93
