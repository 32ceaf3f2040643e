"""A start for the adjustment, with each pair's corners in the same order in both eyes."""

from contextlib import suppress

import cv2
import numpy as np

from inspector_app.calibration.adjustment import Fit, Spreads
from inspector_app.calibration.bundle import SHAPE_TERMS, SLIP, VIEW_TERMS, Estimate, Observations
from inspector_app.calibration.lens_models import FISHEYE, prior_for
from inspector_app.core.arrays import Array
from inspector_app.core.lens import Lens
from inspector_app.core.rig import Rig

_SAMPLE_VIEWS = 10
_AS_A_PINHOLE = np.array([1 / 3, 2 / 15, 17 / 315, 62 / 2835])  # the series of the tangent


def first_guess(
    observations: Observations, size: tuple[int, int], orders: list[Array]
) -> tuple[Fit, Array]:
    """Return the start, and which views had their right eye's points put in another order.

    It uses the fisheye model, which follows any lens roughly and never folds over.
    """
    points, xy = observations.points_mm, observations.xy.copy()
    lenses = [_guess_lens(points, xy[:, eye], size) for eye in range(2)]
    seen = observations.by_eye
    both = np.flatnonzero(seen.all(1))
    lefts = np.array([_pose(points, xy[view, 0], lenses[0])[0] for view in both])
    rights = np.array([[_pose(points, xy[v, 1, o], lenses[1])[0] for o in orders] for v in both])
    between = rights @ np.linalg.inv(lefts)[:, None]
    chosen, right_from_left = _agreed(between)
    repaired = np.zeros(len(xy), bool)
    for view, choice in zip(both, chosen, strict=True):
        xy[view, 1], repaired[view] = xy[view, 1, orders[choice]], choice > 0
    poses = np.empty((len(xy), 4, 4))
    poses[both] = lefts
    for view in np.flatnonzero(~seen.all(1)):
        eye = int(seen[view, 1])
        pose = _pose(points, xy[view, eye], lenses[eye])[0]
        poses[view] = np.linalg.solve(right_from_left, pose) if eye else pose
    views = np.zeros((len(xy), VIEW_TERMS))
    views[:, 3:6] = poses[:, :3, 3]
    slips = np.linalg.solve(right_from_left @ lefts, rights[np.arange(len(both)), chosen])
    views[both, SLIP] = [np.r_[cv2.Rodrigues(s[:3, :3])[0].ravel(), s[:3, 3]] for s in slips]
    rig = Rig(lenses[0], lenses[1], right_from_left[:3, :3], right_from_left[:3, 3], size)
    estimate, radius = (
        Estimate(rig, np.zeros(SHAPE_TERMS), poses[:, :3, :3], views),
        observations.radius_mm,
    )
    # With so loose a slip each eye is calibrated alone, and a pair that moved does no harm.
    moved_mm = np.linalg.norm(views[:, SLIP] * np.repeat([radius, 1], 3), axis=1)
    slip, flex = 3 * np.maximum(moved_mm, 0.01 * radius), np.full(len(xy), 1e-3 * radius)
    spreads = Spreads(np.full(seen.shape, 0.002 * max(size)), slip, flex)
    prior = prior_for(estimate, FISHEYE, radius)
    return Fit(Observations(points, xy), estimate, prior, spreads), repaired


def _guess_lens(points: Array, xy: Array, size: tuple[int, int]) -> Lens:
    """Try Zhang's method and, since a wide lens misleads it, a range of focal lengths."""
    xy = xy[np.isfinite(xy[..., 0]).any(1)]
    xy = xy[np.unique(np.linspace(0, len(xy) - 1, _SAMPLE_VIEWS).astype(int))]
    cx, cy = (np.array(size) - 1) / 2
    lenses = [
        Lens(np.array([[focal, 0, cx], [0, focal, cy], [0, 0, 1]]), terms, fisheye=True)
        for focal in max(size) * np.geomspace(0.35, 3, 6)
        for terms in (_AS_A_PINHOLE, np.zeros(4))
    ]
    seen = np.isfinite(xy[..., 0])
    on_board = [points[s].astype(np.float32) for s in seen]
    in_photo = [view[s].astype(np.float32) for view, s in zip(xy, seen, strict=True)]
    with suppress(cv2.error):
        flags = cv2.CALIB_ZERO_TANGENT_DIST | cv2.CALIB_FIX_K2 | cv2.CALIB_FIX_K3
        _, matrix, terms, *_ = cv2.calibrateCamera(
            on_board, in_photo, size, None, None, flags=flags
        )
        fx, fy = np.diag(matrix)[:2] / max(size)
        if 0.2 < fx < 30 and 0.4 < fx / fy < 2.5 and np.abs(matrix[:2, 2] / size - 0.5).max() < 0.6:
            lenses.append(
                Lens(matrix, _AS_A_PINHOLE + terms.flat[0] * np.array([1, 1, 0, 0]), True)
            )
    return min(lenses, key=lambda lens: np.median([_pose(points, view, lens)[1] for view in xy]))


def _pose(points: Array, xy: Array, lens: Lens) -> tuple[Array, float]:
    """Return the board's pose (4, 4) in a camera, and the mean error in pixels."""
    seen = np.flatnonzero(np.isfinite(xy[:, 0]))
    points, xy = points[seen], xy[seen]
    rays = np.clip(lens.rays(xy)[:, :2], -20, 20)
    solved, turn, shift = cv2.solvePnP(points, rays, np.eye(3), None, flags=cv2.SOLVEPNP_SQPNP)
    pose = np.eye(4)
    if not solved:
        pose[2, 3] = 10 * points.max()
        return pose, np.inf
    pose[:3] = np.c_[cv2.Rodrigues(turn)[0], shift]
    predicted = lens.project(points @ pose[:3, :3].T + pose[:3, 3])
    return pose, float(np.linalg.norm(predicted - xy, axis=1).mean())


def _agreed(between: Array) -> tuple[Array, Array]:
    """Of each view's possible poses between the cameras (V, O, 4, 4), take those that agree."""
    rotations = between[..., :3, :3]
    candidates = rotations[:: -(-len(rotations) // 40)].reshape(-1, 3, 3)
    likeness = np.einsum("cij,voij->cvo", candidates, rotations)
    angles = np.arccos(np.clip((likeness - 1) / 2, -1, 1))
    # Where the views cannot tell, both cameras are the same way up.
    turned = np.arccos(np.clip((np.trace(candidates, 0, 1, 2) - 1) / 2, -1, 1))
    best = np.argmin(np.minimum(angles.min(2), 0.5).mean(1) + 0.03 * turned)
    chosen = angles[best].argmin(1)
    middle = np.median(between[np.arange(len(between)), chosen], axis=0)
    u, _, vt = np.linalg.svd(middle[:3, :3])
    middle[:3, :3] = u @ np.diag([1, 1, np.linalg.det(u @ vt)]) @ vt
    return chosen, middle
