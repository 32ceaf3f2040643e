"""The depth of a defect: a bowl fitted to the photos, with whatever is known of its rim."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.measure import bowl, outlines
from inspector_app.measure.bowl_fit import (
    DENT,
    PIT,
    POCKET,
    BowlFit,
    Readings,
    first_guess,
    improve,
)
from inspector_app.measure.departures import Departure
from inspector_app.measure.evidence import FINE, FINEST, Cells, Comparison, Evidence
from inspector_app.measure.fields import grow, pixel_grid, shrink, values_at
from inspector_app.measure.survey import Survey

_MOST_CELLS = 1800
_SECTIONS = (PIT, POCKET, DENT)
# A sharp edge shows its own depth in every pixel this near, whatever lies there.
_EDGE_REACH_PX = 2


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


def fit_depth(survey: Survey, departures: Sequence[Departure]) -> Hollow | None:
    """Fit to depth alone, starting from each guess at the defect."""
    if not departures:
        return None
    edges = [outlines.trace(departure.core) for departure in departures]
    around = cv2.convexHull(np.vstack([_scaled(edge, 1.45) for edge in edges]).astype(np.float32))
    readings = _readings(survey, survey.evidence, around.reshape(-1, 2), None, _MOST_CELLS // 3)
    guesses = [
        first_guess(
            _scaled(edge, section.growth), departure.depth_mm, section, readings.level_sigma_mm
        )
        for edge, departure in zip(edges, departures, strict=True)
        for section in _SECTIONS
    ]
    return _settle(survey, survey.ground.comparison, _best(guesses, readings), readings)


def along_edge(survey: Survey, hollow: Hollow, edge_xy: Array) -> Hollow:
    """Fit again, now that some of the rim has been seen in the photo."""
    rim_xy = _thinned(edge_xy)
    spoilt = np.zeros_like(survey.box)
    x, y = np.clip(np.round(edge_xy), 0, np.subtract(spoilt.shape[::-1], 1)).astype(int).T
    spoilt[y, x] = True
    evidence = hollow.evidence.only(~grow(spoilt, 2 * _EDGE_REACH_PX))
    readings = _readings(survey, evidence, hollow.outline, rim_xy, _MOST_CELLS)
    fit = improve(hollow.fit, readings, 6)
    return Hollow(
        fit, readings, _render(survey, fit.parameters, readings.drift_px), hollow.evidence
    )


def fit_within(survey: Survey, outline: Array, sure: Array, known: Hollow | None) -> Hollow:
    """Fit the inside of a visible rim on its own, clear of that rim's strong edge."""
    inside = outlines.fill(outline, survey.box.shape)
    core = shrink(inside, _EDGE_REACH_PX)
    comparison = replace(survey.ground.comparison, region=core if core.sum() > 20 else inside)
    start_mm = known.depth_mm if known else survey.depth_mm
    lowest, highest = np.quantile(start_mm[inside], [0.15, 0.85])
    deepest_mm = 1.5 * np.sqrt(inside.sum()) * survey.pixel_mm
    depth_mm = float(np.clip(highest if highest > -lowest else lowest, -deepest_mm, deepest_mm))
    comparison, evidence = comparison.in_best_band(disparity_of(survey, start_mm), inside)
    readings = _readings(survey, evidence, outline, _thinned(outline[sure]), _MOST_CELLS // 3)
    guesses = [
        first_guess(outline, depth_mm, section, readings.level_sigma_mm) for section in _SECTIONS
    ]
    return _settle(survey, comparison, _best(guesses, readings), readings)


def disparity_of(survey: Survey, depth_mm: Array) -> Array:
    return survey.ground.disparity - depth_mm / survey.mm_per_px


def _scaled(outline: Array, growth: float) -> Array:
    centre = outline.mean(axis=0)
    return centre + (outline - centre) * growth


def _thinned(edge_xy: Array) -> Array:
    """Keep points far enough apart to count as separate readings."""
    return edge_xy[:: max(3, len(edge_xy) // 120)]


def _best(guesses: Sequence[BowlFit], readings: Readings) -> BowlFit:
    """Race the guesses: two steps each, and more for those that are still in the running."""
    fits = [improve(guess, readings, 2) for guess in guesses]
    least = min(fit.cost for fit in fits)
    close = [fit for fit in fits if fit.cost < 1.08 * least + 15]
    if len(close) > 1:
        close = [improve(fit, readings, 4) for fit in close]
    return min(close, key=lambda fit: fit.cost)


def _settle(survey: Survey, comparison: Comparison, fit: BowlFit, readings: Readings) -> Hollow:
    """Compare the photos about the bowl itself and fit again, until it stops moving."""
    outline = bowl.outlines_of(fit.parameters[None])[0]
    if comparison.band is FINE and survey.shine(outlines.fill(outline, survey.box.shape)) > 0.5:
        comparison = replace(comparison, band=FINEST)
    for _ in range(4):
        evidence = comparison.evidence(
            disparity_of(survey, _render(survey, fit.parameters, readings.drift_px))
        )
        outline = bowl.outlines_of(fit.parameters[None])[0]
        readings = _readings(survey, evidence, outline, readings.rim_xy, _MOST_CELLS)
        before, fit = fit, improve(fit, readings, 4)
        change = fit.parameters - before.parameters
        settled = abs(change[bowl.DEPTH]) < fit.depth_sigma_mm
        if settled and change @ np.linalg.solve(fit.covariance, change) < 40:
            break
    return Hollow(fit, readings, _render(survey, fit.parameters, readings.drift_px), evidence)


def _readings(
    survey: Survey, evidence: Evidence, outline: Array, rim_xy: Array | None, most: int
) -> Readings:
    ground = survey.ground
    margin = 6 + 0.2 * np.sqrt(outlines.area(outline))
    region = grow(outlines.fill(outline, ground.disparity.shape), margin) & (evidence.weight > 0)
    side = max(int(np.ceil(np.sqrt(region.sum() / most))), 2)
    cells = evidence.only(region).cells(side, ground.disparity)
    scale, centre = values_at(survey.mm_per_px, cells.xy), outline.mean(axis=0)
    return Readings(
        Cells(cells.xy, -cells.value * scale, cells.weight / (ground.noise * scale**2)),
        side,
        ground.drift_px(centre),
        ground.level_sigma_mm(centre[None]),
        rim_xy,
    )


def _render(survey: Survey, parameters: Array, drift_px: Array) -> Array:
    depth_mm = np.zeros_like(survey.mm_per_px)
    x, y, width, height = cv2.boundingRect(bowl.outlines_of(parameters[None])[0].astype(np.float32))
    window = np.s_[max(y - 4, 0) : max(y + height + 4, 0), max(x - 4, 0) : max(x + width + 4, 0)]
    seen = bowl.depths_seen(parameters, pixel_grid(depth_mm.shape)[window], drift_px)
    depth_mm[window] = seen - parameters[bowl.LEVEL]
    return depth_mm
