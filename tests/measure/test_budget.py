from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from inspector_app.core.refusal import Refusal
from inspector_app.measure import budget
from inspector_app.simulate.rigs import make_rig
from inspector_app.stereo.rectify import rectify

POINTS_MM = np.array([[-10.0, -40, 240], [70, 50, 270], [30, 10, 258]])
FUNCTIONS = (
    lambda points: np.linalg.norm(points[1] - points[0]),
    lambda points: points[2, 2],
    lambda points: points[2, 2] - points[0, 2],
)


def errors(rig, rig_uncertainty=0.5):
    seen = SimpleNamespace(rectification=rectify(rig, rig.image_size), misalignment_px=0.0)
    return budget.calibration_errors(seen, POINTS_MM, rig_uncertainty)


def parts(rig, function):
    return {c.label: c.standard for c in budget.contributions(*errors(rig).of(function))}


@pytest.mark.parametrize("layout", ["toed-in", "vertical", "fisheye"])
def test_the_calibrations_part_is_the_scatter_of_rigs_drawn_from_its_covariance(layout):
    chance, rig = np.random.default_rng(1), make_rig(layout)
    lens = [0.8, 0.8, 0.5, 0.5, *[2e-4] * len(rig.left.distortion)]
    sigmas = np.array([*lens, *lens, 5e-4, 5e-4, 1e-4, 0.05, 0.05, 0.1])
    mixing = chance.normal(size=(len(sigmas), 8)) / np.sqrt(8) * sigmas[:, None]
    rig, pixels = replace(rig, covariance=mixing @ mixing.T), rig.project(POINTS_MM)
    drawn = rig.parameters + chance.normal(size=(600, 8)) @ mixing.T
    clouds = [rig.with_parameters(parameters).triangulate(*pixels) for parameters in drawn]
    for function in FUNCTIONS:
        stated = np.linalg.norm(list(parts(rig, function).values()))
        assert stated == pytest.approx(np.std([function(cloud) for cloud in clouds]), rel=0.1)


def test_a_scale_error_is_laid_to_the_baseline():
    rig = make_rig()
    step = np.concatenate([np.zeros(len(rig.parameters) - 3), 0.002 * rig.translation_mm])
    found = parts(replace(rig, covariance=np.outer(step, step)), FUNCTIONS[0])
    assert found.pop(budget.BASELINE) == pytest.approx(0.002 * FUNCTIONS[0](POINTS_MM), rel=1e-3)
    assert sum(found.values()) < 1e-5


def test_without_a_covariance_the_stated_share_is_used():
    share = pytest.approx(0.005 * 258)
    assert parts(make_rig(), FUNCTIONS[1]) == {budget.BASELINE: share, budget.FOCAL_LENGTH: share}


def test_only_points_beyond_the_boards_reach_are_widened():
    rig = make_rig()
    x, y = rig.left.project(POINTS_MM[2])
    covered = replace(rig, covered_xy=[x, y] + 30 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]))
    assert budget.UNCOVERED not in parts(covered, FUNCTIONS[1])
    assert parts(covered, FUNCTIONS[2])[budget.UNCOVERED] > 0.5


def test_parts_of_one_label_join_in_quadrature():
    (part,) = budget.contributions((budget.NOISE, 3), (budget.SHEEN, 0), (budget.NOISE, -4))
    assert (part.label, part.standard) == (budget.NOISE, 5) and part.remedy


def test_an_unknown_part_is_never_taken_for_zero():
    with pytest.raises(Refusal, match="uncertainty"):
        budget.contributions((budget.NOISE, 3), (budget.BASELINE, np.nan))
