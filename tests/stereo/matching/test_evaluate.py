"""Scores of maps whose faults are known."""

import numpy as np
import pytest

from inspector_app import Refusal, evaluate
from inspector_app.stereo.evaluate import TypeA, depth_uncertainty
from inspector_app.stereo.rectify import rectify
from tests.scenes import make_rig


def step():
    truth = np.full((10, 100), 10, np.float32)
    truth[:, 60:] = 20
    return truth


def test_regions_and_rates():
    truth, found = step(), step()
    found[:, 20:24] += 2
    found[:, 60:62] += 4
    found[:, 50:55] = np.nan  # occluded
    regions = evaluate(found, truth).regions
    assert [errors.pixels for errors in regions.values()] == [800, 1000, 50]
    assert [errors.bad_percent for errors in regions.values()] == pytest.approx([7.5, 11, 40])
    assert [errors.d1_percent for errors in regions.values()] == pytest.approx([2.5, 7, 40])
    assert regions["all"].missing_percent == pytest.approx(5)
    assert regions["non-occluded"].end_point_px == pytest.approx(0.2)
    assert evaluate(found, truth, threshold_px=3).regions["non-occluded"].bad_percent == 2.5


def test_type_a_leaves_out_the_edges():
    truth = np.tile(step(), (30, 1))
    found = truth + np.random.default_rng(0).normal(-0.4, 2.131, truth.shape)
    found[:, 58:63] = 90
    type_a = evaluate(found, truth).type_a
    assert (type_a.sigma_px, type_a.bias_px) == pytest.approx((2.131, -0.4), abs=0.04)


def test_the_published_budget():
    frame = rectify(make_rig("rectified", (955, 579), 336.0, 80.0), (955, 579))
    depth = depth_uncertainty(TypeA(1, 2.131, -0.4), frame, np.full((2, 2), 22.4))
    assert (depth.standard_mm, depth.expanded_mm) == pytest.approx((114.2, 228.3), abs=0.05)


def test_an_empty_map_is_all_bad_and_an_unfit_truth_is_refused():
    nothing = np.full((10, 100), np.nan)
    result = evaluate(nothing, step())
    assert result.regions["all"].bad_percent == 100 and result.type_a is None
    for truth, words in (nothing, "no values"), (step()[:5], "100×5"):
        with pytest.raises(Refusal, match=words):
            evaluate(step(), truth)
