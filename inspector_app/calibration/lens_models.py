"""The lens models to choose from, and what is known of any lens beforehand."""

from dataclasses import dataclass, replace

import numpy as np

from inspector_app.calibration.adjustment import Fit, Prior
from inspector_app.calibration.bundle import SHAPE_TERMS, Estimate
from inspector_app.core.arrays import Array
from inspector_app.core.lens import Lens


@dataclass(frozen=True)
class LensModel:
    name: str
    fitted: tuple[int, ...]  # places in OpenCV's list of distortion terms
    length: int = 5
    fisheye: bool = False


SIMPLE = LensModel("pinhole with 2 terms", (0, 1))
STANDARD = LensModel("pinhole with 5 terms", (0, 1, 2, 3, 4))
FISHEYE = LensModel("fisheye with 4 terms", (0, 1, 2, 3), 4, fisheye=True)
RATIONAL = LensModel("pinhole with 8 terms", tuple(range(8)), 8)
# Left to itself, the rational model puts a pole beside a zero inside the picture. Its denominator
# is kept near that of the arctangent's Padé approximant, which has no pole and suits wide lenses.
_DENOMINATOR = np.array([21 / 13, 105 / 143, 35 / 429])
# From simple to rich.
MODELS = (
    SIMPLE,
    LensModel("pinhole with 3 terms", (0, 1, 4)),
    LensModel("pinhole with 4 terms", (0, 1, 2, 3)),
    STANDARD,
    FISHEYE,
    RATIONAL,
)


def with_model(fit: Fit, model: LensModel) -> Fit:
    """Return a start for another model: the lenses of that model that are most like these."""
    rig, size = fit.estimate.rig, fit.estimate.rig.image_size
    assert size
    seen = fit.observations.xy.swapaxes(0, 1)
    left, right = (
        _converted(lens, model, xy[np.isfinite(xy[..., 0])], np.array(size))
        for lens, xy in zip((rig.left, rig.right), seen, strict=True)
    )
    estimate = replace(fit.estimate, rig=replace(rig, left=left, right=right))
    prior = prior_for(estimate, model, fit.observations.radius_mm)
    prior.free[-SHAPE_TERMS:] = fit.prior.free[-SHAPE_TERMS:]
    return replace(fit, estimate=estimate, prior=prior)


def released(fit: Fit) -> Fit:
    """Free every term. With the print's stretch free, the pixels need not take it up."""
    rows = np.vstack([fit.prior.rows[:-2], 5 * fit.prior.rows[-2:]])
    return replace(fit, prior=Prior(rows, fit.prior.values, np.ones_like(fit.prior.free)))


def folds_over(lens: Lens, size: tuple[int, int]) -> bool:
    """Tell whether a lens turns back, or has a pole, before it reaches the photo's corners."""
    tangents = np.tan(np.linspace(0, np.radians(80), 400))
    radii = _radial_curve(lens, tangents)
    corner = np.hypot(*np.array(size) / lens.parameters[:2]) / 2
    within = np.maximum.accumulate(radii) < 0.95 * corner
    below = np.polyval([*lens.distortion[7:4:-1], 1], tangents**2)
    return bool(np.any((np.diff(radii) <= 0) & within[1:]) or np.any((below < 0.02) & within))


def prior_for(estimate: Estimate, model: LensModel, radius_mm: float) -> Prior:
    """Return weak knowledge, which steadies what the views leave open and yields elsewhere."""
    size, count = np.array(estimate.rig.image_size), len(estimate.shared)
    terms = 4 + model.length
    spreads, values, free = np.full(count, np.inf), np.zeros(count), np.ones(count, bool)
    aspects = np.zeros((2, count))
    for eye, lens in enumerate((estimate.rig.left, estimate.rig.right)):
        (fx, fy), first = lens.parameters[:2], eye * terms
        reach = _corner_powers(lens, size)
        usual, spread = np.zeros(model.length), np.array([0.5, 0.2, 0.1, 0.1]) / reach
        if model is RATIONAL:
            below = _DENOMINATOR / reach[:3]
            usual = np.r_[below[:2], 0, 0, below[2], below]
            spread = np.r_[2 / reach[:2], 0.01, 0.01, 2 / reach[2], 0.15 * below]
        elif not model.fisheye:
            spread = np.r_[spread[:2], 0.01, 0.01, spread[2]]
        spreads[first + 2 : first + terms] = *0.2 * size, *spread
        values[first + 2 : first + terms] = *(size - 1) / 2, *usual
        free[first + 4 : first + terms] = np.isin(range(model.length), model.fitted)
        if abs(fx / fy - 1) < 0.02:  # pixels are square, unless the mode is plainly squeezed
            aspects[eye, first : first + 2] = np.array([1, -1]) / (0.01 * fx)
    # A board is flat to about 1 % of its size, and printed square to about 0.2 %.
    spreads[-SHAPE_TERMS:] = radius_mm * np.array([0.01, 0.01, 0.01, 0.002, 0.001])
    return Prior(np.vstack([np.diag(1 / spreads), aspects]), np.r_[values / spreads, 0, 0], free)


def _converted(lens: Lens, model: LensModel, seen_xy: Array, size: Array) -> Lens:
    """Fit the radial terms to the old lens's curve, as far out as the board went."""
    tangents = np.linalg.norm(lens.rays(seen_xy[:: max(len(seen_xy) // 300, 1)])[:, :2], axis=1)
    tangents = np.linspace(0.02, 1, 50) * np.percentile(np.minimum(tangents, 8), 99.5)
    bent = _radial_curve(lens, tangents)
    ideal = np.arctan(tangents) if model.fisheye else tangents
    powers = ideal[:, None] ** np.array([2, 4, 6, 8])
    terms = np.zeros(model.length)
    if model is RATIONAL:
        terms[5:] = _DENOMINATOR / _corner_powers(lens, size)[:3]
    below = 1 + powers[:, :3] @ terms[5:] if model is RATIONAL else np.ones(50)
    radial = (
        [0, 1, 2, 3] if model.fisheye else [place for place in (0, 1, 4) if place in model.fitted]
    )
    columns = (ideal / below)[:, None] * powers[:, : len(radial)]
    terms[radial] = np.linalg.lstsq(columns, bent - ideal / below)[0]
    return Lens(lens.matrix, terms, model.fisheye)


def _radial_curve(lens: Lens, tangents: Array) -> Array:
    rays = np.column_stack([tangents, np.zeros_like(tangents), np.ones_like(tangents)])
    return (lens.project(rays)[:, 0] - lens.matrix[0, 2]) / lens.matrix[0, 0]


def _corner_powers(lens: Lens, size: Array) -> Array:
    """Return what each radial term is multiplied by in the photo's corner, up to one."""
    return min(np.hypot(*size / lens.parameters[:2]) / 2, 1) ** np.array([2, 4, 6, 8])
