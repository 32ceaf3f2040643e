"""Deciding what is in the box, and where its outline runs, from depth and colour together."""

from dataclasses import dataclass, replace

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.measure import outlines
from inspector_app.measure.colour_outline import SMALLEST_AREA_PX, ColourOutline, Colours
from inspector_app.measure.departures import DETECTION_SCORE, find_departures
from inspector_app.measure.fields import distance_to, grow, shrink, values_at
from inspector_app.measure.hollow import Hollow, along_edge, disparity_of, fit_depth, fit_within
from inspector_app.measure.rim import Rim, beyond, bowl_rim, colour_rim, drawn_rim, normal_scatter
from inspector_app.measure.survey import Survey

# Of 255: darker than this and without texture, nothing is there to see.
_BLACK = 25
_SMALLEST_STAIN_SHARE = 0.02
# Shallower than this, in pixels of disparity, a change of finish could fake the depth.
_SHALLOWEST_PX = 0.1


@dataclass(frozen=True, eq=False)
class Defect:
    kind: str
    rim: Rim | None = None
    hollow: Hollow | None = None

    @property
    def outline(self) -> Array | None:
        return self.rim.outline if self.rim else None


def find_defect(survey: Survey) -> Defect:
    patch, box = survey.ground.comparison.patch, survey.box
    sound = (survey.ground.sound | patch.left_glare) & ~box
    colours = Colours(patch.colour, box, sound if sound.any() else survey.ground.sound)
    unusual, lost = colours.unusual(), survey.unmatched_area()
    edge = colours.trace(unusual) if unusual.sum() >= SMALLEST_AREA_PX else None
    if edge and not (
        edge.convincing
        and outlines.area(edge.outline) > _SMALLEST_STAIN_SHARE * box.sum()
        and _is_enclosed(edge, box)
    ):
        edge = None
    hollow = fit_depth(survey, find_departures(survey))
    if hollow and _is_real(survey, hollow, lost):
        return _with_depth(survey, colours, hollow, edge)
    if edge:
        defect = _within(survey, edge)
        if defect.kind != "hole":
            return defect
        lost = outlines.fill(edge.outline, box.shape) | (lost & grow(unusual, 10))
    return _hole(survey, colours, lost, certain=edge is not None) or Defect("none")


def corrected_defect(survey: Survey, outline: Array) -> Defect:
    """Take the operator's outline as the rim."""
    rim = drawn_rim(outline)
    return replace(
        _within(survey, ColourOutline(rim.outline, np.ones(len(rim.outline), bool), 0)), rim=rim
    )


def _with_depth(
    survey: Survey, colours: Colours, hollow: Hollow, edge: ColourOutline | None
) -> Defect:
    """Outline a pit or a bump, by its colour wherever that agrees with its depth."""
    inside, scatter_px = outlines.fill(hollow.outline, survey.box.shape), normal_scatter(hollow.fit)
    if edge:
        coloured = outlines.fill(edge.outline, inside.shape)
        if coloured.sum() > inside.sum() and coloured[inside].mean() < 0.3:
            return _within(survey, edge)
        if coloured[inside].mean() < 0.7:
            edge = None
    if edge is None or edge.sure.mean() < 0.9:
        guided = colours.trace(inside, _near(inside, 2.5 + 2 * float(np.median(scatter_px))))
        edge = (
            guided if guided and (edge is None or guided.sure.mean() > edge.sure.mean()) else edge
        )
    if edge is not None:
        outside_px, nearest = beyond(edge.outline, hollow.outline)
        doubt_px = 1.5 + 3 * scatter_px[nearest]
        # Rust may spread beyond a pit or cover only its floor; there the depth knows better.
        spread = np.mean(outside_px > 2 * doubt_px + 0.08 * np.sqrt(inside.sum())) > 0.5
        sure = edge.sure & (outside_px > -doubt_px)
        if sure.sum() > 0.6 * max(len(sure), outlines.perimeter(hollow.outline)) and not spread:
            return _within(survey, replace(edge, sure=sure), hollow)
        sure &= outside_px < doubt_px + 2.5
        if sure.mean() > 0.1:
            hollow = along_edge(survey, hollow, edge.outline[sure])
    rim = bowl_rim(hollow.fit, float(np.median(survey.mm_per_px[inside])), hollow.readings.rim_xy)
    return Defect(_kind(hollow), rim, hollow)


def _within(survey: Survey, edge: ColourOutline, known: Hollow | None = None) -> Defect:
    """Find out what an outline holds."""
    hollow = fit_within(survey, edge.outline, edge.sure, known)
    if _is_hole(survey, edge.outline, hollow):
        return Defect("hole", colour_rim(edge, None))
    shallowest_mm = _SHALLOWEST_PX * survey.ground.mm_per_px(edge.outline[0])
    if not known and (hollow.score < DETECTION_SCORE - 1 or abs(hollow.depth) < shallowest_mm):
        return Defect("stain", colour_rim(edge, None), hollow)
    return Defect(_kind(hollow), colour_rim(edge, hollow.fit), hollow)


def _hole(survey: Survey, colours: Colours, seed: Array, *, certain: bool) -> Defect | None:
    """Outline a hole by its colour and by where the photos differ, which takes in its wall."""
    if seed.sum() < (1 if certain else 4) * SMALLEST_AREA_PX:
        return None
    edge = colours.trace(seed, np.minimum(_near(seed, 10), 1), survey.odds_of_no_metal())
    if (
        edge is None
        or not _is_enclosed(edge, survey.box)
        or not (certain or _is_hole(survey, edge.outline, None))
    ):
        return None
    return Defect("hole", colour_rim(edge, None))


def _is_enclosed(edge: ColourOutline, box: Array) -> bool:
    """What runs out of the box is the background or a neighbour, not the defect that was meant."""
    return bool(np.mean(values_at(grow(box, 5), edge.outline) < 0.5) < 0.08)


def _near(mask: Array, slack_px: float) -> Array:
    """Return log odds that favour the mask, mildly within `slack_px` of its edge."""
    inset = (distance_to(~mask) - distance_to(mask) + 1) / slack_px
    return np.clip(2 * inset * np.abs(inset), -8, 8)


def _kind(hollow: Hollow) -> str:
    return "pit" if hollow.depth > 0 else "bump"


def _is_real(survey: Survey, hollow: Hollow, lost: Array) -> bool:
    """A bowl must stand clear of the noise, lie in the box, and make the photos agree better."""
    ground, inside = survey.ground, outlines.fill(hollow.outline, survey.box.shape)
    if hollow.score < DETECTION_SCORE or inside.sum() < SMALLEST_AREA_PX:
        return False
    if survey.box[inside].mean() < 0.5 or lost[inside].mean() > 0.6:
        return False
    if abs(hollow.depth) < _SHALLOWEST_PX * survey.mm_per_px[inside].mean():
        return False
    flat, shaped = (
        ground.comparison.agreement(disparity, inside)
        for disparity in (ground.disparity, disparity_of(survey, hollow.depth_mm))
    )
    return shaped.correlation > max(flat.correlation, 0.5 * survey.sound_agreement.correlation)


def _is_hole(survey: Survey, rim: Array, hollow: Hollow | None) -> bool:
    """Through a hole one sees darkness, something far behind, or two different things."""
    ground, core = survey.ground, shrink(outlines.fill(rim, survey.box.shape), 2.5)
    if core.sum() < SMALLEST_AREA_PX or survey.evidence.usable[core].mean() < 0.5:
        return False
    disparity = disparity_of(survey, hollow.depth_mm) if hollow else ground.disparity
    found = ground.comparison.agreement(disparity, core)
    if found.correlation > 0.4 and found.significance > 3:
        width_mm = outlines.calipers(ground.flat_mm(rim)).min()
        return hollow is not None and hollow.depth > 0.8 * width_mm
    sound = survey.sound_agreement
    dark = np.median(ground.comparison.patch.colour[core]) < _BLACK
    return bool(dark or found.contrast > 1.1 * sound.contrast * np.sqrt(1 - sound.correlation))
