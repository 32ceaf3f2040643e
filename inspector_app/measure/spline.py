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


def sample_rows(spline: Array, x: Array, row_shift: float) -> Array:
    """Return `sample` where each row of `x` lies on its own row, shifted. It is faster."""
    values = np.empty(x.shape, np.float32)
    line = np.empty(spline.shape[1], np.float32)
    _sample_rows(spline, np.ascontiguousarray(x, np.float32), float(row_shift), line, values)
    return values


@inline
def _place(position: float, size: int) -> tuple[int, float]:
    """Return the first of the four taps and the fraction. NaN lands inside the image too."""
    position = min(position, size - 2.001) if position > 1 else 1.0
    return int(position) - 1, position - int(position)


@inline
def _weights(t: float) -> tuple[float, float, float, float]:
    u = 1 - t
    return u * u * u / 6, 2 / 3 - t * t * (1 - t / 2), 2 / 3 - u * u * (1 - u / 2), t * t * t / 6


@inline
def _blend(flat: Array, start: np.uint64, weights: tuple[float, float, float, float]) -> float:
    # Unsigned indices need no test for wrapping round.
    near = weights[0] * flat[start] + weights[1] * flat[start + np.uint64(1)]
    return near + weights[2] * flat[start + np.uint64(2)] + weights[3] * flat[start + np.uint64(3)]


@kernel
def _sample(spline: Array, xs: Array, ys: Array, values: Array) -> None:
    flat, (height, width) = spline.ravel(), spline.shape
    for row in range(xs.shape[0]):
        for column in range(xs.shape[1]):
            (left, x), (top, y) = _place(xs[row, column], width), _place(ys[row, column], height)
            across, start, total = _weights(x), top * width + left, 0.0
            for weight in _weights(y):
                total += weight * _blend(flat, np.uint64(start), across)
                start += width
            values[row, column] = total


@kernel
def _sample_rows(spline: Array, xs: Array, row_shift: float, line: Array, values: Array) -> None:
    for row in range(xs.shape[0]):
        top, y = _place(row + row_shift, spline.shape[0])
        line[:] = 0
        for tap, weight in enumerate(_weights(y)):
            source = spline[top + tap]
            for column in range(len(line)):
                line[column] += np.float32(weight) * source[column]
        for column in range(xs.shape[1]):
            left, x = _place(xs[row, column], len(line))
            values[row, column] = _blend(line, np.uint64(left), _weights(x))
