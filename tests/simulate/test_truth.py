"""The truth is checked against closed forms, and against the photos themselves."""

import cv2
import numpy as np
import pytest

from inspector_app.core.board import Board
from inspector_app.core.refusal import Refusal
from inspector_app.simulate.choices import LAYOUTS
from inspector_app.simulate.random_parts import random_part
from inspector_app.simulate.render import render
from inspector_app.simulate.tracer import Tracer
from inspector_app.simulate.truth import true_defect
from tests import scenes
from tests.scenes import Cell, Defect, Needle, Part, Pose, Scene, Sensor, make_rig

SMALL = make_rig("parallel", (160, 120))
ELLIPSE = np.pi / 4 * 24 * 16


def sizes(defect, **part):
    scene = Scene(Part((defect,), **part))
    return true_defect(scene, scene.subject, defect).sizes


@pytest.mark.parametrize(
    ("defect", "share"),
    [
        (Defect("pit"), 1 / 2),
        (Defect("pit", profile=1, angle_deg=33), 1 / 3),
        (Defect("dent"), 1 / 3),
        (Defect("bump"), -1 / 2),
        (Defect("stain"), 0),
    ],
)
def test_sizes_agree_with_closed_forms(defect, share):
    expected = {"length": 24, "width": 16, "area": ELLIPSE, "depth": 2 * np.sign(share)}
    assert sizes(defect) == pytest.approx(expected | {"volume": 2 * share * ELLIPSE}, rel=2e-3)


def test_a_gouge_is_a_slot_a_hole_has_no_depth_and_a_pipe_loses_less():
    gouge = sizes(Defect("gouge", length_mm=40, width_mm=6))
    assert gouge["area"] == pytest.approx(34 * 6 + np.pi * 9, rel=2e-3)
    assert set(sizes(Defect("hole"))) == {"length", "width", "area"}
    # A bowl's centroid lies at a third of its depth, where the pipe's radius is smaller.
    shrink = sizes(Defect(), radius_mm=30)["volume"] / sizes(Defect())["volume"]
    assert shrink == pytest.approx(1 - 2 / 3 / 30, rel=1e-3)


@pytest.mark.parametrize("seed", range(6))
def test_rays_find_the_stated_defects_and_no_leak(seed):
    scene = random_part(seed, SMALL, waviness_mm=0, defects=6)
    part, tracer = scene.subject, Tracer(scene)
    rotation, centre = part.pose.left_from_subject(scene.rig)
    assert len(part.defects) >= 3
    for defect in part.defects:
        truth, rim = true_defect(scene, part, defect), defect.outline_mm
        x, y = np.linspace(rim.min(0) - 2, rim.max(0) + 2, 150).T
        aimed = part.surface(np.stack(np.meshgrid(x, y), -1), 0.0, seed) @ rotation.T + centre
        points, _, meshes = tracer.hits(aimed)
        local = (points - centre) @ rotation
        depth = local[..., 2]
        if part.radius_mm:
            depth = part.radius_mm - np.hypot(local[..., 1], part.radius_mm - depth)
        assert np.abs(depth[meshes == 0]).max() < 0.01
        if truth.kind in ("pit", "bump", "stain"):
            assert depth.flat[np.abs(depth).argmax()] == pytest.approx(
                truth.sizes["depth"], abs=0.02
            )
        if truth.kind in ("pit", "hole", "stain"):
            area = np.sum(meshes != 0) * (x[1] - x[0]) * (y[1] - y[0])
            assert area == pytest.approx(truth.sizes["area"], rel=0.01)
        left, top, width, height = truth.box
        assert np.all(
            (truth.outline_xy > (left, top)) & (truth.outline_xy < (left + width, top + height))
        )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_photos_match_at_the_true_disparity_to_a_fiftieth_of_a_pixel(layout):
    rendering = scenes.small_pit(layout)
    truth = scenes.truth(rendering)
    assert truth.visible.mean() > 0.4
    y, x = np.nonzero(cv2.erode(truth.visible.view(np.uint8), np.ones((9, 9))))
    xy, frame = np.column_stack([x, y])[::7].astype(float), truth.rectification
    moved = xy - truth.disparity[y, x][::7, None] * [1, 0]
    left = _grey_at(rendering.left, frame.left.to_photo(xy))
    right = _grey_at(rendering.right, frame.right.to_photo(moved))
    slopes = [
        _grey_at(rendering.right, frame.right.to_photo(moved + step))
        - _grey_at(rendering.right, frame.right.to_photo(moved - step))
        for step in np.eye(2) / 2
    ]
    model = np.column_stack([*slopes, right, np.ones(len(xy))])
    assert np.abs(np.linalg.lstsq(model, left)[0][:2]).max() < 0.02


def _grey_at(rgb, xy):
    from scipy.ndimage import map_coordinates

    return map_coordinates(rgb.mean(axis=2), xy.T[::-1], mode="nearest")


def test_points_and_normals_lie_on_the_pipe():
    rendering = scenes.pipe()
    rotation, centre = rendering.scene.subject.pose.left_from_subject(rendering.rig)
    pixels = np.array([[150.5, 150.0], [200.0, 230.25], [260.0, 170.0]])
    points, normals = rendering.surface_at(pixels)
    outward = ((points - centre) @ rotation - [0, 0, 57]) * [0, 1, 1]
    assert np.linalg.norm(outward, axis=1) == pytest.approx([57] * 3, abs=0.004)
    assert normals == pytest.approx(outward @ rotation.T / 57, abs=1e-3)
    assert rendering.rig.left.project(points) == pytest.approx(pixels, abs=1e-3)


def test_waviness_has_the_stated_height():
    places = np.random.default_rng(0).uniform(-900, 900, (4000, 2))
    heights = Part(waviness_mm=0.05).surface(places, 0.0, 3)[:, 2]
    assert heights.std() == pytest.approx(0.05, rel=0.05)


def test_opencv_finds_a_board_where_the_truth_puts_it():
    (view,) = scenes.boards(1)
    for photo, truth in zip(
        (view.left, view.right),
        view.rig.project(view.scene.subject.points_mm(view.rig)),
        strict=True,
    ):
        corners = cv2.findChessboardCornersSB(photo, (11, 8), flags=cv2.CALIB_CB_ACCURACY)[1]
        errors = min((corners.reshape(-1, 2)[::way] - truth for way in (1, -1)), key=np.linalg.norm)
        assert np.sqrt(np.mean(errors**2)) < 0.1
        assert np.abs(errors.mean(axis=0)).max() < 0.04


def test_a_charuco_board_is_not_mirrored():
    board = Board("charuco", 9, 7)
    (view,) = scenes.boards(1, board)
    corners, numbers, *_ = cv2.aruco.CharucoDetector(board.charuco()).detectBoard(view.left)
    truth = view.rig.left.project(view.scene.subject.points_mm(view.rig))
    assert len(numbers) > 40
    assert corners.reshape(-1, 2) == pytest.approx(truth[numbers.ravel()], abs=1)


def test_a_wire_thinner_than_a_pixel_is_unbroken_and_hides_what_is_behind():
    wire, rig = Needle((0, -60, 0), (1, 60, 0), 1.5), make_rig("rectified", (160, 120), 336.0, 80.0)
    grey = [
        render(
            Scene(
                Cell((Needle((-900, 0, 0), (-900, 9, 0)), *wires), Pose(1200), 0),
                rig,
                sensor=Sensor(0),
            )
        ).left[..., 1]
        for wires in ((), (wire,))
    ]
    assert (grey[0].astype(int) - grey[1])[46:74].sum(axis=1).min() > 4
    truth = scenes.truth(scenes.cell())
    assert set(range(4)) <= set(np.unique(truth.meshes))
    assert 0.01 < np.mean(~truth.visible[:, 60:]) < 0.1


def test_a_seed_decides_everything():
    first, again, other = (render(random_part(seed, SMALL)) for seed in (4, 4, 5))
    assert first.pair.files == again.pair.files != other.pair.files
    assert first.pair.files[0].name == "left.jpg"


def test_the_sensor_adds_the_stated_noise_and_defocus_blurs():
    clean, noisy, blurred = (
        render(Scene(Part(), SMALL, sensor=sensor)).left.astype(float)
        for sensor in (Sensor(0), Sensor(4), Sensor(0, defocus_px=1, focus_mm=300))
    )
    assert np.std(noisy - clean) == pytest.approx(4, rel=0.03)
    assert np.diff(blurred, axis=0).std() < 0.5 * np.diff(clean, axis=0).std()


@pytest.mark.parametrize("defects", [(Defect(), Defect(at_mm=(9, 0))), (Defect(at_mm=(175, 0)),)])
def test_defects_that_overlap_or_leave_the_part_are_refused(defects):
    with pytest.raises(Refusal, match="overlaps"):
        render(Scene(Part(defects), SMALL))


@pytest.mark.parametrize(
    "make",
    [
        lambda: Defect("crack"),
        lambda: Defect(colour="red"),
        lambda: Defect(width_mm=0),
        lambda: Part(finish="chrome"),
        lambda: Part(radius_mm=-5),
    ],
)
def test_what_cannot_be_simulated_is_refused(make):
    with pytest.raises(Refusal, match="cannot be simulated"):
        make()
