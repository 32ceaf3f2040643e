"""Which poses a set of views has, which it lacks, and what to hold up next."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.calibration.views import View
from inspector_app.core.arrays import Array
from inspector_app.core.board import Board

ENOUGH_VIEWS = 20
_TILT_DEG = 12.0
_COVERAGE_CELLS = (16, 12)


@dataclass(frozen=True, eq=False)
class RoughPose:
    """A board's pose as far as it can be told before calibrating."""

    place: Array  # from -1 to 1 across and down, within the room that both eyes leave it
    tilt_deg: Array  # positive where the right edge, and the lower edge, is farther away
    size: float  # share of the photo's width

    def differs_from(self, other: RoughPose) -> bool:
        changes = (self.place - other.place) / 0.6, (self.tilt_deg - other.tilt_deg) / 10
        return bool(
            np.linalg.norm([*np.concatenate(changes), np.log(self.size / other.size) / 0.2]) > 1
        )


@dataclass(frozen=True)
class Wish:
    """A pose that a good set has."""

    title: str
    instruction: str
    place: tuple[int, int] = (0, 0)
    tilt: tuple[int, int] = (0, 0)

    def met_by(self, pose: RoughPose) -> bool:
        if any(self.tilt):
            return bool(pose.tilt_deg @ self.tilt > _TILT_DEG)
        return bool((pose.place * self.place).min() > 0.25)


def _tilt(edge: str, tilt: tuple[int, int]) -> Wish:
    how = f"Tilt the board by about 30°, with its {edge} edge in the picture away from the camera."
    return Wish(f"{edge} edge tilted away", how, tilt=tilt)


def _corner(name: str, place: tuple[int, int]) -> Wish:
    how = f"Move the board to the picture's {name} corner, as far as both eyes see all of it."
    return Wish(f"{name} corner", how, place=place)


WISHES = (
    _tilt("left", (-1, 0)),
    _tilt("right", (1, 0)),
    _tilt("top", (0, -1)),
    _tilt("bottom", (0, 1)),
    _corner("top left", (-1, -1)),
    _corner("top right", (1, -1)),
    _corner("bottom right", (1, 1)),
    _corner("bottom left", (-1, 1)),
)


def rough_pose(view: View, board: Board) -> RoughPose | None:
    """Return the pose, assuming a common lens, where both eyes saw the board."""
    if not (view.left and view.right):
        return None
    seen, size = view.left.seen, np.array(view.size)
    rays = (view.left.xy[seen] - size / 2) / size.max()
    points = board.points_mm[seen]
    solved, turn, _ = cv2.solvePnP(points, rays, np.eye(3), None, flags=cv2.SOLVEPNP_SQPNP)
    if not solved:
        return None
    normal = cv2.Rodrigues(turn)[0][:, 2]
    both = np.vstack([view.left.xy, view.right.xy])
    extent = np.sqrt(cv2.contourArea(cv2.convexHull(rays.astype(np.float32))))
    # The outermost squares must be in view too.
    rim = extent * size.max() / np.sqrt(seen.sum())
    before, after = (
        np.maximum(gap - rim, 1) for gap in (np.nanmin(both, 0), size - np.nanmax(both, 0))
    )
    tilt_deg = -np.degrees(np.arcsin(normal[:2] * np.sign(normal[2])))
    return RoughPose((before - after) / (before + after), tilt_deg, float(extent) + 1e-9)


def rough_poses(views: Sequence[View], board: Board) -> list[RoughPose]:
    return [pose for view in views if (pose := rough_pose(view, board))]


def missing(poses: Sequence[RoughPose]) -> list[Wish]:
    return [wish for wish in WISHES if not any(map(wish.met_by, poses))]


def next_instruction(poses: Sequence[RoughPose]) -> str:
    if not poses:
        return "Hold the board still where both eyes see all of it, at your working distance."
    if wishes := missing(poses):
        return wishes[0].instruction
    if len(poses) < ENOUGH_VIEWS:
        return "Hold it nearer or farther, or turned, with a new tilt each time."
    return "That is enough: go on and solve."


def coverage(views: Sequence[View], eye: int) -> Array:
    """Return how many views reached each cell of a coarse grid over one eye's photo."""
    counts = np.zeros(_COVERAGE_CELLS[::-1], int)
    for view in views:
        if sighting := view.eyes[eye]:
            cells = sighting.xy[sighting.seen] / view.size * _COVERAGE_CELLS
            reached = np.zeros(counts.shape, np.uint8)
            counts += cv2.fillConvexPoly(reached, cv2.convexHull(cells.astype(np.int32)), 1)
    return counts


def why_not_take(pose: RoughPose | None, poses: Sequence[RoughPose], still: bool) -> str:
    """Return why a live view is not taken by itself, or nothing where it should be."""
    if pose is None:
        return "Both eyes must see the whole board."
    wished = any(wish.met_by(pose) for wish in missing(poses))
    if len(poses) >= ENOUGH_VIEWS and not wished:
        return "No more views like this are needed."
    if not (wished or all(pose.differs_from(other) for other in poses)):
        return "That pose is taken. Move the board."
    return "" if still else "Hold it still."
