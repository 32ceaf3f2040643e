"""Pyramid SGBM, the baselines, the range finder, and what `match` accepts."""

import numpy as np
import pytest

from inspector_app import Refusal, match
from inspector_app.stereo.disparity_map import Origin
from inspector_app.stereo.matching import plain_views
from inspector_app.stereo.search_range import feature_range, search_range
from inspector_app.stereo.settings import METHODS
from tests.stereo.matching.pairs import surface, terraces

Y, X = np.indices((160, 320), np.float32)


@pytest.mark.parametrize("method", METHODS[1:])
@pytest.mark.parametrize("disparity", [-12.0, 70.0])
def test_each_method_matches_every_column_that_both_see(method, disparity):
    found = match(*surface(np.full(X.shape, disparity)), method=method)
    there = X - disparity
    both = (there >= 8) & (there < X.shape[1] - 8)
    assert (np.abs(found.disparity - disparity)[both] < 0.5).mean() > 0.98
    assert not found.classes.any()


def test_pyramid_sgbm_is_sub_pixel_and_marks_what_it_fills():
    truth = 10 + X / 37
    found = match(*surface(truth), method="pyramid-sgbm")
    assert np.nanmedian(np.abs(found.disparity - truth)) < 0.1
    left, right, _, _ = terraces((240, 420), 24, nearest=30)
    occluded = match(left, right, method="pyramid-sgbm").origin[85:115, 230:248]
    assert np.mean(occluded >= Origin.FILLED) > 0.9


def test_features_find_a_signed_range():
    low, high = feature_range(*plain_views(*surface(-30 + X / 16)))
    assert -34 < low < -24 and -16 < high < -6


def test_a_weak_texture_still_has_a_range():
    views = plain_views(*surface(40 + X / 16, contrast=2.5, grain=(3, 3)))
    assert feature_range(*views) is None
    low, high = search_range(*views)
    assert 10 < low < 45 and 58 < high < 90


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(1, 1), (3, 40), (40, 3), (50, 70)])
def test_tiny_and_constant_images_do_no_harm(method, shape):
    noise = np.random.default_rng(0).integers(0, 255, shape, np.uint8)
    for image in noise, np.zeros_like(noise):
        assert match(image, image, method=method, refine=True).disparity.shape == shape


def test_other_kinds_of_array_give_the_same_disparities():
    left, right = surface(np.full(X.shape, 7.25))
    for convert in (
        lambda v: np.dstack([v, v, v, v]),
        lambda v: v[..., None],
        lambda v: v.astype(np.uint16) * 16,
        lambda v: v / 255,
        np.asfortranarray,
    ):
        found = match(convert(left), convert(right), refine=False)
        assert np.nanmedian(np.abs(found.disparity - 7.25)) < 0.02


@pytest.mark.parametrize(
    ("shapes", "method", "words"),
    [
        (((9, 8), (9, 7)), "banded", "8×9 and 7×9"),
        (((9,), (9,)), "banded", "no image"),
        (((0, 4), (0, 4)), "banded", "4×0"),
        (((2, 20_000),) * 2, "banded", "16,000"),
        (((9, 8), (9, 8)), "elas", "pyramid-sgbm"),
    ],
)
def test_refusals(shapes, method, words):
    with pytest.raises(Refusal, match=words):
        match(*(np.zeros(shape, np.uint8) for shape in shapes), method=method)
