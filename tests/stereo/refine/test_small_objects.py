import cv2
import numpy as np
import pytest

from inspector_app import refine
from inspector_app.stereo.disparity_map import Deviation, Origin
from tests.stereo.refine.scenes import (
    NEAR_PX,
    SHAPE,
    WALL_PX,
    X,
    Y,
    layered,
    line_cover,
    right,
    texture,
    wall,
)


@pytest.mark.parametrize("seed", range(12))
def test_needles_of_any_tilt_width_and_tone_come_back(seed):
    random = np.random.default_rng(seed)
    angle, middle = np.radians(random.uniform(15, 165)), np.array([110, 60])
    reach = 40 * np.array([np.cos(angle), np.sin(angle)])
    cover = line_cover(middle - reach, middle + reach, random.uniform(1.5, 4))
    nearer = NEAR_PX + random.uniform(-2, 2) * ((X - 110) * reach[0] + (Y - 60) * reach[1]) / 1600
    scene = layered(wall(), (cover, random.choice([50, 240]), nearer))
    left_a_void = np.where(cover > 0, np.nan, WALL_PX)
    found = refine(scene.left, scene.right, left_a_void if seed % 2 else np.full(SHAPE, WALL_PX))
    assert right(found, scene, cover > 0.7) > 0.85
    assert np.mean(found.origin[cover > 0.7] == Origin.REMATCHED) > 0.85
    assert np.count_nonzero((found.disparity > 11) & (cover == 0)) < 25


def test_a_needle_far_in_front_of_all_else_comes_back():
    cover = line_cover((120, 20), (130, 100), 3)
    scene = layered(wall(), (cover, 40, 28))
    assert right(refine(scene.left, scene.right, np.full(SHAPE, WALL_PX)), scene, cover > 0.7) > 0.9


def test_the_gap_between_a_needle_and_a_wire_stays_open():
    needle, wire = line_cover((110, 10), (110, 60), 2.5), line_cover((106, 65), (60, 100), 2)
    scene = layered(wall(), (needle + wire, 40, NEAR_PX))
    fused = cv2.dilate(scene.truth, np.ones((7, 7), np.uint8))
    found = refine(scene.left, scene.right, fused)
    _, labels = cv2.connectedComponents((found.disparity > 11).view(np.uint8))
    assert cv2.connectedComponents((fused > 11).view(np.uint8))[0] == 2
    assert 0 != labels[35, 110] != labels[82, 84] != 0


def test_a_partly_hidden_needle_is_matched_on_the_rest():
    cover = line_cover((100, 10), (104, 110), 3)
    hiding = (X >= 110) & (X < 150) & (Y > 75)
    scene = layered(wall(), (cover, 40, NEAR_PX), (hiding, texture(5, 210, 12), 34))
    found = refine(scene.left, scene.right, np.where(hiding, 34, WALL_PX))
    assert right(found, scene, (cover > 0.7) & (Y < 75)) > 0.9


def test_a_scratch_is_no_needle():
    scratched = texture(1, 150) - 100 * line_cover((90, 20), (115, 100), 2)
    scene = layered((1, scratched, WALL_PX))
    assert not refine(scene.left, scene.right, scene.truth).classes.any()


def unmatchable_needle():
    """A glint: the right photo shows nothing like it."""
    cover = line_cover((100, 20), (100, 90), 3)
    scene = layered(wall(), (cover, 40, NEAR_PX))
    scene.right = layered(wall()).right
    return scene, cover > 0.7


def test_an_unmatched_needle_is_diagnosed_and_gets_no_value():
    scene, needle = unmatchable_needle()
    found = refine(scene.left, scene.right, np.where(needle, np.nan, WALL_PX))
    assert np.mean(found.classes[needle] == Deviation.SMALL_OBJECT) > 0.8
    assert np.mean(np.isnan(found.disparity[needle])) > 0.8


def test_an_unmatched_needle_falls_back_on_what_is_left_of_it():
    scene, needle = unmatchable_needle()
    given = np.where(needle, np.nan, WALL_PX)
    given[needle & (Y < 26)] = NEAR_PX
    found = refine(scene.left, scene.right, given)
    assert right(found, scene, needle) > 0.8
    assert np.mean(found.origin[needle] == Origin.FILLED) > 0.8
