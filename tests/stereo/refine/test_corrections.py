import cv2
import numpy as np
import pytest

from inspector_app import Refusal, refine
from inspector_app.core import kernels
from inspector_app.stereo.disparity_map import Deviation, DisparityMap, Origin
from inspector_app.stereo.refine import CLASS_OF, refine_in_stages, refine_map
from inspector_app.stereo.refine.expansion import fit_own_side
from inspector_app.stereo.settings import CORRECTIONS
from tests.stereo.refine.scenes import (
    NEAR_PX,
    SHAPE,
    WALL_PX,
    X,
    Y,
    block,
    layered,
    line_cover,
    right,
    texture,
    wall,
)

INSIDE = (X > 30) & (X < 190)


def blurred_edge():
    scene = block()
    return scene, np.where(X > 80, cv2.blur(scene.truth, (5, 5)), scene.truth)


def fattened_block():
    scene = block()
    fattened = cv2.dilate(scene.truth, np.ones((7, 7), np.uint8))
    return scene, np.where(X > 80, fattened, scene.truth)


def drowned_needle():
    scene = layered(wall(), (line_cover((90, 20), (115, 100), 3), 40, NEAR_PX))
    return scene, np.full(SHAPE, WALL_PX, np.float32)


def wavy_table():
    scene = layered((1, 180, 8 + Y / 20))
    waves = cv2.GaussianBlur(np.random.default_rng(3).normal(size=SHAPE), (0, 0), 1.5)
    return scene, scene.truth + (0.7 * waves / waves.std()).astype(np.float32)


FAULTS = dict(
    zip(CORRECTIONS, (blurred_edge, fattened_block, drowned_needle, wavy_table), strict=True)
)


@pytest.mark.parametrize("name", CORRECTIONS)
def test_each_module_alone_mends_its_fault_and_labels_it(name):
    scene, given = FAULTS[name]()
    wrong = (np.abs(given - scene.truth) > 1) & INSIDE
    alone = refine(scene.left, scene.right, given, corrections=[name])
    others = refine(scene.left, scene.right, given, corrections=set(CORRECTIONS) - {name})
    assert wrong.sum() > 200
    assert np.mean(alone.classes[wrong] == CLASS_OF[name]) > 0.85
    assert right(alone, scene, wrong) > 0.85
    assert right(others, scene, wrong) < 0.15
    assert right(alone, scene, ~wrong & INSIDE) > 0.995
    np.testing.assert_array_equal(alone.classes, others.classes)


@pytest.mark.parametrize("name", CORRECTIONS)
def test_only_diagnosed_pixels_change_and_a_correct_map_stays(name):
    scene, given = FAULTS[name]()
    kept = given.copy()
    found = refine(scene.left, scene.right, given)
    np.testing.assert_array_equal(given, kept)
    np.testing.assert_array_equal(found.disparity[found.classes == 0], given[found.classes == 0])
    assert (found.origin[found.classes > 0] != Origin.MATCHED).all()
    assert np.mean(refine(scene.left, scene.right, scene.truth).disparity == scene.truth) > 0.997


def test_fitted_pixels_are_marked_as_filled():
    scene, given = wavy_table()
    found = refine(scene.left, scene.right, given)
    mended = (found.classes > 0) & np.isfinite(found.disparity)
    assert mended.mean() > 0.3
    assert (found.origin[mended] == Origin.FILLED).all()


def test_a_line_through_the_own_side_keeps_its_slope():
    surface = 5 + X / 4 + Y / 8
    spilt = (abs(X - 100) < 3) | (abs(Y - 60) < 2)
    given = np.where(spilt, 90, surface).astype(np.float32)
    fitted = fit_own_side(given, spilt, np.rint(surface))
    arms = spilt & ((abs(X - 100) >= 3) | (abs(Y - 60) >= 2))
    np.testing.assert_allclose(fitted[arms], surface[arms], atol=1e-3)
    assert np.isnan(fit_own_side(given, spilt, surface + 3)).all()


@pytest.mark.parametrize("contrast", [0, 18])
def test_a_dent_and_a_pipe_survive(contrast):
    dent = 14 - 4 * np.exp(-((X - 110) ** 2 + (Y - 60) ** 2) / (2 * 14**2))
    pipe = 4 + np.sqrt(80**2 - (Y - 60) ** 2) / 6
    for surface in (dent, pipe):
        scene = layered((1, texture(4, 150, contrast), surface))
        given = scene.truth + np.random.default_rng(0).normal(0, 0.03, SHAPE).astype(np.float32)
        assert right(refine(scene.left, scene.right, given), scene, INSIDE, 0.2) > 0.999


def test_occluded_blank_and_glaring_voids_stay_void():
    scene = block()
    shadow = (X >= 61) & (X < 69) & (Y > 34) & (Y < 86)
    glare = (abs(X - 160) < 4) & (abs(Y - 20) < 4)
    origin = np.where(glare, Origin.GLARE, shadow * Origin.OCCLUDED).astype(np.uint8)
    given = np.where(origin > 0, np.float32(np.nan), scene.truth)
    found = refine_map(scene.left, scene.right, DisparityMap(given, 0 * given, origin, 0 * origin))
    assert np.isnan(found.disparity[shadow | glare]).mean() > 0.97
    blank = layered((1, 180, 8))
    found = refine(blank.left, blank.right, np.where(X > 100, np.nan, blank.truth))
    assert np.isnan(found.disparity[X > 115]).all()
    assert np.mean(found.classes[X > 115] == Deviation.UNIFORM_REGION) > 0.97


def test_stages_add_one_class_each():
    scene, given = fattened_block()
    plain = np.zeros(SHAPE, np.uint8)
    stages = refine_in_stages(scene.left, scene.right, DisparityMap(given, 0 * given, plain, plain))
    np.testing.assert_array_equal(stages[0].disparity, given)
    for kind, before, after in zip(CLASS_OF.values(), stages, stages[1:], strict=False):
        others = after.classes != kind
        np.testing.assert_array_equal(after.disparity[others], before.disparity[others])
    assert right(stages[1], scene, INSIDE) < right(stages[2], scene, INSIDE)


def test_the_result_is_the_same_for_any_thread_count(monkeypatch):
    scene, given = fattened_block()
    given[40:44] = np.nan
    first = refine(scene.left, scene.right, given)
    monkeypatch.setattr(kernels, "THREADS", 7)
    np.testing.assert_array_equal(refine(scene.left, scene.right, given).disparity, first.disparity)


@pytest.mark.parametrize("seed", range(40))
def test_odd_inputs_end_in_a_map_or_a_refusal(seed):
    random = np.random.default_rng(seed)
    shape = tuple(random.choice([1, 5, 16, 17, 23, 41, 90], 2))
    left = random.integers(0, random.choice([1, 256]), (*shape, 3), np.uint8)[:, ::-1]
    left[:, shape[1] // 2] = 255
    given = random.normal(0, random.choice([0, 1, 10]), shape)
    void = random.random(shape) < random.choice([0, 0.1, 0.9])
    given[void] = random.choice([np.nan, np.inf, 1e30])
    try:
        found = refine(left, left[..., 0], given)
    except Refusal as refusal:
        assert "disparity map" in refusal.cause
    else:
        assert found.disparity.shape == found.classes.shape == shape
        assert found.classes.max() <= 4 and not np.isinf(found.disparity).any()
        assert (np.isnan(found.disparity) == (found.origin > Origin.FILLED)).all()
