"""The model that a calibration fits: where a rig sees the points of an imperfect board.

Shared by all views are the rig's parameters and the board's shape (five terms: bow in x and y,
twist, and the print's stretch and shear). Each view has its pose, its own flex (bow and twist
again) and its slip, the board's movement between the two exposures.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.lens import Lens
from inspector_app.core.rig import Rig

SHAPE_TERMS = 5
SLIP, FLEX = slice(6, 12), slice(12, 15)  # after the board's pose
VIEW_TERMS = 15


@dataclass(frozen=True, eq=False)
class Observations:
    points_mm: Array  # (P, 3), about the board's middle
    xy: Array  # (V, 2, P, 2) by view, eye and point; NaN where it was not seen

    @property
    def seen(self) -> Array:
        return np.isfinite(self.xy[..., 0])

    @property
    def by_eye(self) -> Array:
        """(V, 2): which eyes saw the board."""
        return np.asarray(self.seen.any(-1))

    @property
    def radius_mm(self) -> float:
        return float(np.sqrt(np.mean(np.sum(self.points_mm**2, 1))))

    @property
    def modes(self) -> Array:
        """(P, 3, 5): how far each shape term moves each point. A term is in mm at the rim."""
        x, y, _ = self.points_mm.T
        u, v, flat = x / x.max(), y / y.max(), np.zeros_like(x)
        rim = np.hypot(x.max(), y.max())
        bends = [(flat, flat, z - z.mean()) for z in (u * u, v * v, u * v)]
        return np.array([*bends, (x / rim, -y / rim, flat), (y / rim, x / rim, flat)]).T


@dataclass(frozen=True, eq=False)
class Estimate:
    rig: Rig
    shape: Array  # (5,)
    rotations: Array  # (V, 3, 3) from the board to the left camera
    # (V, 15): pose (a turn that is always zero, then position), slip (turn, shift), flex.
    views: Array

    @property
    def shared(self) -> Array:
        return np.concatenate([self.rig.parameters, self.shape])

    def moved(self, shared_step: Array, view_steps: Array) -> Estimate:
        shared, views = self.shared + shared_step, self.views + view_steps
        rotations = turns(views[:, :3]) @ self.rotations
        views[:, :3] = 0
        rig = self.rig.with_parameters(shared[:-SHAPE_TERMS])
        return Estimate(rig, shared[-SHAPE_TERMS:], rotations, views)

    def only(self, chosen: Array) -> Estimate:
        return replace(self, rotations=self.rotations[chosen], views=self.views[chosen])

    def board_points(self, observations: Observations) -> Array:
        """Return the points (V, P, 3) in the left camera's frame, as that camera caught them."""
        return self._placed(self._shaped(observations))

    def predict(self, observations: Observations) -> Array:
        """Return the pixels (V, 2, P, 2), NaN where the point was not seen."""
        return self.linearise(observations, derivatives=False)[0]

    def linearise(
        self, observations: Observations, derivatives: bool = True
    ) -> tuple[Array, Array]:
        """Return the pixels and their derivatives (V, 2, P, 2, shared + view terms)."""
        rig, slip = self.rig, self.views[:, SLIP]
        shaped = self._shaped(observations)
        slipped = shaped @ turns(slip[:, :3]).swapaxes(1, 2) + slip[:, None, 3:]
        lens_terms, shared = len(rig.left.parameters), len(self.shared)
        pixels = np.full(observations.xy.shape, np.nan)
        jacobian = np.zeros((*pixels.shape, (shared + VIEW_TERMS) * derivatives))
        for eye, lens in enumerate((rig.left, rig.right)):
            view, point = np.nonzero(observations.seen[:, eye])
            on_board = slipped if eye else shaped
            in_left = self._placed(on_board)[view, point]
            in_camera = in_left @ rig.rotation.T + rig.translation_mm if eye else in_left
            pixels[view, eye, point], by_lens, by_point = _project(lens, in_camera)
            if not derivatives:
                continue
            shared_part = np.zeros((len(view), 2, shared))
            shared_part[..., eye * lens_terms : (eye + 1) * lens_terms] = by_lens
            if eye:
                by_turn = cv2.Rodrigues(rig.parameters[-6:-3])[1].reshape(3, 3, 3)
                turned = np.einsum("kij,nj->nik", by_turn, in_left)
                shared_part[..., -11:-5] = np.concatenate([by_point @ turned, by_point], axis=2)
                by_point = by_point @ rig.rotation
            by_board = by_point @ self.rotations[view]
            shared_part[..., -SHAPE_TERMS:] = by_shape = by_board @ observations.modes[point]
            arm = in_left - self.views[view, 3:6]
            by_slip = np.cross(on_board[view, point][:, None], by_board), by_board
            view_part = np.cross(arm[:, None], by_point), by_point, *(eye * b for b in by_slip)
            parts = shared_part, *view_part, by_shape[..., :3]
            jacobian[view, eye, point] = np.concatenate(parts, axis=2)
        return pixels, jacobian

    def _shaped(self, observations: Observations) -> Array:
        shapes = self.shape + np.pad(self.views[:, FLEX], ((0, 0), (0, 2)))
        return observations.points_mm + np.einsum("pis,vs->vpi", observations.modes, shapes)

    def _placed(self, on_board: Array) -> Array:
        return on_board @ self.rotations.swapaxes(1, 2) + self.views[:, None, 3:6]


def turns(vectors: Array) -> Array:
    return np.array([cv2.Rodrigues(np.array(vector))[0] for vector in vectors])


def _project(lens: Lens, points: Array) -> tuple[Array, Array, Array]:
    """Return pixels (N, 2), and their derivatives by the lens's parameters and by the point."""
    model, still = cv2.fisheye if lens.fisheye else cv2, np.zeros((3, 1))
    pixels, jacobian = model.projectPoints(
        points[:, None], still, still, lens.matrix, lens.distortion
    )
    jacobian = jacobian.reshape(len(points), 2, -1)
    if lens.fisheye:
        return pixels.reshape(-1, 2), jacobian[..., :8], jacobian[..., 11:14]
    return pixels.reshape(-1, 2), jacobian[..., 6:], jacobian[..., 3:6]
