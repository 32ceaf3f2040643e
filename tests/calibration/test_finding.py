from dataclasses import replace

import cv2
import numpy as np
import pytest

from inspector_app.calibration.finding import find_board, identify_board
from inspector_app.calibration.guidance import (
    missing,
    next_instruction,
    rough_poses,
    why_not_take,
)
from inspector_app.calibration.view_store import ViewStore
from inspector_app.core.board import Board
from inspector_app.core.refusal import Refusal
from tests.calibration.exact_views import SMALL, collection, with_view
from tests.scenes import Pose

CHARUCO = Board("charuco", 9, 6)


def photographed(board, pitch_px, size=(640, 480), turn_deg=9, blur_px=0.7):
    """Return a photo of a slanted board, and where its points truly are."""
    left, top, width, height = board.extent_mm(1)
    drawn = 48 / board.pitch_mm
    slant = np.array([[1, 0, 0], [0, 0.9, 0], [0.2 / width, 0.1 / height, 1]])
    placed = np.vstack(
        [cv2.getRotationMatrix2D((0, 0), turn_deg, pitch_px / board.pitch_mm), [0, 0, 1]]
    )
    placed[:2, 2] = np.divide(size, 2) + 0.3
    photo_from_mm = (
        placed @ slant @ [[1, 0, -left - width / 2], [0, 1, -top - height / 2], [0, 0, 1]]
    )
    mm_from_drawing = [
        [1 / drawn, 0, left + 0.5 / drawn],
        [0, 1 / drawn, top + 0.5 / drawn],
        [0, 0, 1],
    ]
    drawing = cv2.GaussianBlur(board.image(48), (0, 0), blur_px * 48 / pitch_px)
    photo = cv2.warpPerspective(drawing, photo_from_mm @ mm_from_drawing, size, borderValue=120)
    lit = photo * np.linspace(0.6, 0.9, size[0]) + np.random.default_rng(0).normal(
        15, 1.5, photo.shape
    )
    truth = cv2.perspectiveTransform(board.points_mm[None, :, :2], photo_from_mm)[0]
    return lit.astype(np.uint8), truth


def error_px(sighting, truth):
    return np.sqrt(np.nanmean((sighting.xy - truth) ** 2))


@pytest.mark.parametrize(
    "board", [Board(), CHARUCO, Board("circles", 7, 7)], ids=lambda b: b.pattern
)
def test_finds_each_pattern_to_hundredths_of_a_pixel(board):
    photo, truth = photographed(board, 40)
    sighting = find_board(photo, board, quick=True)
    assert sighting.seen.mean() > 0.9 and error_px(sighting, truth) < 0.05


@pytest.mark.parametrize(
    ("pitch_px", "size"), [(6, (320, 240)), (8, (1280, 720)), (10, (640, 480))]
)
def test_tiny_squares_are_as_good_as_large_ones(pitch_px, size):
    photo, truth = photographed(Board(), pitch_px, size)
    assert error_px(find_board(photo, Board()), truth) < 0.04


def test_a_board_upside_down_or_with_white_dots_is_ordered_like_any_other():
    photo, truth = photographed(Board(), 30, turn_deg=175)
    assert error_px(find_board(photo, Board()), truth[::-1]) < 0.04
    dots = Board("circles", 7, 5)
    photo, truth = photographed(dots, 40)
    assert error_px(find_board(255 - photo, dots), truth) < 0.06


def test_measures_blur():
    blurs = [find_board(photographed(Board(), 36, blur_px=b)[0], Board()).blur_px for b in (1, 3)]
    assert blurs == pytest.approx([1, 3], rel=0.35)


@pytest.mark.parametrize(
    ("true", "described"),
    [
        (SMALL, replace(SMALL, columns=8, rows=6)),
        (replace(CHARUCO, legacy=True), CHARUCO),
        (CHARUCO, CHARUCO),
        (CHARUCO, replace(CHARUCO, columns=6, rows=9)),
        (replace(CHARUCO, dictionary="DICT_5X5_1000"), CHARUCO),
    ],
    ids=["squares counted", "older layout", "as described", "on its side", "other markers"],
)
def test_identifies_a_board_that_was_described_wrongly(true, described):
    photo, truth = photographed(true, 44, (480, 360))
    assert identify_board(photo, described) == true
    assert error_px(find_board(photo, true), truth) < 0.05


@pytest.mark.parametrize("board", [Board(), CHARUCO, Board("circles")], ids=lambda b: b.pattern)
def test_finds_nothing_where_there_is_no_board(board):
    noise = np.random.default_rng(0).integers(256, size=(120, 160), dtype=np.uint8)
    for photo in (cv2.resize(noise, (320, 240)), noise * 0, noise[:3, :3]):
        assert find_board(photo, board, quick=True) is None


def test_guidance_names_the_pose_that_is_missing_and_takes_only_new_still_ones():
    shown = [Pose(500), Pose(502), Pose(500, (0, 30)), Pose(650, offset_mm=(-130, -130))]
    face_on, again, tilted, cornered = rough_poses(collection(shown).views, SMALL)
    met = {wish.title for wish in missing([face_on])} - {
        w.title for w in missing([tilted, cornered])
    }
    assert met == {"left edge tilted away", "top left corner"}
    assert "right edge" in next_instruction([face_on, tilted])
    assert "taken" in why_not_take(again, [face_on], still=True)
    assert "still" in why_not_take(tilted, [face_on], still=False)
    assert not why_not_take(tilted, [face_on], still=True)


def test_views_come_back_from_disk_or_are_refused(tmp_path):
    views, store = with_view(collection(), 1, left=None), ViewStore(tmp_path)
    assert store.load() is None
    store.save(views)
    back = store.load()
    assert back.board == SMALL and back.views[1].left is None
    assert np.array_equal(back.views[3].right.xy, views.views[3].right.xy)
    (tmp_path / "views.json").write_text('{"board": {}, "views": [{}]}')
    with pytest.raises(Refusal, match="damaged"):
        store.load()
