"""Calibration's speed against OpenCV's; with `coverage N`, how well its covariance holds.

Run `python -m tests.benchmarks.calibration [coverage N]`.
"""

import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from inspector_app.calibration.finding import find_board, to_grey
from inspector_app.calibration.solve import calibrate, solve
from inspector_app.core.board import Board
from inspector_app.core.photo_files import encode_photo
from inspector_app.simulate.boards import board_views
from inspector_app.simulate.render import render
from inspector_app.stereo.rectify import rectify
from inspector_app.stereo.rig_fit import check_rows
from tests import scenes
from tests.calibration import exact_views

FAULTS = {
    "independent noise": {},
    "correlated corner errors": {"ripple_px": 0.1},
    "a bowed board": {"bow_mm": 0.5},
    "a board that flexes": {"flex_mm": 0.3},
    "a stretched print": {"stretch": 0.002},
    "unsynchronised eyes": {"slip_mm": 0.15},
    "all of these": {
        "ripple_px": 0.1,
        "bow_mm": 0.5,
        "flex_mm": 0.3,
        "stretch": 0.002,
        "slip_mm": 0.15,
    },
}


def photos(rig):
    """Render 20 pairs, once; they are kept in the temporary folder."""
    folder = Path(tempfile.gettempdir(), "stereo-inspector-boards-1080")
    folder.mkdir(exist_ok=True)
    for number, view in enumerate(islice(board_views(Board(), rig), 20)):
        if not (folder / f"right{number}.jpg").exists():
            rendering = render(scenes.Scene(view, rig, seed=number))
            for eye in ("left", "right"):
                content = encode_photo(getattr(rendering, eye), ".jpg")
                (folder / f"{eye}{number}.jpg").write_bytes(content)
    return folder


def with_opencv(folder):
    """The usual script: sector-based corners, each camera alone, then both."""
    grid, size = Board().grid, (1920, 1080)
    points = [Board().points_mm.astype(np.float32)] * 20
    left, right = (
        [
            cv2.findChessboardCornersSB(cv2.imread(folder / f"{eye}{n}.jpg", 0), grid)[1]
            for n in range(20)
        ]
        for eye in ("left", "right")
    )
    lenses = [cv2.calibrateCamera(points, eye, size, None, None)[1:3] for eye in (left, right)]
    cv2.stereoCalibrate(points, left, right, *lenses[0], *lenses[1], size)


def timed(title, work, repeats=1):
    start = time.perf_counter()
    for _ in range(repeats):
        result = work()
    print(f"{title}: {(time.perf_counter() - start) / repeats:.3f} s")
    return result


def speed():
    rig = scenes.make_rig(size=(1920, 1080))
    folder = photos(rig)
    calibration = timed("20 pairs at 1920×1080", lambda: calibrate(folder, Board()))
    print(
        f"  worst length error {np.abs(exact_views.length_errors(calibration, rig)[0]).max():.4%}"
    )
    timed("the same with OpenCV", lambda: with_opencv(folder))
    part = scenes.plate().left
    frames = {
        "a board": cv2.imread(folder / "left0.jpg"),
        "no board": cv2.resize(part, (1920, 1080)),
    }
    for title, frame in frames.items():
        timed(
            f"a live eye with {title}",
            lambda f=frame: find_board(to_grey(f), Board(), quick=True),
            5,
        )
    rig = scenes.make_rig(size=(1280, 960))
    frame = rectify(rig, rig.image_size)
    eyes = [cv2.resize(eye, rig.image_size) for eye in (part, scenes.plate().right)]
    rectified = frame.left.warp(eyes[0]), frame.right.warp(eyes[1])
    timed("testing a 1280×960 pair against its rig", lambda: check_rows(frame, *rectified), 5)


def coverage(trials):
    for title, faults in FAULTS.items():
        errors, scores = [], []
        for seed in range(trials):
            rig = scenes.make_rig(seed=seed)
            poses = exact_views.good_poses(15, rig, seed=seed)
            calibration = solve(exact_views.collection(poses, rig, seed=seed, **faults))
            for total, part in zip(
                (errors, scores), exact_views.length_errors(calibration, rig), strict=True
            ):
                total.extend(part)
        print(
            f"{title}: error {np.sqrt(np.mean(np.square(errors))):.3%}, "
            f"error over stated uncertainty {np.sqrt(np.mean(np.square(scores))):.2f}, "
            f"within U95 {np.mean(np.abs(scores) < 2):.0%}"
        )


if __name__ == "__main__":
    coverage(int(sys.argv[2])) if sys.argv[1:2] == ["coverage"] else speed()
