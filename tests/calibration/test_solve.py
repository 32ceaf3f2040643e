from dataclasses import replace

import numpy as np
import pytest

from inspector_app.calibration.bundle import Observations
from inspector_app.calibration.centres import Sighting
from inspector_app.calibration.first_guess import first_guess
from inspector_app.calibration.lens_models import RATIONAL, with_model
from inspector_app.calibration.solve import solve
from inspector_app.core.refusal import Refusal
from tests.calibration.exact_views import SMALL, collection, good_poses, length_errors, with_view
from tests.scenes import Pose, make_rig


def reversed_in_right_eye(views, *numbers):
    for number in numbers:
        views = with_view(views, number, right=Sighting(views.views[number].right.xy[::-1], 1.0))
    return views


@pytest.mark.parametrize("model", [None, RATIONAL])
def test_derivatives_agree_with_differences(model):
    xy = np.array([[eye.xy for eye in view.eyes] for view in collection().views[:3]])
    observations = Observations(SMALL.points_mm - SMALL.points_mm.mean(0), xy)
    fit = first_guess(observations, (640, 480), [np.arange(35)])[0]
    estimate = (with_model(fit, model) if model else fit).estimate
    estimate.views[:, 6:] = 0
    pixels, jacobian = estimate.linearise(observations)
    for term, step in enumerate(1e-6 * np.eye(jacobian.shape[-1])):
        moved = estimate.moved(step[:-15], step[-15:]).predict(observations)
        assert (moved - pixels) / 1e-6 == pytest.approx(jacobian[..., term], rel=1e-3, abs=2e-3)


@pytest.mark.parametrize("layout", ["swapped", "vertical", "fisheye"])
def test_any_layout_measures_right(layout):
    rig = make_rig(layout)
    calibration = solve(collection(rig=rig, noise_px=0.02))
    assert calibration.rig.translation_mm == pytest.approx(rig.translation_mm, abs=0.3)
    assert np.abs(length_errors(calibration, rig)[0]).max() < 0.002
    assert calibration.rig.left.fisheye == (layout == "fisheye")


def test_repairs_corners_reversed_in_one_eye():
    calibration = solve(reversed_in_right_eye(collection(good_poses(15)), 0, 6, 7))
    assert [n for n, result in enumerate(calibration.results) if result.repaired] == [0, 6, 7]
    assert len(calibration.used) == 15 and calibration.error_px < 0.08


def test_sets_bad_views_aside_and_says_why():
    views = collection(good_poses(14))
    first = views.views
    views = with_view(views, 0, left=replace(first[0].left, blur_px=4.0))
    views = with_view(views, 1, right=Sighting(first[1].right.xy + np.array([3.0, 2.0])))
    views = with_view(views, 2, left=first[2].right, right=first[2].left)
    views = with_view(with_view(views, 3, left=None, right=None), 4, size=(320, 240))
    calibration = solve(with_view(views, 5, left=None), left_out={6})
    assert [result.remark for result in calibration.results[:8]] == [
        "blurred",
        "moved between the eyes",
        "moved between the eyes",
        "no board found",
        "another photo size",
        "one eye only",
        "left out",
        "",
    ]
    assert np.abs(length_errors(calibration)[0]).max() < 0.005


@pytest.mark.parametrize("tilt_deg", [(0, 0), (25, 0)])
def test_refuses_views_that_are_all_face_on_or_all_alike(tilt_deg):
    chance = np.random.default_rng(0)
    places = chance.uniform(-40, 40, (20, 3))
    poses = [Pose(550 + z, tuple(chance.normal(tilt_deg, 2)), z / 3, (x, y)) for x, y, z in places]
    with pytest.raises(Refusal, match=r"however low its residual.*left edge tilted away"):
        solve(collection(poses))


def test_refuses_too_few_mispaired_and_identical_views():
    views = collection()
    every = views.views
    unfit = {
        "Too few pairs": every[:3],
        "disagree": [replace(view, right=every[n - 1].right) for n, view in enumerate(every)],
        "same photos": [replace(view, right=view.left) for view in every],
    }
    for cause, chosen in unfit.items():
        with pytest.raises(Refusal, match=cause):
            solve(replace(views, views=tuple(chosen)))


def test_a_board_that_stays_in_the_centre_gives_a_simple_lens_and_says_where_it_holds():
    from inspector_app.calibration.uncertainty import length_uncertainty

    poses = [replace(pose, distance_mm=900, offset_mm=(0, 0)) for pose in good_poses(12)]
    calibration = solve(collection(poses))
    rig = calibration.rig
    assert calibration.model == "pinhole with 2 terms"
    assert calibration.covered_share < 0.1 and "Outside the covered area" in calibration.advice[-1]
    ends = np.array([[[0, 0, 900], [40, 0, 900]], [[330, 260, 900], [370, 260, 900]]], float)
    middle, corner = length_uncertainty(rig, rig.covariance, ends)
    assert corner > 5 * middle
    found = rig.triangulate(*make_rig().project(ends[1]))
    assert np.linalg.norm(found[0] - found[1]) == pytest.approx(40, abs=2.5 * corner)


def test_the_covariance_agrees_with_sampling():
    faults = {"ripple_px": 0.08, "bow_mm": 0.3, "stretch": 0.001}
    calibrations = [solve(collection(good_poses(8), seed=seed, **faults)) for seed in range(8)]
    lengths = np.concatenate([length_errors(calibration)[1] for calibration in calibrations])
    parameters = np.array(
        [
            (rig.parameters - make_rig().parameters)[chosen]
            / np.diag(rig.covariance)[chosen] ** 0.5
            for rig in (calibration.rig for calibration in calibrations)
            for chosen in [np.r_[:4, -6:0]]
            if not rig.left.fisheye
        ]
    )
    for scores in (lengths, parameters):
        assert 0.5 < np.sqrt(np.mean(scores**2)) < 1.3
        assert np.mean(np.abs(scores) < 2) > 0.9


def test_the_pitch_uncertainty_reaches_the_baseline_and_the_verdict():
    calibration = solve(collection(board=replace(SMALL, pitch_uncertainty_mm=0.3)))
    assert np.sqrt(calibration.rig.covariance[-3, -3]) == pytest.approx(0.01 * 50, rel=0.03)
    assert "± 2 mm on a length of 100 mm" in calibration.verdict
