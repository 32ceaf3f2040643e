"""The wall of a hole. Seen at a slant, the sharpest edge on the far side may be the wall's foot."""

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
    """Return the move (N, 2) that takes an edge up to the surface, and its doubt (N,) in pixels."""
    ground, centre = survey.ground, outline.mean(axis=0)
    drift_px, normals = (
        ground.drift_px(centre),
        outlines.outward_normals(outlines.smooth(outline, 3)),
    )
    facing = normals @ drift_px / (np.linalg.norm(drift_px) + 1e-9)
    if (far := facing > 0.3).sum() < 8:
        return np.zeros_like(outline), np.zeros(len(outline))
    lines = outline[far, None] + _ACROSS[:, None] * normals[far, None]
    level, costs = values_at(ground.disparity, lines), []
    for shift in _SHIFTS_PX:
        difference = np.subtract(*ground.comparison.both_at(lines, level - shift))
        costs.append(outlines.smooth(difference, 1.5).std(axis=1).mean())
    best = int(np.argmin(costs))
    depth_mm = _SHIFTS_PX[best] * ground.mm_per_px(centre) * (costs[best] < 0.8 * costs[0])
    doubt_px = np.hypot(0.7 * depth_mm, _UNSEEN_WALL_MM) * np.maximum(normals @ drift_px, 0)
    return np.clip(facing / 0.3, 0, 1)[:, None] * depth_mm * drift_px, doubt_px
