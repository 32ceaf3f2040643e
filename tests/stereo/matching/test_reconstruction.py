"""Rendered metal parts, from the photos to the cloud."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from inspector_app import Refusal, build_cloud, reconstruct
from inspector_app.core.photo_files import swapped
from inspector_app.stereo.disparity_map import Origin
from inspector_app.stereo.settings import MatchSettings
from tests import scenes


@cache
def reconstructed(rendering):
    return reconstruct(rendering.pair, rendering.rig)


@pytest.mark.parametrize("layout", ["parallel", "toed-in", "swapped", "vertical"])
def test_the_cloud_lies_on_the_part(layout):
    rendering = scenes.small_pit(layout)
    found, truth = reconstructed(rendering), scenes.truth(rendering)
    cloud = build_cloud(found)
    x, y = cloud.rectified_xy.T
    true_mm = found.rectification.points_mm(cloud.rectified_xy, truth.disparity[y, x])
    error_mm = np.abs(cloud.points_mm - true_mm)[:, 2]
    assert len(x) > 0.9 * truth.visible.sum() and truth.visible[y, x].mean() > 0.99
    assert np.median(error_mm) < 0.1 and np.mean(error_mm > 2 * cloud.sigma_z_mm) < 0.15
    assert np.array_equal(cloud.colours, found.left_rgb[y, x])
    assert (found.map.origin[~found.rectification.left.seen()] == Origin.OUTSIDE).all()


@pytest.mark.parametrize("finish", ["brushed", "painted"])
def test_hard_finishes_are_right_or_say_so(finish):
    rendering = scenes.plate(finish=finish)
    found, truth = reconstructed(rendering).map, scenes.truth(rendering)
    evidence = (found.origin <= Origin.COARSE) & truth.visible
    error = np.abs(found.disparity - truth.disparity)[evidence]
    assert evidence.sum() > 0.5 * truth.visible.sum() and np.median(error) < 0.5
    assert np.mean(error > 6 * found.sigma[evidence]) < 0.03


def test_every_source_of_a_map_ends_on_the_intensities():
    rendering = scenes.small_pit()
    truth = scenes.truth(rendering)
    pit = truth.visible & (np.hypot(*(np.indices(truth.visible.shape).T - [125, 165]).T) < 60)
    for found in (
        reconstruct(rendering.pair, rendering.rig, MatchSettings("pyramid-sgbm")),
        reconstruct(rendering.pair, rendering.rig, disparity=np.round(truth.disparity)),
    ):
        raw, finished = (np.abs(m.disparity - truth.disparity)[pit] for m in (found.raw, found.map))
        assert np.nanmedian(finished) < min(0.04, np.nanmedian(raw) / 2)


def test_unfit_input_is_refused():
    rendering = scenes.small_pit()
    with pytest.raises(Refusal):
        reconstruct(swapped(rendering.pair), rendering.rig)
    with pytest.raises(Refusal, match="20×10"):
        reconstruct(rendering.pair, rendering.rig, disparity=np.ones((10, 20), np.float32))


def test_the_cloud_drops_what_flies_what_is_too_far_and_what_was_filled():
    found = reconstructed(scenes.small_pit())
    shape, far = found.map.disparity.shape, found.rectification.disparity_at_infinity
    disparity, origin = np.full(shape, far + 40, np.float32), np.zeros(shape, np.uint8)
    disparity[:, 100], disparity[:, 101:200], disparity[:, 200:] = far + 30, far + 20, far + 1
    origin[:, :10] = Origin.FILLED
    sigma = np.full(shape, 0.1, np.float32)
    found = replace(found, map=replace(found.map, disparity=disparity, origin=origin, sigma=sigma))
    cloud = build_cloud(found)
    assert set(cloud.rectified_xy[:, 0]) == set(range(10, 200)) - {100}
    parallax = np.where(cloud.rectified_xy[:, 0] < 100, 40, 20)
    assert np.allclose(cloud.sigma_z_mm, cloud.points_mm[:, 2] * 0.1 / parallax, rtol=1e-4)
    assert build_cloud(found, filled=True).rectified_xy[:, 0].min() == 0
    assert 500 < len(build_cloud(found, most_points=2000).points_mm) <= 2000
    region = np.zeros(shape, bool)
    assert build_cloud(found, region=region).points_mm.shape == (0, 3)
    region[5:8, 20:24] = True
    assert len(build_cloud(found, region=region).points_mm) == 12
