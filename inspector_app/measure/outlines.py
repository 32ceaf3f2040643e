"""Closed outlines, (N, 2), and their sizes."""

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel

_CALIPER_TURNS = np.linspace(0, np.pi, 180, endpoint=False)
CALIPER_DIRECTIONS = np.column_stack([np.cos(_CALIPER_TURNS), np.sin(_CALIPER_TURNS)])


def signed_area(outline: Array) -> Array:
    """Return the area of outlines (..., N, 2), positive where they run from x towards y."""
    x, y = np.moveaxis(outline - outline[..., :1, :], -1, 0)
    return np.sum(x * np.roll(y, -1, -1) - y * np.roll(x, -1, -1), axis=-1) / 2


def area(outline: Array) -> float:
    return abs(float(signed_area(outline)))


def calipers(outline: Array) -> Array:
    """Return the extent (..., 180) of outlines (..., N, 2) in each of CALIPER_DIRECTIONS."""
    each = np.ascontiguousarray(outline, np.float64).reshape(-1, *outline.shape[-2:])
    highest, lowest = (np.full((len(each), len(_CALIPER_TURNS)), end) for end in (-np.inf, np.inf))
    _extremes(each, np.ascontiguousarray(CALIPER_DIRECTIONS.T), highest, lowest)
    return (highest - lowest).reshape(*outline.shape[:-2], -1)


@kernel
def _extremes(outlines: Array, directions: Array, highest: Array, lowest: Array) -> None:
    for index in range(len(outlines)):
        high, low = highest[index], lowest[index]
        for point in range(outlines.shape[1]):
            x, y = outlines[index, point, 0], outlines[index, point, 1]
            for turn in range(len(high)):
                reach = x * directions[0, turn] + y * directions[1, turn]
                high[turn], low[turn] = max(high[turn], reach), min(low[turn], reach)


def perimeter(outline: Array) -> float:
    return float(cv2.arcLength(outline.astype(np.float32), True))


def resample(outline: Array, count: int) -> Array:
    """Return `count` evenly spaced points, running from x towards y."""
    closed = np.vstack([outline, outline[:1]])[:: 1 if signed_area(outline) > 0 else -1]
    run = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(closed, axis=0), axis=1))])
    even = np.linspace(0, run[-1], count, endpoint=False)
    return np.column_stack([np.interp(even, run, axis) for axis in closed.T])


def smooth(values: Array, sigma: float) -> Array:
    """Gaussian smoothing round a closed path, along the first axis."""
    gain = np.exp(-2 * (np.pi * sigma * np.fft.rfftfreq(len(values))) ** 2)
    spectrum = np.fft.rfft(values, axis=0) * gain.reshape(-1, *[1] * (values.ndim - 1))
    return np.fft.irfft(spectrum, len(values), axis=0)


def outward_normals(outline: Array) -> Array:
    """For an outline that runs from x towards y."""
    tangent = np.roll(outline, -1, axis=0) - np.roll(outline, 1, axis=0)
    tangent /= np.linalg.norm(tangent, axis=1, keepdims=True) + 1e-12
    return tangent[:, ::-1] * [1, -1]


def trace(mask: Array) -> Array:
    """Return the outer edge of the mask's largest part, about one point to a pixel."""
    paths, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    centres = max(paths, key=cv2.contourArea).reshape(-1, 2).astype(np.float64)
    outline = smooth(resample(centres, max(round(perimeter(centres)), 12)), 1.2)
    return outline + 0.5 * outward_normals(outline)


def fill(outline: Array, shape: tuple[int, ...]) -> Array:
    mask = np.zeros(shape[:2], np.uint8)
    cv2.fillPoly(mask, [np.round(outline * 16).astype(np.int32)], 1, shift=4)
    return mask.view(bool)


def crosses_itself(outline: Array) -> bool:
    start, run = outline, np.roll(outline, -1, axis=0) - outline

    def side(points: Array) -> Array:
        offset = points[None] - start[:, None]
        return run[:, None, 0] * offset[..., 1] - run[:, None, 1] * offset[..., 0]

    straddles = side(start) * side(np.roll(outline, -1, axis=0)) < -1e-9
    return bool((straddles & straddles.T).any())
