"""A calibrated stereo camera."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.lens import Lens


@dataclass(frozen=True)
class Verification:
    """A check of the rig on an independent known length."""

    time: str  # ISO 8601
    known_mm: float
    measured_mm: float
    u95_mm: float
    passed: bool


@dataclass(frozen=True, eq=False)
class Rig:
    """`X_right = rotation @ X_left + translation_mm`. "Left" took the first photo of each pair."""

    left: Lens
    right: Lens
    rotation: Array  # (3, 3)
    translation_mm: Array  # (3,)
    image_size: tuple[int, int] | None = None  # width, height
    covariance: Array | None = None  # of `parameters`, the board's pitch included
    covered_xy: Array | None = None  # (N, 2) convex outline of the board's reach in the left photo
    provenance: str = ""
    verifications: tuple[Verification, ...] = ()

    @property
    def baseline_mm(self) -> float:
        return float(np.linalg.norm(self.translation_mm))

    @property
    def right_centre_mm(self) -> Array:
        """The right camera's position in the left camera's frame."""
        return -self.rotation.T @ self.translation_mm

    @property
    def parameters(self) -> Array:
        """The left lens's, the right lens's, the rotation vector and the translation."""
        turn = cv2.Rodrigues(self.rotation)[0].ravel()
        return np.concatenate(
            [self.left.parameters, self.right.parameters, turn, self.translation_mm]
        )

    def with_parameters(self, parameters: Array) -> Rig:
        split = len(self.left.parameters)
        return replace(
            self,
            left=self.left.with_parameters(parameters[:split]),
            right=self.right.with_parameters(parameters[split:-6]),
            rotation=cv2.Rodrigues(np.array(parameters[-6:-3]))[0],
            translation_mm=np.array(parameters[-3:]),
        )

    def project(self, points_mm: Array) -> tuple[Array, Array]:
        """Return the left and right photo pixels of points (..., 3) in the left camera's frame."""
        in_right = points_mm @ self.rotation.T + self.translation_mm
        return self.left.project(points_mm), self.right.project(in_right)

    def triangulate(self, left_xy: Array, right_xy: Array) -> Array:
        """Return the points (..., 3) on the left rays that pass nearest the right rays."""
        left, right = self.left.rays(left_xy), self.right.rays(right_xy) @ self.rotation
        across = np.cross(left, right)
        reach = np.sum(np.cross(self.right_centre_mm, right) * across, -1) / np.sum(across**2, -1)
        return left * reach[..., None]
