"""Find and remove what is left of a vertical misalignment after rectification."""

from dataclasses import replace

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel
from inspector_app.stereo.view import GREY_SCALE, View

_PATCHES = 400
_RADIUS = 5
_RUN = 32
_FEWEST_PATCHES = 24
# A smaller misalignment does less harm than resampling; a larger one is no longer a small error.
_WORTH_PX, _LARGEST_PX = 0.06, 2.0
# No patch is trusted beyond this, so that a few strong ones do not decide alone.
_PATCH_SIGMA_PX = 0.04


def align_rows(left: View, right: View, disparity: Array, step: int = 1) -> View:
    """Return `right` with its grey moved onto the left view's rows.

    `disparity` has one pixel for each `step` of the views, and is in its own pixels.
    """
    drop = row_drop(left.grey, right.grey, disparity, step)
    if drop is None:
        return right
    grey = np.empty_like(right.grey)
    height, width = grey.shape
    _raise(right.grey, cv2.resize(drop, (-(-width // _RUN), height)), grey)
    return replace(right, grey=grey)


@kernel
def _raise(grey: Array, drops: Array, raised: Array) -> None:
    """Resample in y by a cubic (Catmull-Rom) with one drop for each run of pixels."""
    height, width = grey.shape
    for y in range(height):
        for run in range(drops.shape[1]):
            whole = int(np.floor(drops[y, run]))
            t = drops[y, run] - whole
            first, last = np.float32(-t * (1 - t) ** 2 / 2), np.float32(-t * t * (1 - t) / 2)
            second = np.float32(1 + t * t * (1.5 * t - 2.5))
            third = np.float32(1) - first - second - last
            a = grey[min(max(y + whole - 1, 0), height - 1)]
            b = grey[min(max(y + whole, 0), height - 1)]
            c = grey[min(max(y + whole + 1, 0), height - 1)]
            d = grey[min(max(y + whole + 2, 0), height - 1)]
            for x in range(np.uintp(run * _RUN), np.uintp(min((run + 1) * _RUN, width))):
                value = first * a[x] + second * b[x] + third * c[x] + last * d[x]
                raised[y, x] = np.int32(value + np.float32(0.5))


def row_drop(left: Array, right: Array, disparity: Array, step: int) -> Array | None:
    """Return how much lower things lie in the right view, on a coarse grid; None for no lower."""
    height, width = left.shape
    spacing = max(int(np.sqrt(left.size / _PATCHES)), 2 * _RADIUS)
    border = _RADIUS + 4
    grid = np.meshgrid(*(np.arange(border, side - border, spacing) for side in left.shape))
    around = np.arange(-_RADIUS - 1, _RADIUS + 2)
    ys, xs = np.broadcast_arrays(
        grid[0].reshape(-1, 1, 1) + around[:, None], grid[1].reshape(-1, 1, 1) + around
    )
    shifts = step * disparity[ys // step, xs // step]
    usable = np.ptp(shifts, axis=(1, 2)) < 3
    if np.count_nonzero(usable) < _FEWEST_PATCHES:
        return None
    ys, xs, shifts = ys[usable], xs[usable], shifts[usable]
    right_xs = (xs - shifts.mean(axis=(1, 2), keepdims=True)).astype(np.float32)
    drops, variances = _patch_drops(left[ys, xs], right, right_xs, ys.astype(np.float32))
    terms = _terms(right_xs[:, 0, _RADIUS] / width, ys[:, _RADIUS, 0] / height)
    variances = variances + _PATCH_SIGMA_PX**2
    fitted = np.full_like(drops, np.median(drops[variances <= np.median(variances)]))
    for _ in range(4):
        weights = 1 / (variances + (drops - fitted) ** 2)
        # The prior keeps the fit level where there are no patches.
        normal = terms.T * weights @ terms + np.diag([1, 25, 25, 400, 400, 400])
        coefficients = np.linalg.solve(normal, terms.T @ (weights * drops))
        fitted = terms @ coefficients
    size = np.sqrt(np.average(fitted**2, weights=weights))
    if size < max(_WORTH_PX, 8 / np.sqrt(weights.sum())):
        return None
    y, x = (np.mgrid[:32, :32] + 0.5) / 32
    return (_terms(x, y) @ coefficients).clip(-_LARGEST_PX, _LARGEST_PX).astype(np.float32)


def _terms(x: Array, y: Array) -> Array:
    x, y = 2 * x - 1, 2 * y - 1
    return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)


def _patch_drops(patches: Array, right: Array, xs: Array, ys: Array) -> tuple[Array, Array]:
    """Follow each (n, n) patch in x and y by Gauss-Newton steps; return y and its variance."""
    count, side, _ = patches.shape
    patches = patches.astype(np.float32)
    own = _centred(patches[:, 1:-1, 1:-1])
    gx = _centred(patches[:, 1:-1, 2:] - patches[:, 1:-1, :-2]) / 2
    gy = _centred(patches[:, 2:, 1:-1] - patches[:, :-2, 1:-1]) / 2
    xx, xy, yy = np.vecdot(gx, gx) + 1, np.vecdot(gx, gy), np.vecdot(gy, gy) + 1
    determinant = np.maximum(xx * yy - xy**2, 1e-4 * xx * yy)
    xs, ys = (at[:, 1:-1, 1:-1].reshape(count, -1) for at in (xs, ys))
    dx, dy = np.zeros((2, count), np.float32)
    for _ in range(4):
        other = cv2.remap(right, xs + dx[:, None], ys + dy[:, None], cv2.INTER_LINEAR)
        other = _centred(other.astype(np.float32))
        gain = np.sqrt((np.vecdot(own, own) + 1) / (np.vecdot(other, other) + 1))
        residual = own - gain[:, None] * other
        bx, by = np.vecdot(gx, residual), np.vecdot(gy, residual)
        dx += np.clip(0.8 * (yy * bx - xy * by) / determinant, -0.7, 0.7)
        dy += np.clip(0.8 * (xx * by - xy * bx) / determinant, -0.7, 0.7)
    # Neighbouring residuals are correlated, and none is below the photo's own steps.
    noise = 4 * np.vecdot(residual, residual) / (side - 2) ** 2 + GREY_SCALE**2
    return dy, noise * xx / determinant


def _centred(patches: Array) -> Array:
    flat = patches.reshape(len(patches), -1)
    return flat - flat.mean(axis=1, keepdims=True)
