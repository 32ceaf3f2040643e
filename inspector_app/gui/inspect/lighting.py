"""Raking light on a cloud: flat colours hide a shallow pit, and shading shows it."""

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.stereo.cloud import Cloud

_STRENGTH = 1.6
_SMOOTHING_PX = 1.0


def brightness(cloud: Cloud, focal_px: float) -> Array:
    """Return a factor (N,) about 1 for each point, as if lit from the upper left."""
    if not len(cloud.points_mm):
        return np.zeros(0, np.float32)
    columns, rows = (along // cloud.step for along in cloud.rectified_xy.T)
    # The logarithm's slope per pixel, times the focal length, is the surface's slope.
    log_depth = np.full((rows.max() + 1, columns.max() + 1), np.nan, np.float32)
    cells = rows.astype(np.intp) * log_depth.shape[1] + columns
    log_depth.ravel()[cells] = np.log(np.abs(cloud.points_mm[:, 2]))
    smooth = cv2.GaussianBlur(log_depth, (3, 3), _SMOOTHING_PX)
    rise = cv2.Sobel(smooth, -1, 1, 0, scale=1 / 8) + cv2.Sobel(smooth, -1, 0, 1, scale=1 / 8)
    slope = rise.take(cells) * np.float32(focal_px / cloud.step)
    sample = slope[::16][np.isfinite(slope[::16])]
    level = np.median(sample) if len(sample) else 0
    return 1 - np.nan_to_num(0.6 * np.tanh(_STRENGTH * (slope - level)))


def lit(colours: Array, factors: Array) -> Array:
    """Pale surfaces are brightened less, so that they do not burn out to white."""
    paleness = colours[:, 1] * np.float32(1 / 255)
    factors = factors - np.maximum(factors - 1, 0) * paleness
    channels = [np.minimum(channel * factors, 255).astype(np.uint8) for channel in colours.T]
    return np.column_stack(channels)
