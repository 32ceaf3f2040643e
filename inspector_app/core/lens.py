"""One camera's mapping between rays and pixels, in OpenCV's models."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array

# OpenCV's default stops early on wide lenses.
_CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 200, 1e-9)


@dataclass(frozen=True, eq=False)
class Lens:
    """`matrix` is K (3, 3); `distortion` is flat: 4 to 14 pinhole terms, or 4 fisheye ones."""

    matrix: Array
    distortion: Array
    fisheye: bool = False

    def project(self, points: Array) -> Array:
        """Return the photo pixels (..., 2) of points (..., 3) in this camera's frame."""
        flat, still = np.asarray(points, np.float64).reshape(-1, 1, 3), np.zeros((3, 1))
        model = cv2.fisheye if self.fisheye else cv2
        pixels = model.projectPoints(flat, still, still, self.matrix, self.distortion)[0]
        return pixels.reshape(*np.shape(points)[:-1], 2)

    def rays(self, photo_xy: Array) -> Array:
        """Return the rays (..., 3), with z = 1, through photo pixels (..., 2)."""
        flat = np.array(photo_xy, np.float64).reshape(-1, 1, 2)
        model = cv2.fisheye if self.fisheye else cv2
        ideal = model.undistortPoints(flat, self.matrix, self.distortion, criteria=_CONVERGED)
        rays = np.column_stack([ideal.reshape(-1, 2), np.ones(len(flat))])
        return rays.reshape(*np.shape(photo_xy)[:-1], 3)

    def remap_tables(
        self, view_from_camera: Array, view_matrix: Array, size: tuple[int, int]
    ) -> tuple[Array, Array]:
        """Return the photo x and y, float32, of each pixel of a turned, ideal pinhole view."""
        model = cv2.fisheye if self.fisheye else cv2
        return model.initUndistortRectifyMap(
            self.matrix, self.distortion, view_from_camera, view_matrix, size, cv2.CV_32FC1
        )

    @property
    def parameters(self) -> Array:
        """fx, fy, cx, cy and the distortion terms."""
        return np.concatenate([self.matrix[[0, 1, 0, 1], [0, 1, 2, 2]], self.distortion])

    def with_parameters(self, parameters: Array) -> Lens:
        matrix = self.matrix.copy()
        matrix[[0, 1, 0, 1], [0, 1, 2, 2]] = parameters[:4]
        return Lens(matrix, np.array(parameters[4:]), self.fisheye)
