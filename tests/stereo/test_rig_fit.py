from dataclasses import replace

import cv2
import numpy as np
import pytest

from inspector_app.core.pair import Pair, Photo
from inspector_app.core.refusal import Refusal
from inspector_app.stereo.rig_fit import EyesExchanged, RigMisfit, check_pair
from tests import scenes


def check(left, right, rig):
    return check_pair(Pair(Photo(left), Photo(right)), rig)


def moved(photo, rows=0.0, zoom=1.0):
    size = np.array(photo.shape[1::-1])
    change = np.c_[zoom * np.eye(2), (1 - zoom) * size / 2 + [0, rows]]
    return cv2.warpAffine(photo, change, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


@pytest.mark.parametrize("layout", ["parallel", "toed-in", "swapped", "vertical", "rectified"])
def test_a_fit_pair_passes_and_exchanged_eyes_are_named(layout):
    shot = scenes.small_pit(layout)
    assert check(shot.left, shot.right, shot.rig) < 0.1
    with pytest.raises(EyesExchanged):
        check(shot.right, shot.left, shot.rig)


def test_a_small_misalignment_is_measured_and_a_knock_or_a_new_focus_refused():
    shot = scenes.plate()
    assert check(shot.left, moved(shot.right, 0.6), shot.rig) == pytest.approx(0.6, abs=0.1)
    for right in (moved(shot.right, 2), moved(shot.right, -40), moved(shot.right, zoom=1.01)):
        with pytest.raises(RigMisfit, match="pixels off"):
            check(shot.left, right, shot.rig)


def test_refuses_one_photo_twice_and_a_lens_cap():
    shot = scenes.small_pit()
    again = cv2.imdecode(cv2.imencode(".jpg", shot.left)[1], cv2.IMREAD_COLOR)
    dark = np.random.default_rng(0).normal(6, 1, shot.left.shape).astype(np.uint8)
    for right, cause in (
        (shot.left, "same photo"),
        (again, "same photo"),
        (dark, "right photo is blank"),
    ):
        with pytest.raises(Refusal, match=cause):
            check(shot.left, right, shot.rig)


def test_another_resolution_is_refused_naming_both_sizes():
    shot = scenes.plate()
    with pytest.raises(RigMisfit, match=r"640×480.*1280×720"):
        check(shot.left, shot.right, scenes.make_rig(size=(1280, 720)))
    unstated = replace(shot.rig, image_size=None)
    assert check(shot.left, shot.right, unstated) < 0.1
    with pytest.raises(RigMisfit, match="320×240"):
        check(shot.left[::2, ::2].copy(), shot.right[::2, ::2].copy(), unstated)


@pytest.mark.parametrize("finish", ["brushed", "painted"])
def test_too_little_evidence_is_no_misfit(finish):
    shot = scenes.plate(finish=finish)
    assert check(shot.left, shot.right, shot.rig) < 0.4


def test_a_repeating_pattern_is_no_misfit():
    tile = cv2.GaussianBlur(
        np.random.default_rng(0).integers(256, size=(40, 40), dtype="u1"), (0, 0), 1.5
    )
    pattern, chance = np.tile(tile, (8, 11))[:, :430], np.random.default_rng(1)
    # Each eye's best match lies a period lower, where the same flaws happen to show.
    flaws = cv2.GaussianBlur(chance.normal(0, 10, pattern.shape), (0, 0), 1.5)
    left = (pattern + flaws)[:240, :320].astype(np.uint8)
    right = (pattern + np.roll(flaws, 40, 0))[:240, 25:345].astype(np.uint8)
    assert check(left, right, scenes.make_rig("rectified", (320, 240))) == 0
