"""Cubic B-spline resampling. OpenCV's remap is biased by up to 0.05 px; this is not."""

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel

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


@kernel
def _weights(t: float) -> tuple[float, float, float, float]:
    u = 1 - t
    return u * u * u / 6, 2 / 3 - t * t * (1 - t / 2), 2 / 3 - u * u * (1 - u / 2), t * t * t / 6


@kernel
def _sample(spline: Array, xs: Array, ys: Array, values: Array) -> None:
    last_y, last_x = spline.shape[0] - 2.001, spline.shape[1] - 2.001
    for row in range(xs.shape[0]):
        for column in range(xs.shape[1]):
            x, y = xs[row, column], ys[row, column]
            # Written so that NaN lands inside the image too.
            x = min(x, last_x) if x > 1 else 1.0
            y = min(y, last_y) if y > 1 else 1.0
            left, top = int(x), int(y)
            a, b, c, d = _weights(x - left)
            down = _weights(y - top)
            total = 0.0
            for step in range(4):
                line = spline[top - 1 + step]
                across = a * line[left - 1] + b * line[left] + c * line[left + 1]
                total += down[step] * (across + d * line[left + 2])
            values[row, column] = total
