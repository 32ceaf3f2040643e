"""Sub-pixel positions of corners and dots, as centres of symmetry.

A chessboard corner and a dot both look the same after half a turn, whatever the blur, the
exposure or the board's tilt. The window is laid on the board, so it suits squares of any size.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.board import Board

_STEPS = 7  # samples from the window's centre to its rim
_MOST_ASYMMETRY = 0.3


@dataclass(frozen=True, eq=False)
class Sighting:
    """A board in one photo."""

    xy: Array  # (P, 2) in the order of the board's points, NaN where one was not seen
    blur_px: float = 0.0

    @property
    def seen(self) -> Array:
        return np.isfinite(self.xy[:, 0])


def grid_steps(xy: Array, board: Board) -> Array:
    """Return (P, 2, 2): each point's step in the photo to the next column and the next row."""
    grid = np.pad(
        xy.reshape(*board.grid[::-1], 2), ((1, 1), (1, 1), (0, 0)), constant_values=np.nan
    )
    steps = []
    for differences in (np.diff(grid[1:-1], axis=1), np.diff(grid[:, 1:-1], axis=0).swapaxes(0, 1)):
        before, after = differences[:, :-1], differences[:, 1:]
        steps.append((np.fmin(before, after) + np.fmax(before, after)) / 2)
    return np.stack([steps[0], steps[1].swapaxes(0, 1)], axis=2).reshape(-1, 2, 2)


def refine(grey: Array, rough_xy: Array, board: Board) -> Sighting:
    """Move each point to its centre of symmetry; drop those that are covered or cut off."""
    steps = grid_steps(rough_xy, board)
    known = np.flatnonzero(np.isfinite(steps).all((1, 2)))
    xy = np.full(rough_xy.shape, np.nan)
    if not len(known):
        return Sighting(xy)
    centres, steps = rough_xy[known].astype(np.float64), steps[known]
    offsets, weights, reach_px = _windows(grey, centres, steps, board)
    smoothing = float(np.clip(reach_px / 11, 0.7, 3.0))
    margin = np.abs(offsets).max() + 4 * smoothing + 4
    low = np.maximum(centres.min(0) - margin, 0).astype(int)
    high = (centres.max(0) + margin).astype(int)
    if (low >= np.minimum(high, grey.shape[::-1])).any():
        return Sighting(xy)
    crop = grey[low[1] : high[1], low[0] : high[0]].astype(np.float32)
    crop = cv2.GaussianBlur(crop, (0, 0), smoothing)
    layers = cv2.merge(
        [crop, *(cv2.Sobel(crop, -1, *d, ksize=1, scale=0.5) for d in ((1, 0), (0, 1)))]
    )
    centres -= low
    for _ in range(6):
        ahead, behind = (_sample(layers, centres[:, None] + way) for way in (offsets, -offsets))
        # A pair of samples counts only where both lie in the photo.
        inside = weights * np.isfinite(ahead[..., 0] + behind[..., 0])
        apart, level = np.nan_to_num(ahead - behind), np.nan_to_num(ahead + behind)[..., :1] / 2
        # The last two columns take up light that falls off across the window.
        design = np.concatenate([apart[..., 1:], level * offsets / (100 * reach_px)], axis=2)
        weighted = (design * inside[..., None]).swapaxes(1, 2)
        move = np.linalg.solve(weighted @ design + 1e-3 * np.eye(4), -weighted @ apart[..., :1])
        centres += np.clip(move[:, :2, 0], -reach_px / 4, reach_px / 4)
        if np.percentile(np.abs(move[:, :2]), 95) < 0.004:
            break
    inside /= weights.sum()
    mean = (inside * level[..., 0]).sum(1, keepdims=True) / (inside.sum(1, keepdims=True) + 1e-9)
    contrast = np.sqrt((inside * (level[..., 0] - mean) ** 2).sum(1))
    asymmetry = np.sqrt((inside * (apart[..., :1] + design @ move)[..., 0] ** 2).sum(1)) / 2
    moved = np.linalg.norm(centres + low - rough_xy[known], axis=1)
    good = (asymmetry < _MOST_ASYMMETRY * contrast) & (inside.sum(1) > 0.4)
    good &= moved < 0.3 * np.linalg.norm(steps, axis=2).min(1)
    xy[known[good]] = centres[good] + low
    return Sighting(xy, _blur(ahead[good], steps[good], smoothing) if good.any() else 0.0)


def _windows(grey: Array, centres: Array, steps: Array, board: Board) -> tuple[Array, Array, float]:
    """Return half of each point's window (P, S, 2), the samples' weights and its usual reach."""
    v, u = np.mgrid[0 : _STEPS + 1, -_STEPS : _STEPS + 1].reshape(2, -1) / _STEPS
    pitches_px = np.linalg.norm(steps, axis=2, keepdims=True)
    keep = ((v > 0) | (u > 0)) & (np.hypot(u, v) < 1.05)
    if board.pattern == "circles":
        radius = _dot_radius(grey, centres, steps)
        reach = np.minimum(1.25 * radius + 2.5 / pitches_px, 0.5)
    else:
        # A wide lens bends long edges; a small square needs all that it has.
        wanted_px = np.clip(0.5 * pitches_px, 4.5, max(0.014 * max(grey.shape), 9))
        reach = np.minimum(wanted_px / pitches_px, 0.7)
    if board.pattern == "charuco":  # stay off the markers
        clear = 0.5 * (1 - board.marker_side_mm / board.pitch_mm)
        reach = np.minimum(reach, np.maximum(1.3 * clear, 2.5 / pitches_px))
    unit = np.column_stack([u, v])[keep]
    weights = np.exp(-(unit**2).sum(1) * (board.pattern != "circles"))
    return (
        (unit @ (reach * steps)).astype(np.float32),
        weights,
        float(np.median(reach * pitches_px)),
    )


def _dot_radius(grey: Array, centres: Array, steps: Array) -> float:
    """Return, in pitches, where the shade changes fastest on the way out from a dot's middle."""
    radii = np.linspace(0, 0.5, 26)
    places = (centres[:, None] + radii[:, None] * steps[:, :1]).astype(np.float32)
    profile = np.median(cv2.remap(grey, places, None, cv2.INTER_LINEAR), axis=0)
    return float(radii[1 + np.abs(np.diff(profile)).argmax()])


def _sample(layers: Array, xy: Array) -> Array:
    nothing = (np.nan,) * 3
    return cv2.remap(layers, xy.astype(np.float32), None, cv2.INTER_LINEAR, borderValue=nothing)


def _blur(samples: Array, steps: Array, smoothing: float) -> float:
    """Return the Gaussian width of the softer edges: their contrast over their steepest slope."""
    contrast = np.nanmax(samples[..., 0], 1) - np.nanmin(samples[..., 0], 1)
    across = steps[..., ::-1] * [1, -1] / np.linalg.norm(steps, axis=2, keepdims=True)
    slopes = np.nanmax(np.abs(samples[..., 1:] @ across.swapaxes(1, 2)), 1)
    width = np.median(contrast[:, None] / np.maximum(slopes, 1e-6), 0).max() / np.sqrt(2 * np.pi)
    return float(np.sqrt(max(width**2 - smoothing**2, 0)))
