"""A reconstruction as coloured points in millimetres."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.stereo.depth_law import depth_sigma_mm
from inspector_app.stereo.disparity_map import Origin
from inspector_app.stereo.reconstruction import Reconstruction

# A point is credible while its expanded depth uncertainty is under this share of its depth.
CREDIBLE_SHARE = 0.2
# No depth is credible on a finer disparity than this: far away, the calibration's errors rule.
_LEAST_SIGMA_PX = 0.25
# A surface that changes by more than this per pixel is edge-on to one of the cameras.
_STEEPEST_PX = 1.0


@dataclass(frozen=True, eq=False)
class Cloud:
    """N points, in the order of the rectified rows."""

    points_mm: Array  # (N, 3) float32, in the left camera's own frame
    colours: Array  # (N, 3) uint8 RGB
    sigma_z_mm: Array  # (N,) float32 standard uncertainty of depth, from matching alone
    classes: Array  # (N,) uint8 Deviation
    origin: Array  # (N,) uint8 Origin
    rectified_xy: Array  # (N, 2) int32
    step: int = 1  # pixels between neighbouring points


def build_cloud(
    reconstruction: Reconstruction,
    *,
    most_points: int | None = None,
    region: Array | None = None,
    filled: bool = False,
) -> Cloud:
    """Return the credible points.

    `most_points` thins them on a regular grid, `region` is a mask in the rectified frame, and
    `filled` adds the points that were fitted rather than matched.
    """
    found, rectification = reconstruction.map, reconstruction.rectification
    keep = found.origin <= (Origin.FILLED if filled else Origin.COARSE)
    keep &= ~_flying(found.disparity)
    if region is not None:
        keep &= region
    step = max(int(np.ceil(np.sqrt(np.count_nonzero(keep) / (most_points or np.inf)))), 1)
    rows, columns = (step * index for index in np.nonzero(keep[::step, ::step]))
    at = rows * keep.shape[1] + columns
    parallax = found.disparity.take(at) - np.float32(rectification.disparity_at_infinity)
    sigma = found.sigma.take(at)
    credible = 2 * np.maximum(sigma, _LEAST_SIGMA_PX) < CREDIBLE_SHARE * parallax
    at, pixels = at[credible], np.column_stack([columns, rows]).astype(np.int32)[credible]
    points = rectification.points_mm(pixels, found.disparity.take(at)).astype(np.float32)
    return Cloud(
        points,
        reconstruction.left_rgb.reshape(-1, 3).take(at, axis=0),
        depth_sigma_mm(np.abs(points[:, 2]), parallax[credible], sigma[credible]),
        found.classes.take(at),
        found.origin.take(at),
        pixels,
        step,
    )


def _flying(disparity: Array) -> Array:
    """Mark the pixels that hang between a nearer and a farther neighbour."""
    known, around = np.isfinite(disparity), np.ones((3, 3), np.uint8)
    nearest = cv2.dilate(np.where(known, disparity, np.float32(-np.inf)), around)
    farthest = cv2.erode(np.where(known, disparity, np.float32(np.inf)), around)
    return np.minimum(nearest - disparity, disparity - farthest) > _STEEPEST_PX
