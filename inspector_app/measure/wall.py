"""The depth at which a visible edge itself lies, found by sliding it between the photos."""

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.measure import outlines
from inspector_app.measure.fields import values_at
from inspector_app.measure.survey import Survey

_ACROSS = np.linspace(-2, 2, 5)
# This much wall may look just like the surface round it.
_UNSEEN_WALL_MM = 1.5
_SHIFTS_PX = np.arange(0, 12, 0.25)


def rise_to_rim(survey: Survey, outline: Array) -> tuple[Array, Array]:
    """Return the move (N, 2) that takes an edge up to the surface, and its doubt (N,) in pixels.

    Seen at a slant, the sharpest edge on a hole's far side may be the foot of its wall.
    """
    ground, centre = survey.ground, outline.mean(axis=0)
    drift_px, normals = (
        ground.drift_px(centre),
        outlines.outward_normals(outlines.smooth(outline, 3)),
    )
    facing = normals @ drift_px / (np.linalg.norm(drift_px) + 1e-9)
    if (far := facing > 0.3).sum() < 8:
        return np.zeros_like(outline), np.zeros(len(outline))
    depth_mm = _drop_px(survey, outline[far], normals[far], _SHIFTS_PX) * ground.mm_per_px(centre)
    doubt_px = np.hypot(0.7 * depth_mm, _UNSEEN_WALL_MM) * np.maximum(normals @ drift_px, 0)
    return np.clip(facing / 0.3, 0, 1)[:, None] * depth_mm * drift_px, doubt_px


def rim_offset_px(survey: Survey, outline: Array) -> float:
    """Return how far a rim lies off the reference. It should lie on it, so this checks the fit."""
    normals = outlines.outward_normals(outlines.smooth(outline, 3))
    upper = outline[:, 1] < outline[:, 1].mean()
    # Only an edge that crosses the rows shows its disparity.
    quarters = [(side * normals[:, 0] > 0.4) & half for side in (1, -1) for half in (upper, ~upper)]
    shifts = np.concatenate([_SHIFTS_PX, -_SHIFTS_PX[1:]])
    drops = [_drop_px(survey, outline[q], normals[q], shifts) for q in quarters if q.sum() >= 8]
    return float(np.sqrt(np.mean(np.square(drops)))) if drops else 0.0


def _drop_px(survey: Survey, points: Array, normals: Array, shifts: Array) -> float:
    """Return the loss of disparity at which an edge matches clearly better than at none."""
    ground, lines = survey.ground, points[:, None] + _ACROSS[:, None] * normals[:, None]
    tried = np.tile(lines, (1, len(shifts), 1))
    disparity = values_at(ground.disparity, tried) - np.repeat(shifts, len(_ACROSS))
    difference = outlines.smooth(np.subtract(*ground.comparison.both_at(tried, disparity)), 1.5)
    costs = difference.reshape(len(points), len(shifts), -1).std(axis=2).mean(axis=0)
    return float(shifts[np.argmin(costs)]) if costs.min() < 0.8 * costs[0] else 0.0
