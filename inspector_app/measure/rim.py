"""A defect's final outline: colour where that is sure, and the fitted bowl in between."""

from dataclasses import dataclass

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.measure import bowl, outlines
from inspector_app.measure.bowl_fit import BowlFit
from inspector_app.measure.colour_outline import ColourOutline

_DRAWS = 64
_FAINT_SCORE = 14.0
# Where a sharp colour edge lies depends this much on the camera's tone curve and sharpening.
_COLOUR_EDGE_PX = 0.2
_HAND_DRAWN_PX = 0.6
# Errors of one edge run together over about this many pixels.
_EDGE_RUN_PX = 6.0


@dataclass(frozen=True, eq=False)
class Rim:
    """In patch pixels. Sizes and their uncertainty come from the outlines that are likely."""

    outline: Array  # (N, 2)
    likely: Array  # (M, N, 2) as noise might have had it
    common_px: Array  # (N,) standard uncertainty that moves the whole outline in or out together
    is_smoothed: bool = False  # `outline` lacks lobes too fine to see, which `likely` has


def normal_scatter(fit: BowlFit) -> Array:
    """Return how far each point of the bowl's outline may lie from its best place."""
    best = bowl.outlines_of(fit.parameters[None])[0]
    return np.sum((bowl.outlines_of(fit.draws()) - best) * outlines.outward_normals(best), -1).std(
        0
    )


def bowl_rim(fit: BowlFit, mm_per_px: float, edge_xy: Array | None = None) -> Rim:
    """Return the outline that depth alone shows, helped by any points of a visible edge.

    The lens blurs sound metal over the top of a wall, so the fit starts a little too far in:
    on rendered parts by half a pixel, and by twice that where the wall is too steep to resolve.
    """
    parameters = fit.parameters
    steepness = (
        abs(parameters[bowl.DEPTH])
        / mm_per_px
        * np.exp(parameters[bowl.LOG_FLATNESS] - parameters[bowl.LOG_HALF_WIDTH])
    )
    best = bowl.outlines_of(parameters[None])[0]
    hidden_px = np.full(len(best), 1.1 - 0.6 * np.exp(-steepness))
    if edge_xy is not None and len(edge_xy):
        hidden_px *= 0.6 * np.clip(_distances(best, edge_xy).min(axis=1) / 10, 0, 1)
    outwards = hidden_px[:, None] * outlines.outward_normals(best)
    # A faint hollow's fit is far from linear, and its covariance understates the doubt.
    faint = _FAINT_SCORE * fit.depth_sigma_mm / abs(parameters[bowl.DEPTH])
    likely = bowl.outlines_of(fit.draws()) + outwards
    hidden_px = np.hypot(hidden_px, faint * normal_scatter(fit))
    return Rim(best + outwards, likely, np.hypot(0.5 * hidden_px, 0.25), is_smoothed=True)


def colour_rim(
    edge: ColourOutline,
    fit: BowlFit | None,
    rise: Array | float = 0.0,
    wall_px: Array | float = 0.0,
) -> Rim:
    """Bridge the unsure stretches of a colour outline with the bowl's, where there is one.

    `rise` (N, 2) moves an edge that was seen at the foot of a wall to that wall's top, and
    `wall_px` is how far a wall may reach beyond the edge.
    """
    outline, doubt_px = edge.outline.copy(), np.zeros(len(edge.outline))
    for gap in _gaps(edge.sure):
        from_ends = np.minimum(np.arange(len(gap)), np.arange(len(gap))[::-1])
        doubt_px[gap] = np.minimum(0.3 + 0.25 * from_ends, 1 + 0.05 * from_ends)
        if fit is not None and (bridge := _bridge(outline[gap], fit)) is not None:
            moved = _distances(bridge, outline[gap]).min(axis=1)
            outline[gap], doubt_px[gap] = bridge, np.hypot(0.6 * doubt_px[gap], 0.3 * moved)
    outline, doubt_px = outline + rise, np.hypot(doubt_px, wall_px)
    return _with_noise(
        outline,
        np.hypot(edge.scatter_px, 0.7 * doubt_px),
        np.hypot(np.hypot(_COLOUR_EDGE_PX, 0.6 * edge.scatter_px), 0.7 * doubt_px),
    )


def drawn_rim(outline: Array) -> Rim:
    outline = outlines.resample(outline, max(round(outlines.perimeter(outline)), 4 * len(outline)))
    sigma_px = np.full(len(outline), _HAND_DRAWN_PX)
    return _with_noise(outline, sigma_px, sigma_px)


def beyond(edge: Array, outline: Array) -> tuple[Array, Array]:
    """Return how far each point of `edge` lies outside `outline`, and its nearest point there."""
    nearest = _distances(edge, outline).argmin(axis=1)
    return np.sum(
        (edge - outline[nearest]) * outlines.outward_normals(outline)[nearest], 1
    ), nearest


def _distances(points: Array, others: Array) -> Array:
    return np.abs(np.subtract.outer(points @ [1, 1j], others @ [1, 1j]))


def _gaps(sure: Array) -> list[Array]:
    """Return the indices of each unsure stretch, with the sure point at either end."""
    marks = np.flatnonzero(sure)
    if not len(marks):
        return [np.arange(len(sure))]
    ends = np.append(marks[1:], marks[0] + len(sure))
    return [np.arange(a, b + 1) % len(sure) for a, b in zip(marks, ends, strict=True) if b - a > 3]


def _bridge(stretch: Array, fit: BowlFit) -> Array | None:
    """Return the bowl's outline between a stretch's ends, bent to meet them."""
    path = bowl.outlines_of(fit.parameters[None], 8 * bowl.OUTLINE_POINTS)[0]
    start, end = _distances(stretch[[0, -1]], path).argmin(axis=1)
    steps = np.round(np.linspace(start, start + (end - start) % len(path), len(stretch)))
    bridge = path[steps.astype(int) % len(path)]
    misses = stretch[[0, -1]] - bridge[[0, -1]]
    if np.abs(misses).max() > 4 or np.linalg.norm(np.diff(bridge, axis=0), axis=1).mean() > 2:
        return None
    # Pull it to the ends, but let it go its own way between them.
    fading = np.exp(-np.arange(len(stretch)) / (2 * _EDGE_RUN_PX)) * np.linspace(1, 0, len(stretch))
    return bridge + fading[:, None] * misses[0] + fading[::-1, None] * misses[1]


def _with_noise(outline: Array, noise_px: Array, common_px: Array) -> Rim:
    stride = len(outline) // 400 + 1
    outline, noise_px, common_px = outline[::stride], noise_px[::stride], common_px[::stride]
    noise = np.random.default_rng(0).standard_normal((len(outline), _DRAWS))
    noise = outlines.smooth(noise, _EDGE_RUN_PX / stride)
    noise *= noise_px[:, None] / noise.std()
    return Rim(outline, outline + noise.T[..., None] * outlines.outward_normals(outline), common_px)
