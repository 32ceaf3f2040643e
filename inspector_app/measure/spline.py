"""Cubic B-spline resampling. OpenCV's remap is biased by up to 0.05 px; this is not."""

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import inline, kernel

# The spline's inverse filter; its taps fall by a factor of 3.7 each.
_TAPS = (np.sqrt(3) - 2) ** np.abs(np.arange(-7, 8))
_INVERSE = (_TAPS / _TAPS.sum()).astype(np.float32)


def coefficients(image: Array) -> Array:
    """Return what `sample` needs to pass through the pixels of a grey image."""
    return cv2.sepFilter2D(image, cv2.CV_32F, _INVERSE, _INVERSE)


def sample(spline: Array, x: Array, y: Array) -> Array:
    """Return the spline at the positions (H, W); those outside take the nearest edge."""
    values = np.empty(x.shape, np.float32)
    _sample(
        spline, np.ascontiguousarray(x, np.float32), np.ascontiguousarray(y, np.float32), values
    )
    return values


@inline
def _weights(t: float) -> tuple[float, float, float, float]:
    u = 1 - t
    return u * u * u / 6, 2 / 3 - t * t * (1 - t / 2), 2 / 3 - u * u * (1 - u / 2), t * t * t / 6


@kernel
def _sample(spline: Array, xs: Array, ys: Array, values: Array) -> None:
    last_y, last_x = spline.shape[0] - 2.001, spline.shape[1] - 2.001
    # Unsigned indices need no test for wrapping round.
    flat, width, one = spline.ravel(), np.uint64(spline.shape[1]), np.uint64(1)
    for row in range(xs.shape[0]):
        for column in range(xs.shape[1]):
            x, y = xs[row, column], ys[row, column]
            # Written so that NaN lands inside the image too.
            x = min(x, last_x) if x > 1 else 1.0
            y = min(y, last_y) if y > 1 else 1.0
            left, top = int(x), int(y)
            across, down = _weights(x - left), _weights(y - top)
            start, total = np.uint64(top - 1) * width + np.uint64(left - 1), 0.0
            for weight in down:
                near = across[0] * flat[start] + across[1] * flat[start + one]
                far = (
                    across[2] * flat[start + one + one] + across[3] * flat[start + one + one + one]
                )
                total += weight * (near + far)
                start += width
            values[row, column] = total
