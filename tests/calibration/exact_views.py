"""Views made by projecting a board's points, with the faults of real photo sets."""

from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np

from inspector_app.calibration.centres import Sighting
from inspector_app.calibration.uncertainty import length_uncertainty
from inspector_app.calibration.views import Collection, View
from inspector_app.core.board import Board
from inspector_app.simulate.boards import board_views
from inspector_app.simulate.rigs import make_rig

SMALL = Board(columns=7, rows=5, pitch_mm=30.0, pitch_uncertainty_mm=0.0)


@cache
def good_poses(count=10, rig=None, board=SMALL, seed=0):
    return [view.pose for view in islice(board_views(board, rig or make_rig(), seed), count)]


def collection(
    poses=None,
    rig=None,
    board=SMALL,
    seed=0,
    noise_px=0.05,
    ripple_px=0.0,
    bow_mm=0.0,
    flex_mm=0.0,
    stretch=0.0,
    slip_mm=0.0,
    scale=1.0,
):
    """Each fault is a standard deviation. A ripple is an error that neighbouring corners share."""
    rig, chance = rig or make_rig(), np.random.default_rng(seed)
    flat = scale * (board.points_mm - board.points_mm.mean(0))
    u, v = (flat[:, :2] / flat[:, :2].max(0)).T
    bends = np.array([u * u, v * v, u * v, u**3 / 3])
    flat = flat * (1 + chance.normal(0, stretch) * np.array([1, -1, 0]))
    flat[:, 2] = chance.normal(0, bow_mm, 4) @ bends
    views = []
    for number, pose in enumerate(poses or good_poses(rig=rig, board=board)):
        rotation, centre = pose.left_from_subject(rig)
        points = (flat + np.outer(chance.normal(0, flex_mm, 4) @ bends, [0, 0, 1])) @ rotation.T
        eyes = []
        for eye in range(2):
            xy = rig.project(points + centre + eye * chance.normal(0, slip_mm, 3))[eye]
            waves = np.cos(np.c_[u, v] @ chance.normal(0, 2, (2, 6)) + chance.uniform(0, 7, 6))
            ripple = waves @ chance.normal(0, ripple_px / 3**0.5, (6, 2))
            eyes.append(Sighting(xy + ripple + chance.normal(0, noise_px, xy.shape), 1.0))
        views.append(View(f"view {number}", rig.image_size, *eyes))
    return Collection(board, tuple(views))


def with_view(views, number, **changes):
    changed = (replace(v, **changes) if n == number else v for n, v in enumerate(views.views))
    return replace(views, views=tuple(changed))


def length_errors(calibration, true_rig=None):
    """Return the errors of lengths all through the boards' volume: relative, and over their u."""
    points = np.vstack([result.points_mm for result in calibration.used])
    ends = points[np.random.default_rng(0).integers(len(points), size=(60, 2))]
    ends = ends[np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1) > 30]
    rig = calibration.rig
    found = rig.triangulate(*(true_rig or make_rig()).project(ends))
    true, measured = (np.linalg.norm(e[:, 0] - e[:, 1], axis=1) for e in (ends, found))
    return measured / true - 1, (measured - true) / length_uncertainty(rig, rig.covariance, ends)
