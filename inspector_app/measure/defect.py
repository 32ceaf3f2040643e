"""Deciding what is in the box, and where its outline runs, from depth and colour together."""

from dataclasses import dataclass, replace

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.measure import outlines
from inspector_app.measure.colour_outline import (
    SMALLEST_AREA_PX,
    ColourOutline,
    colour_features,
    trace_colour,
    unusual_colour,
)
from inspector_app.measure.fields import distance_to, grow, shrink
from inspector_app.measure.hollow import Hollow, disparity_of, fit_hollow, settle, without_rim
from inspector_app.measure.survey import (
    DETECTION_SCORE,
    Departure,
    Survey,
    find_departure,
    pixel_mm,
    unmatched_area,
)

# Standard uncertainties, in patch pixels, of where an outline runs.
_COLOUR_EDGE_PX = 0.2
_RAGGED_EDGE_PX = 1.2
_HAND_DRAWN_PX = 0.7
# Of 255: darker than this and without texture, nothing is there to see.
_BLACK = 25
_SMALLEST_STAIN_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class Defect:
    kind: str
    hollow: Hollow | None = None
    rim: Array | None = None  # (N, 2), where colour or the operator gave it; else the bowl's holds
    rim_sigma_px: float = 0.0

    @property
    def outline(self) -> Array | None:
        return self.hollow.outline if self.rim is None and self.hollow else self.rim


def find_defect(survey: Survey) -> Defect:
    patch, box = survey.ground.comparison.patch, survey.box
    features, allowed = colour_features(patch.colour), grow(box, 8)
    known_colours = (survey.ground.sound | patch.left_glare) & ~box
    unusual = unusual_colour(
        features, box, known_colours if known_colours.any() else survey.ground.sound
    )

    def trace(seed: Array, slack_px: float | None = None) -> ColourOutline | None:
        if seed.sum() < SMALLEST_AREA_PX:
            return None
        hint = 0.0 if slack_px is None else _near(seed, slack_px)
        return trace_colour(patch.colour, features, seed, allowed, hint)

    colour, departure = trace(unusual), find_departure(survey)
    if colour and colour.convincing and _holds(colour.outline, departure, box):
        return _within(survey, colour.outline, _edge_sigma(colour))
    lost = unmatched_area(survey)
    hollow = departure and fit_hollow(
        survey, outlines.trace(departure.core), departure.depth_mm, is_rim=False
    )
    if hollow and _is_real(survey, hollow, lost):
        inside = outlines.fill(hollow.outline, box.shape)
        edge = trace(inside, 2 + 0.03 * np.sqrt(inside.sum()))
        if edge and edge.convincing and 0.75 < outlines.area(edge.outline) / inside.sum() < 1.33:
            return _within(survey, edge.outline, _edge_sigma(edge))
        return Defect(_kind(hollow), hollow)
    if (
        colour
        and colour.convincing
        and outlines.area(colour.outline) > _SMALLEST_STAIN_SHARE * box.sum()
    ):
        return _within(survey, colour.outline, _edge_sigma(colour))
    if lost.sum() > 4 * SMALLEST_AREA_PX and (edge := trace(lost, 4)):
        if _is_hole(survey, edge.outline, None):
            sigma = (
                _edge_sigma(edge)
                if edge.convincing
                else _RAGGED_EDGE_PX + 0.02 * np.sqrt(lost.sum())
            )
            return Defect("hole", None, edge.outline, sigma)
    return Defect("none")


def corrected_defect(survey: Survey, outline: Array) -> Defect:
    """Take the operator's outline as the rim."""
    rim = outlines.resample(outline, max(round(outlines.perimeter(outline)), 4 * len(outline)))
    return _within(survey, rim, _HAND_DRAWN_PX, binding=True)


def _near(mask: Array, slack_px: float) -> Array:
    """Return log odds that favour the mask, mildly within `slack_px` of its edge."""
    inset = (distance_to(~mask) - distance_to(mask)) / slack_px
    return np.clip(inset * np.abs(inset), -8, 8)


def _edge_sigma(edge: ColourOutline) -> float:
    return float(np.hypot(_COLOUR_EDGE_PX, _RAGGED_EDGE_PX * 2 * (1 - edge.crispness)))


def _kind(hollow: Hollow) -> str:
    return "pit" if hollow.depth > 0 else "bump"


def _holds(outline: Array, departure: Departure | None, box: Array) -> bool:
    """Tell whether a coloured region is the defect, and not a shadow on it or a speck beside it."""
    if departure is None:
        return bool(outlines.area(outline) > _SMALLEST_STAIN_SHARE * box.sum())
    return bool(grow(outlines.fill(outline, box.shape), 3)[departure.core].mean() > 0.75)


def _within(survey: Survey, rim: Array, sigma_px: float, *, binding: bool = False) -> Defect:
    """Find out what a known outline holds."""
    inside = outlines.fill(rim, survey.box.shape)
    lowest, highest = np.quantile(survey.depth_mm[inside], [0.15, 0.85])
    depth_mm = highest if highest > -lowest else lowest
    deepest_mm = 1.5 * np.sqrt(inside.sum()) * pixel_mm(survey)
    hollow = fit_hollow(survey, rim, float(np.clip(depth_mm, -deepest_mm, deepest_mm)), is_rim=True)
    if _is_hole(survey, rim, hollow):
        return Defect("hole", None, rim, sigma_px)
    if hollow.score < DETECTION_SCORE - 1 or abs(hollow.depth) < 0.1 * np.median(
        survey.mm_per_px[inside]
    ):
        return Defect("stain", hollow, rim, sigma_px)
    if not binding:
        # Rust may spread beyond a pit, or cover only its floor: then the depth knows better.
        fit, readings, gain = without_rim(hollow)
        free = replace(hollow, fit=fit)
        if gain > 60 and abs(np.log(outlines.area(free.outline) / inside.sum())) > 0.25:
            hollow = settle(survey, fit, readings)
            return Defect(_kind(hollow), hollow)
    return Defect(_kind(hollow), hollow, rim, sigma_px)


def _core(outline: Array, shape: tuple[int, ...]) -> Array:
    inside = outlines.fill(outline, shape)
    return shrink(inside, 2.5)


def _is_real(survey: Survey, hollow: Hollow, lost: Array) -> bool:
    """A bowl must stand clear of the noise, lie in the box, and make the photos agree better."""
    ground, inside = survey.ground, outlines.fill(hollow.outline, survey.box.shape)
    if hollow.score < DETECTION_SCORE or inside.sum() < SMALLEST_AREA_PX:
        return False
    if survey.box[inside].mean() < 0.5 or lost[inside].mean() > 0.6:
        return False
    flat, shaped = (
        ground.comparison.agreement(disparity, inside)
        for disparity in (ground.disparity, disparity_of(survey, hollow.depth_mm))
    )
    return shaped.correlation > max(flat.correlation, 0.2)


def _is_hole(survey: Survey, rim: Array, hollow: Hollow | None) -> bool:
    """Through a hole one sees darkness, something far behind, or two different things."""
    ground, core = survey.ground, _core(rim, survey.box.shape)
    comparison = ground.comparison
    if core.sum() < SMALLEST_AREA_PX or survey.evidence.usable[core].mean() < 0.5:
        return False
    width_mm = outlines.calipers(ground.flat_mm(rim)).min()
    found = comparison.agreement(
        disparity_of(survey, hollow.depth_mm if hollow else 0 * survey.depth_mm), core
    )
    if found.correlation > 0.4:
        return hollow is not None and hollow.depth > 0.8 * width_mm
    sound = comparison.agreement(ground.disparity, ground.sound)
    noise = sound.contrast * np.sqrt(1 - sound.correlation)
    dark = np.median(comparison.patch.colour[core]) < _BLACK
    return bool(dark or found.contrast > 1.3 * noise)
