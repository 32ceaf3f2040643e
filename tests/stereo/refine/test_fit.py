import numpy as np
import pytest

from inspector_app import Refusal, refine
from inspector_app.stereo.refine import check_fit
from tests.stereo.refine.scenes import SHAPE, X, Y, block, layered, texture


@pytest.fixture(scope="module")
def slope():
    return layered((1, texture(1, 130, 30), 8 + X / 30 + Y / 12))


@pytest.mark.parametrize(
    ("scale", "cause"),
    [(16, "about 1[56]"), (256, "about 2[456]"), (0.5, r"about 0\.[45]"), (-1, "negative")],
)
def test_a_map_at_another_scale_is_refused_with_the_factor(slope, scale, cause):
    with pytest.raises(Refusal, match=cause):
        refine(slope.left, slope.right, slope.truth * scale)


def test_depths_and_normalised_maps_are_refused(slope):
    low, high = slope.truth.min(), slope.truth.max()
    for given in (26880 / slope.truth, 27 / slope.truth, (slope.truth - low) / (high - low)):
        with pytest.raises(Refusal, match=r"does not fit|times"):
            check_fit(slope.left, slope.right, given)


def test_a_map_of_another_size_or_with_no_values_is_refused(slope):
    with pytest.raises(Refusal, match=r"100×60.*200×120"):
        refine(slope.left, slope.right, slope.truth[::2, ::2] / 2)
    with pytest.raises(Refusal, match="no values"):
        refine(slope.left, slope.right, np.full(SHAPE, np.nan))


def test_poor_and_sparse_maps_and_blank_photos_are_taken():
    scene, random = block(), np.random.default_rng(0)
    poor = np.where(random.random(SHAPE) < 0.4, 30, scene.truth + random.normal(0, 1, SHAPE))
    sparse = np.where(random.random(SHAPE) < 0.02, scene.truth, np.nan)
    blank = layered((1, 180, 8))
    for photos, given in ((scene, poor), (scene, sparse), (blank, poor)):
        assert refine(photos.left, photos.right, given).disparity.shape == SHAPE
