"""One marked point: its 3D position and normal, from as wide a window as the surface allows."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.refusal import Refusal
from inspector_app.measure.evidence import Cells, Evidence, compare
from inspector_app.measure.fields import blur, grow, pixel_grid, robust_spread, shrink
from inspector_app.measure.patch import Patch, cut_patch
from inspector_app.measure.plain_metal import hidden_wall_px, is_patchy, refuse_gloss
from inspector_app.measure.relief import FAINT_SHEEN_PX, smooth_relief
from inspector_app.measure.surface import quadratic_terms
from inspector_app.stereo.reconstruction import Reconstruction

_REACH = 60
_WINDOWS = (2.5, 4.0, 6.0, 9.0, 13.0, 19.0, 28.0)
# A larger step between neighbouring pixels parts two surfaces.
_JUMP_PX = 1.5
# How freely a window's disparity may slope and bend, per pixel, before there is evidence.
_PRIOR = np.array([30.0, 0.5, 0.5, 0.02, 0.02, 0.02])
_WORST_SIGMA_PX = 0.6
# Twice what noise alone gives.
_LEAST_COHERENCE = 0.3
_WIDEST_CONE_DEG = 25.0
# Chi-square of two degrees of freedom at 95 %.
_CONE_FACTOR = np.sqrt(5.99)


@dataclass(frozen=True, eq=False)
class Spot:
    """Uncertainties are standard, in pixels of disparity; each moves the point by `per_px_mm`."""

    point_mm: Array
    per_px_mm: Array
    noise_px: float
    smoothing_px: float
    normal: Array | None
    cone_deg: float
    classes: Array  # the diagnosis of the pixels that it rests on


@dataclass(frozen=True, eq=False)
class _Fit:
    """A quadratic in disparity about the marked point."""

    window: float
    terms: Array  # (6,)
    covariance: Array
    roughness: float  # misfit in standard deviations of what noise alone gives

    @property
    def sigma(self) -> Array:
        return np.sqrt(np.diag(self.covariance))


def locate(reconstruction: Reconstruction, photo_xy: Array) -> Spot:
    centre = reconstruction.rectification.left.from_photo(photo_xy)
    patch = cut_patch(reconstruction, centre - _REACH, centre + _REACH)
    at = patch.frame.left.from_photo(photo_xy)
    support, start, at_edge = _own_surface(patch, at)
    comparison, evidence = compare(patch, start, support)
    relief = start + smooth_relief(evidence.only(support), start)
    evidence = comparison.evidence(relief).only(support)
    level = float(start[_pixel(patch, at)])
    fits, chosen = _fit_windows(evidence, at, level)
    if chosen == len(fits) - 1 or comparison.band.finest > 1:
        # A free-form guess clings to the noise; compare again about the smooth answer.
        smooth = quadratic_terms(pixel_grid(patch.shape) - at) @ fits[chosen].terms + level
        start = np.where(np.abs(smooth - relief) < 1, smooth, relief)
        evidence = comparison.evidence(start).only(support)
        fits, chosen = _fit_windows(evidence, at, level)
    fit, smoothing = fits[chosen], _smoothing(fits, chosen, at_edge=at_edge)
    # The support keeps clear of an edge, so a point on the edge rests on pixels a little way in.
    distance = np.linalg.norm(pixel_grid(patch.shape) - at, axis=2)
    near = support & (distance <= 3 + 5 * at_edge)
    brushed = comparison.is_brushed(support)
    if brushed or comparison.is_faint or is_patchy(evidence, support):
        refuse_gloss(comparison, evidence, near, curved=brushed and chosen < len(fits) - 2)
        # A shallow hollow would hide in the noise of the narrower windows.
        narrow = fits[min(chosen, 3)]
        unseen = np.hypot(0.7 * narrow.sigma[0], 0.7 * (narrow.terms[0] - fit.terms[0]))
        wall = hidden_wall_px(comparison, evidence, support, distance, level)
        smoothing[0] = np.linalg.norm([smoothing[0], FAINT_SHEEN_PX, unseen, wall])
        smoothing[1:] = np.hypot(smoothing[1:], fits[min(chosen, 5)].sigma[1:3])
    _require_evidence(evidence, near, fit, smoothing[0], comparison.band.neighbourhood)
    disparity = level + fit.terms[0]
    point_mm, nearer_mm = patch.frame.points_mm(at, disparity + np.array([0, 1e-3]))
    if not np.isfinite(point_mm).all():
        raise Refusal("The point is too far away for this rig.", "Move the camera closer.")
    # Gentle waves average out of a level but not out of a slope, so a normal stays more local.
    local = fits[min(chosen, len(fits) - 2)]
    slope_covariance = 1.3 * local.covariance[1:3, 1:3] + np.diag(smoothing[1:3] ** 2)
    normal, cone_deg = _normal(patch, at, disparity, local.terms[1:3], slope_covariance)
    return Spot(
        point_mm,
        (nearer_mm - point_mm) / 1e-3,
        float(fit.sigma[0]),
        float(smoothing[0]),
        normal if cone_deg <= _WIDEST_CONE_DEG else None,
        cone_deg,
        patch.classes[near],
    )


def _pixel(patch: Patch, at: Array) -> tuple[int, int]:
    row, column = np.clip(np.round(at[::-1]), 0, np.subtract(patch.shape, 1)).astype(int)
    return row, column


def _own_surface(patch: Patch, at: Array) -> tuple[Array, Array, bool]:
    """Return the pixels of the surface marked, a smooth guess of it, and whether an edge is near.

    Within two pixels of a depth edge, the surface meant is the near one.
    """
    start, distance = patch.start, np.linalg.norm(pixel_grid(patch.shape) - at, axis=2)
    own, close = _pixel(patch, at), (distance <= 2.5) & (patch.matched | grow(patch.matched, 1))
    if close.any() and start[close].max() > start[own] + 2 * _JUMP_PX:
        own = np.unravel_index(np.argmax(np.where(close, start, -np.inf)), start.shape)  # type: ignore[assignment]
    flooded = np.zeros(np.add(patch.shape, 2), np.uint8)
    seed = int(own[1]), int(own[0])
    cv2.floodFill(
        start.copy(), flooded, seed, 0, _JUMP_PX / 2, _JUMP_PX / 2, 8 | cv2.FLOODFILL_MASK_ONLY
    )
    support = flooded[1:-1, 1:-1].astype(bool)
    share = blur(support, 2)
    smooth = blur(start * support, 2) / np.maximum(share, 1e-6)
    guess = np.where(grow(support, 4), smooth, start).astype(np.float32)
    at_edge = not support[distance <= 4].all()
    # Next to an edge the two eyes see different things, but a thin object is all edge.
    inner = shrink(support, 3)
    return (inner if inner[distance <= 10].sum() > 40 else support), guess, at_edge


def _fit_windows(evidence: Evidence, at: Array, level: float) -> tuple[list[_Fit], int]:
    """Fit every window, and choose the widest that agrees with all narrower ones."""
    fine, coarse = evidence.cells(2, level), evidence.cells(6, level)
    noise = _noise_factor(evidence)
    fits = [_fit(fine if window < 8 else coarse, coarse, at, window, noise) for window in _WINDOWS]
    for index, fit in enumerate(fits[1:], 1):
        apart = max(_disagreement(fit, narrower) for narrower in fits[:index])
        informative = fits[index - 1].sigma[0] < _WORST_SIGMA_PX / 2
        if informative and (apart > 3.5 or fit.roughness > 4):
            return fits, index - 1
    return fits, len(fits) - 1


def _noise_factor(evidence: Evidence) -> float:
    """Return how much more the readings scatter than their weights say, in variance."""
    local = evidence.guess + smooth_relief(evidence, evidence.guess, (9.0,), (1.5,))
    cells = evidence.cells(8, blur(local, 8))
    strong = cells.weight > 0.2 * np.median(cells.weight) if cells.weight.size else slice(0)
    spread = robust_spread((cells.value * np.sqrt(cells.weight))[strong])
    # Smoothing took some of the scatter; beyond twice the usual it is shape, not noise.
    return float(np.clip(1.4 * spread**2, 0.8, 2.0))


def _fit(cells: Cells, blocks: Cells, at: Array, window: float, noise: float) -> _Fit:
    near = cells.where(np.sum((cells.xy - at) ** 2, axis=1) < (3 * window) ** 2)
    terms = quadratic_terms(near.xy - at)
    taper = np.exp(-(terms[:, 3] + terms[:, 5]) / (2 * window**2))
    weighted, prior = terms.T * (taper * near.weight / noise), np.diag(_PRIOR**-2.0)
    inverse = np.linalg.inv(weighted @ terms + prior)
    solution = inverse @ (weighted @ near.value)
    covariance = inverse @ ((weighted * taper) @ terms + prior) @ inverse
    terms = quadratic_terms(blocks.xy - at)
    taper = np.exp(-(terms[:, 3] + terms[:, 5]) / (2 * window**2))
    excess = taper @ (blocks.weight / noise * (blocks.value - terms @ solution) ** 2 - 1)
    return _Fit(window, solution, covariance, excess / np.sqrt(2 * taper @ taper + 1))


def _disagreement(wide: _Fit, narrow: _Fit) -> float:
    """Return the difference in level and slope, in standard deviations of that difference."""
    variance = np.maximum(narrow.sigma**2 - wide.sigma**2, 0.15 * narrow.sigma**2)
    return float(np.max(np.abs(wide.terms - narrow.terms)[:3] / np.sqrt(variance[:3])))


def _smoothing(fits: list[_Fit], chosen: int, *, at_edge: bool) -> Array:
    """Return the bias that the window may hide, in level and both slopes."""
    fit = fits[chosen]
    narrower = fits[max(chosen - 2, 0)]
    if chosen == len(fits) - 1:
        # Only what noise cannot explain counts: the surface is smooth as far as can be seen.
        change = (fit.terms - narrower.terms) ** 2 - 4 * narrower.sigma**2
        bias = np.sqrt(np.maximum(change, 0))
    else:
        # The next window failed, so this one is near the surface's own scale.
        bias = np.hypot(fit.terms - fits[chosen + 1].terms, 0.7 * (fit.terms - narrower.terms))
        # On a wall, texture a pixel or so away speaks for the point.
        bias[0] = np.hypot(bias[0], 1.2 * np.linalg.norm((fit.terms - fits[-1].terms)[1:3]))
    return np.hypot(bias[:3], [0.15 * at_edge, 0, 0])


def _require_evidence(
    evidence: Evidence, near: Array, fit: _Fit, bias_px: float, reach: float
) -> None:
    if not evidence.usable[near].any():
        raise Refusal(
            "The point lies in glare, or outside one camera's view.",
            "Tilt the part or the light, and keep the point near the middle of both photos.",
        )
    # A wide window must not bridge a blank with the texture round it.
    here, around = (blur(evidence.weight, size)[near].max() for size in (2 * reach, fit.window))
    blank = not here > 0.15 * around or evidence.coherence[near].mean() < _LEAST_COHERENCE
    if blank or max(fit.sigma[0], bias_px / 2.5) > _WORST_SIGMA_PX:
        raise Refusal(
            "There is too little texture at the point, or only one camera sees it.",
            "Add light, dust the surface with matte speckle, or face the surface more squarely.",
        )


def _normal(
    patch: Patch, at: Array, disparity: float, slopes: Array, covariance: Array
) -> tuple[Array, float]:
    """Return the normal and its 95 % cone, from the covariance of the disparity slopes."""
    steps = np.array([[0, 0], [1, 0], [0, 1]])

    def normal_for(tried: Array) -> Array:
        here, beside, below = patch.frame.points_mm(at + steps, disparity + steps @ tried)
        normal = np.cross(below - here, beside - here)
        return normal / np.linalg.norm(normal)

    normal = normal_for(slopes)
    turns = [normal_for(slopes + step) - normal for step in np.linalg.cholesky(covariance).T]
    widest, narrowest = np.linalg.svd(turns, compute_uv=False)
    # The circle that holds 95 % of an elliptical scatter, to within 2 %.
    factor = 1.96 + (_CONE_FACTOR - 1.96) * (narrowest / widest) ** 3
    return normal, float(np.degrees(factor * widest))
