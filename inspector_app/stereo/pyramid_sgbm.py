"""Pyramid SGBM after Qiao and Zhao (2026): enhance, match both ways, smooth, interpolate."""

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import spread
from inspector_app.core.progress import Progress, portion, silent
from inspector_app.stereo.baselines import sgbm
from inspector_app.stereo.maps import filled_along_rows

_LEFT_RIGHT_PX = 1.5
_WLS_LAMBDA, _WLS_COLOUR_SIGMA = 100.0, 3.0
# A void takes part in the smoothing with its farther neighbour's value and this confidence.
_VOID_CONFIDENCE = 0.05
_SUBPIXEL_SIGMA = 2.0


def enhanced(grey: Array) -> Array:
    """Even out the contrast, remove noise, and restore the photo's own edges."""
    even = cv2.createCLAHE(2.0, (8, 8)).apply(grey)
    return cv2.ximgproc.guidedFilter(grey, cv2.bilateralFilter(even, 5, 25, 3), 2, 20)


def pyramid_sgbm(
    left: Array, right: Array, span: tuple[int, int], *, smooth: bool = True,
    progress: Progress = silent,
) -> tuple[Array, Array]:  # fmt: skip
    """Return the disparity of grey bytes, and the mask of the pixels that were matched.

    WLS flattens pits: without `smooth` it only fills the voids, and the map can be measured on.
    """
    guide = left
    left, right = spread(enhanced, (left, right))
    forward = sgbm(left, right, span, portion(progress, 0.1, 0.4))
    backward = sgbm(right[:, ::-1], left[:, ::-1], span, portion(progress, 0.4, 0.7))[:, ::-1]
    progress(0.7, "Matching")
    confidence = _confidence(forward, backward)
    matched = confidence > 0
    checked = np.where(matched, forward, np.float32(np.nan))
    disparity = _weighted_least_squares(guide, checked, confidence)
    if not smooth:
        return np.where(matched, checked, disparity), matched
    progress(0.8, "Matching")
    return np.where(matched, _subpixel(left, right, disparity), disparity), matched


def _confidence(forward: Array, backward: Array) -> Array:
    """Return 1 where the two views agree, falling to 0 where they fail the left-right check."""
    difference = np.abs(forward - _seen_from_left(backward, forward))
    return np.nan_to_num(1 - (difference / _LEFT_RIGHT_PX) ** 2).clip(0, 1)


def _seen_from_left(right: Array, disparity: Array) -> Array:
    columns = np.arange(right.shape[1]) - np.rint(np.nan_to_num(disparity)).astype(np.intp)
    return np.take_along_axis(right, columns.clip(0, right.shape[1] - 1), axis=1)


def _weighted_least_squares(guide: Array, disparity: Array, confidence: Array) -> Array:
    gapless = filled_along_rows(disparity)
    weight = np.where(np.isnan(gapless), 0, np.maximum(confidence, _VOID_CONFIDENCE))
    smoother = cv2.ximgproc.createFastGlobalSmootherFilter(guide, _WLS_LAMBDA, _WLS_COLOUR_SIGMA)
    total, mass = smoother.filter(np.nan_to_num(gapless) * weight), smoother.filter(weight)
    return total / np.where(mass > 1e-6, mass, np.float32(np.nan))


def _subpixel(left: Array, right: Array, disparity: Array) -> Array:
    """Put a parabola through the least of five Gaussian-weighted SADs and its two neighbours."""
    own, other = (image - cv2.blur(image.astype(np.float32), (9, 9)) for image in (left, right))
    y, columns = np.indices(left.shape, np.float32)
    x = columns - np.nan_to_num(disparity)
    costs = np.empty((5, *left.shape), np.float32)
    for cost, step in zip(costs, range(-2, 3), strict=True):
        shifted = cv2.remap(other, x - step, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        cv2.GaussianBlur(cv2.absdiff(own, shifted), (0, 0), _SUBPIXEL_SIGMA, dst=cost)
    best = costs[1:4].argmin(axis=0)[None] + 1
    before, at, after = (np.take_along_axis(costs, best + k, axis=0)[0] for k in (-1, 0, 1))
    vertex = (before - after) / np.maximum(2 * (before + after - 2 * at), 1e-6)
    return np.where(
        np.abs(vertex) <= 0.5, disparity + vertex + (best[0] - 2).astype(np.float32), disparity
    )
