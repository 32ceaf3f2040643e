"""The rectified frame: both cameras turned so that a point lies on the same row in each.

Its x axis runs from the left camera to the right one, so a swapped or vertical rig comes out
turned, and a larger disparity is always nearer. Each eye has its own principal point, which keeps
all of a toed-in rig's view in the frame.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.lens import Lens
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig

# A pinhole view of a fisheye's rim would be endless: stop at 70 degrees off the axis.
_WIDEST_TANGENT = 2.75
_LARGEST_GROWTH = 3.0


@dataclass(frozen=True, eq=False)
class RectifiedView:
    """One eye's ideal pinhole view."""

    lens: Lens
    view_from_camera: Array  # (3, 3) rotation
    matrix: Array  # (3, 3)
    size: tuple[int, int]
    photo_size: tuple[int, int]
    outline_xy: Array  # (N, 2) border of the photo in this view

    def rays(self, rectified_xy: Array) -> Array:
        """Return rays (..., 3) in the camera's own frame, of unit depth in the rectified one."""
        to_ray = self.view_from_camera.T @ np.linalg.inv(self.matrix)
        return np.asarray(rectified_xy) @ to_ray[:, :2].T + to_ray[:, 2]

    def project(self, points: Array) -> Array:
        """Return the rectified pixels (..., 2) of points (..., 3) in the camera's own frame."""
        scaled = points @ (self.matrix @ self.view_from_camera).T
        return scaled[..., :2] / scaled[..., 2:]

    def from_photo(self, photo_xy: Array) -> Array:
        return self.project(self.lens.rays(photo_xy))

    def to_photo(self, rectified_xy: Array) -> Array:
        return self.lens.project(self.rays(rectified_xy))

    def tables(self, window: tuple[int, int, int, int] | None = None) -> tuple[Array, Array]:
        """Return the photo x and y of each rectified pixel, or of those in (x, y, w, h)."""
        x, y, width, height = window or (0, 0, *self.size)
        matrix = self.matrix - [[0, 0, x], [0, 0, y], [0, 0, 0]]
        return self.lens.remap_tables(self.view_from_camera, matrix, (width, height))

    def warp(self, pixels: Array) -> Array:
        """Rectify a photo. Good for dense matching; measurements resample more exactly."""
        return cv2.remap(pixels, *self.tables(), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def seen(self) -> Array:
        """Return the mask of the rectified pixels that the photo covers."""
        mask = np.zeros(self.size[::-1], np.uint8)
        cv2.fillPoly(mask, [np.round(self.outline_xy).astype(np.int32)], 1)
        return mask.view(bool)


@dataclass(frozen=True, eq=False)
class Rectification:
    """Both views, and the conversions between disparity and millimetres."""

    rig: Rig
    left: RectifiedView
    right: RectifiedView

    @property
    def focal_px(self) -> float:
        return float(self.left.matrix[0, 0])

    @property
    def disparity_at_infinity(self) -> float:
        return float(self.left.matrix[0, 2] - self.right.matrix[0, 2])

    def depth_mm(self, disparity: Array) -> Array:
        """Return the depth along the rectified axis; NaN at infinity and beyond."""
        parallax = disparity - self.disparity_at_infinity
        return self.focal_px * self.rig.baseline_mm / np.where(parallax > 0, parallax, np.nan)

    def points_mm(self, rectified_xy: Array, disparity: Array) -> Array:
        """Return points (..., 3) in the left camera's own frame."""
        return self.left.rays(rectified_xy) * self.depth_mm(disparity)[..., None]

    def disparity_of(self, points_mm: Array) -> Array:
        """Return the disparity of points (..., 3) in the left camera's own frame."""
        depth_mm = points_mm @ self.left.view_from_camera[2]
        return self.focal_px * self.rig.baseline_mm / depth_mm + self.disparity_at_infinity


def rectify(rig: Rig, photo_size: tuple[int, int]) -> Rectification:
    """Choose the rectified frame. For a rig that is already rectified it is the photos' own."""
    lenses = rig.left, rig.right
    along = rig.right_centre_mm / rig.baseline_mm
    down = np.cross(rig.rotation[2] + [0, 0, 1], along)
    if np.linalg.norm(down) < 0.5:
        raise _no_common_view()
    down /= np.linalg.norm(down)
    view_from_left = np.array([along, down, np.cross(along, down)])
    turns = view_from_left, view_from_left @ rig.rotation.T
    borders = [_border(lens, turn, photo_size) for lens, turn in zip(lenses, turns, strict=True)]
    if _already_rectified(rig):
        matrices, size = [lens.matrix for lens in lenses], photo_size
    else:
        focal = float(np.mean([np.diag(lens.matrix)[:2] for lens in lenses]))
        matrices, size = _frame(borders, focal, photo_size)
    left, right = (
        RectifiedView(lens, turn, k, size, photo_size, border * np.diag(k)[:2] + k[:2, 2])
        for lens, turn, k, border in zip(lenses, turns, matrices, borders, strict=True)
    )
    return Rectification(rig, left, right)


def _already_rectified(rig: Rig) -> bool:
    difference = rig.left.matrix - rig.right.matrix
    difference[0, 2] = 0
    departures = (
        difference / rig.left.matrix[0, 0],
        rig.left.distortion,
        rig.right.distortion,
        rig.rotation - np.eye(3),
        rig.translation_mm / rig.baseline_mm + [1, 0, 0],
    )
    return all(np.abs(departure).max() < 1e-6 for departure in departures)


def _border(lens: Lens, view_from_camera: Array, photo_size: tuple[int, int]) -> Array:
    """Return the photo's border (N, 2) as tangents of the rectified view."""
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * np.subtract(photo_size, 1)
    pixels = np.linspace(corners[:-1], corners[1:], 32, endpoint=False, axis=1).reshape(-1, 2)
    # A lens model may fold over before the corner: walk inwards until it inverts.
    inwards = np.linspace(1, 0, 41)[:, None, None]
    candidates = lens.matrix[:2, 2] + inwards * (pixels - lens.matrix[:2, 2])
    rays = lens.rays(pixels)
    for candidate in candidates:
        wrong = ~(np.linalg.norm(lens.project(rays) - pixels, axis=1) < 0.5)
        if not wrong.any():
            break
        pixels[wrong] = candidate[wrong]
        rays[wrong] = lens.rays(pixels[wrong])
    turned = rays @ view_from_camera.T
    tangents = turned[:, :2] / np.maximum(turned[:, 2:], 1e-6)
    return np.clip(tangents, -_WIDEST_TANGENT, _WIDEST_TANGENT)


def _frame(
    borders: list[Array], focal: float, photo_size: tuple[int, int]
) -> tuple[list[Array], tuple[int, int]]:
    """Return each eye's matrix and the size that hold the rows that both cameras see."""
    top = max(border[:, 1].min() for border in borders)
    height = min(border[:, 1].max() for border in borders) - top
    width = max(np.ptp(border[:, 0]) for border in borders)
    if not min(height, width) * focal > 8:
        raise _no_common_view()
    focal = min(focal, np.sqrt(_LARGEST_GROWTH * np.prod(photo_size) / (width * height)))
    matrices = [
        np.array([[focal, 0, -focal * border[:, 0].min()], [0, focal, -focal * top], [0, 0, 1]])
        for border in borders
    ]
    return matrices, (int(np.ceil(focal * width)) + 1, int(np.ceil(focal * height)) + 1)


def _no_common_view() -> Refusal:
    return Refusal(
        "By this calibration the two cameras do not look side by side at one scene.",
        "Check that it is the right calibration file, or calibrate again.",
    )
