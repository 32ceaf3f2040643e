"""The depth inside an outline: a fitted bowl, and whatever the evidence shows beyond it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.measure import bowl, outlines
from inspector_app.measure.bowl_fit import BowlFit, Readings, first_guess, improve, rim_points
from inspector_app.measure.evidence import Cells, Evidence
from inspector_app.measure.fields import grow, pixel_grid, values_at
from inspector_app.measure.survey import Survey

_MOST_CELLS = 2200
# A bowl and a pocket: their flatness, and their outline's size over that at half depth.
_STARTS = ((2.5, 1.25), (20.0, 1.0))


@dataclass(frozen=True, eq=False)
class Hollow:
    fit: BowlFit
    readings: Readings
    depth_mm: Array  # (H, W) the bowl as the left camera sees it
    evidence: Evidence  # gathered about the bowl

    @property
    def outline(self) -> Array:
        return bowl.outlines_of(self.fit.parameters[None])[0]

    @property
    def depth(self) -> float:
        return float(self.fit.parameters[bowl.DEPTH])

    @property
    def score(self) -> float:
        return abs(self.depth) / self.fit.depth_sigma_mm


def fit_hollow(survey: Survey, outline: Array, depth_mm: float, *, is_rim: bool) -> Hollow:
    """Start from an outline that is the rim itself or, if not, lies at about half the depth."""
    rim_xy, centre = rim_points(outline) if is_rim else None, outline.mean(axis=0)
    around = centre + (outline - centre) * (1 if is_rim else 1.3)
    readings = _readings(survey, survey.evidence, around, rim_xy, _MOST_CELLS // 3)
    tried = []
    for flatness, growth in _STARTS:
        start = centre + (outline - centre) * (1 if is_rim else growth)
        guess = first_guess(start, depth_mm, flatness, readings.level_sigma_mm)
        tried.append(improve(guess, readings, 5))
    return settle(survey, min(tried, key=lambda fit: fit.cost), readings)


def settle(survey: Survey, fit: BowlFit, readings: Readings) -> Hollow:
    """Compare the photos about the bowl itself and fit again, until it stops moving."""
    for _ in range(4):
        depth_mm = _render(survey, fit.parameters, readings.drift_px)
        evidence = survey.ground.comparison.evidence(disparity_of(survey, depth_mm))
        outline = bowl.outlines_of(fit.parameters[None])[0]
        readings = _readings(survey, evidence, outline, readings.rim_xy, _MOST_CELLS)
        before, fit = fit, improve(fit, readings, 4)
        change = fit.parameters - before.parameters
        if change @ np.linalg.solve(fit.covariance, change) < 25:
            break
    return Hollow(fit, readings, _render(survey, fit.parameters, readings.drift_px), evidence)


def without_rim(hollow: Hollow) -> tuple[BowlFit, Readings, float]:
    """Fit to depth alone; also return how much better that explains the depths, as chi-square."""
    readings = replace(hollow.readings, rim_xy=None)
    fit, cells = improve(hollow.fit, readings, 4), readings.cells
    held, free = (
        np.minimum(
            cells.weight
            * (
                cells.value
                - bowl.depths_seen(
                    f.parameters, cells.xy, readings.drift_px, 0.3 * readings.cell_px
                )
            )
            ** 2,
            25,
        ).sum()
        for f in (hollow.fit, fit)
    )
    return fit, readings, float(held - free)


def disparity_of(survey: Survey, depth_mm: Array) -> Array:
    return survey.ground.disparity - depth_mm / survey.mm_per_px


def _drift_px(survey: Survey, centre: Array) -> Array:
    """Return how far the foot of a point on a pixel's ray moves per millimetre of depth."""
    ground = survey.ground
    top = ground.points_mm(centre)
    normal = ground.fit.surface.normals(top)
    return ground.frame.left.project(top - top / (top @ normal) + normal) - centre


def _readings(
    survey: Survey, evidence: Evidence, outline: Array, rim_xy: Array | None, most: int
) -> Readings:
    ground = survey.ground
    margin = 6 + 0.2 * np.sqrt(outlines.area(outline))
    region = grow(outlines.fill(outline, ground.disparity.shape), margin)
    side = max(int(np.ceil(np.sqrt(region.sum() / most))), 2)
    cells = evidence.only(region).cells(side, ground.disparity)
    scale = values_at(survey.mm_per_px, cells.xy) if len(cells.xy) else np.zeros(0)
    centre = outline.mean(axis=0)
    return Readings(
        Cells(cells.xy, -cells.value * scale, cells.weight / (ground.noise * scale**2)),
        side,
        _drift_px(survey, centre),
        ground.level_sigma_mm(centre[None]),
        rim_xy,
    )


def _render(survey: Survey, parameters: Array, drift_px: Array) -> Array:
    depth_mm = np.zeros_like(survey.mm_per_px)
    outline = bowl.outlines_of(parameters[None])[0]
    x, y, width, height = cv2.boundingRect(outline.astype(np.float32))
    window = np.s_[max(y - 4, 0) : max(y + height + 4, 0), max(x - 4, 0) : max(x + width + 4, 0)]
    xy = pixel_grid(depth_mm.shape)[window]
    if xy.size:
        depth_mm[window] = bowl.depths_seen(parameters, xy, drift_px) - parameters[bowl.LEVEL]
    return depth_mm
