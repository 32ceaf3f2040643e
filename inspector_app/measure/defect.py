"""Deciding what is in the box, and where its outline runs, from depth and colour together."""

from dataclasses import dataclass, replace

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import together
from inspector_app.measure import doubts, outlines
from inspector_app.measure.colour_outline import SMALLEST_AREA_PX, ColourOutline, Colours
from inspector_app.measure.departures import (
    DETECTION_SCORE,
    SHALLOWEST_PX,
    Departure,
    find_departures,
)
from inspector_app.measure.fields import distance_to, grow, heaviest_region, shrink, values_at
from inspector_app.measure.hollow import Hollow, along_edge, disparity_of, fit_depth, fit_within
from inspector_app.measure.rim import Rim, beyond, bowl_rim, colour_rim, drawn_rim, normal_scatter
from inspector_app.measure.survey import Survey
from inspector_app.measure.wall import rim_offset_px, rise_to_rim

# Of 255: darker than this and without texture, nothing is there to see.
_BLACK = 25
_FLUKE_AREA_PX = 700
_SMALLEST_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class Defect:
    kind: str
    rim: Rim | None = None
    hollow: Hollow | None = None
    unguided: Hollow | None = None  # the fit to depth alone, where `hollow` had a rim to go by
    reference_doubt_px: float = 0.0  # how far its visible rim lies off the reference
    may_continue: bool = False  # faint signs of it run on beyond the outline
    is_only_shaded: bool = False  # it lies in plain metal and has no colour of its own

    @property
    def outline(self) -> Array | None:
        return self.rim.outline if self.rim else None


def find_defect(survey: Survey) -> Defect:
    ground, box = survey.ground, survey.box
    patch = ground.comparison.patch
    sound = shrink(ground.sound | patch.left_glare, 3) & ~box
    colours = Colours(patch.colour, box, sound if sound.sum() > 100 else ground.sound, patch.step)

    def by_colour() -> tuple[Array, ColourOutline | None]:
        unusual = colours.unusual()
        return unusual, colours.trace(unusual) if unusual.sum() >= SMALLEST_AREA_PX else None

    def by_depth() -> tuple[list[Departure], Hollow | None]:
        departures = find_departures(survey)
        return departures, fit_depth(survey, departures)

    (departures, hollow), (unusual, edge) = together(by_depth, by_colour)
    defect = _explain(
        survey,
        colours,
        edge if edge and edge.convincing and _is_boxed(edge, box) else None,
        hollow if hollow and _is_real(survey, hollow) else None,
    )
    if defect.rim is None:
        doubts.refuse_unless_sound(survey, departures, unusual)
        return defect
    if ground.is_plain and colours.is_only_shaded(outlines.fill(defect.rim.outline, box.shape)):
        doubts.refuse_shading(defect.kind, rim_is_seen=not defect.rim.is_smoothed)
        defect = replace(defect, is_only_shaded=True)
    if defect.hollow and defect.kind != "stain":
        assert defect.rim
        depth_only = defect.rim.is_smoothed
        doubts.refuse_unless_surrounded(survey, defect.hollow)
        doubts.refuse_reflections(survey, defect.hollow, has_own_colour=not depth_only)
        if depth_only and doubts.may_continue(survey, defect.hollow, departures, unusual):
            return replace(defect, may_continue=True)
    if defect.rim and defect.kind != "hole" and ground.is_difficult and not defect.rim.is_smoothed:
        return replace(defect, reference_doubt_px=rim_offset_px(survey, defect.rim.outline))
    return defect


def _explain(
    survey: Survey, colours: Colours, edge: ColourOutline | None, hollow: Hollow | None
) -> Defect:
    """Choose the one defect that accounts for a coloured area, a hollow, both or neither."""
    box = survey.box
    if edge and (hollow is None or _outweighs(edge, hollow, box.shape)):
        defect = _within(survey, edge)
        if defect.kind == "hole":
            return _hole(
                survey, _trace_hole(survey, colours, outlines.fill(edge.outline, box.shape)) or edge
            )
        if hollow is None or not _lies_on(hollow, edge, box.shape):
            return defect
    lost = survey.unmatched & box & ~survey.foreign
    lost = heaviest_region(lost, lost)
    if lost.sum() > max(_FLUKE_AREA_PX / 2, outlines.area(hollow.outline) if hollow else 0):
        opening = _trace_hole(survey, colours, lost)
        if (
            opening
            and opening.sure.mean() > 0.3
            and _is_boxed(opening, box)
            and _is_hole(survey, opening.outline, None)
        ):
            return _hole(survey, opening)
    return _with_depth(survey, colours, hollow, edge) if hollow else Defect("none")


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
    if edge and not _lies_on(hollow, edge, inside.shape):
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
            # A wall in shade may have the colour of sound metal, and lie outside the edge.
            short_px = outlines.smooth(np.clip(-outside_px, 0, doubt_px), 8)
            return _within(survey, replace(edge, sure=sure), hollow, short_px)
        sure &= outside_px < doubt_px + 2.5
        if sure.mean() > 0.1:
            hollow = along_edge(survey, hollow, edge.outline[sure])
    rim = bowl_rim(hollow.fit, float(np.median(survey.mm_per_px[inside])), hollow.readings.rim_xy)
    return Defect(_kind(hollow), rim, hollow)


def _within(
    survey: Survey, edge: ColourOutline, known: Hollow | None = None, short_px: Array | float = 0.0
) -> Defect:
    """Find out what an outline holds."""
    hollow = fit_within(survey, edge.outline, edge.sure, known)
    if _is_hole(survey, edge.outline, hollow):
        return Defect("hole", colour_rim(edge, None))
    if not known and not _stands_out(survey, hollow, DETECTION_SCORE - 1):
        return Defect("stain", colour_rim(edge, None), hollow)
    return Defect(_kind(hollow), colour_rim(edge, hollow.fit, wall_px=short_px), hollow, known)


def _trace_hole(survey: Survey, colours: Colours, seed: Array) -> ColourOutline | None:
    """Outline a hole by its colour and by where the photos differ, which takes in its wall."""
    if survey.ground.is_difficult:
        return None
    return colours.trace(
        seed, np.clip(_near(seed, 10 + np.sqrt(seed.sum()) / 10), -8, 1), survey.odds_of_no_metal()
    )


def _hole(survey: Survey, edge: ColourOutline) -> Defect:
    return Defect("hole", colour_rim(edge, None, *rise_to_rim(survey, edge.outline)))


def _lies_on(hollow: Hollow, edge: ColourOutline, shape: tuple[int, ...]) -> bool:
    return bool(
        outlines.fill(edge.outline, shape)[outlines.fill(hollow.outline, shape)].mean() > 0.7
    )


def _outweighs(edge: ColourOutline, hollow: Hollow, shape: tuple[int, ...]) -> bool:
    """Tell a coloured area much larger than the hollow, or a clear one beside a doubtful hollow."""
    coloured, inside = (outlines.fill(outline, shape) for outline in (edge.outline, hollow.outline))
    if coloured.sum() > 1.6 * inside.sum():
        return True
    whole = edge.sure.mean() > 0.9 and coloured.sum() > 0.4 * inside.sum()
    return bool(whole and inside[coloured].mean() < 0.5)


def _is_boxed(edge: ColourOutline, box: Array) -> bool:
    """A speck is not what was meant, nor is a background or neighbour that runs out of the box."""
    outside = np.mean(values_at(grow(box, 5), edge.outline) < 0.5)
    return bool(
        outside < 0.08
        and outlines.area(edge.outline)
        > min(max(_SMALLEST_SHARE * box.sum(), 200), 0.1 * box.sum())
    )


def _near(mask: Array, slack_px: float) -> Array:
    """Return log odds that favour the mask, mildly within `slack_px` of its edge."""
    inset = (distance_to(~mask) - distance_to(mask) + 1) / slack_px
    return np.clip(2 * inset * np.abs(inset), -8, 8)


def _kind(hollow: Hollow) -> str:
    return "pit" if hollow.depth > 0 else "bump"


def _stands_out(survey: Survey, hollow: Hollow, score: float) -> bool:
    """Tell a depth from the noise, the sheen and the waviness of the sound metal."""
    ground, outline = survey.ground, hollow.outline
    scale = float(ground.mm_per_px(outline.mean(axis=0)))
    waviness_px = ground.waviness_px(np.sqrt(outlines.area(outline)))
    sigma_px = np.linalg.norm([hollow.fit.depth_sigma_mm / scale, ground.sheen_px, waviness_px])
    return bool(abs(hollow.depth) / scale > max(score * sigma_px, SHALLOWEST_PX))


def _lies_in_metal(survey: Survey, inside: Array) -> bool:
    """Tell a defect from the part's own edge, which has no reference on one side."""
    ring = grow(inside, 12) & ~grow(inside, 3)
    return bool(ring.any() and (survey.foreign | survey.unmatched)[ring].mean() < 0.25)


def _is_real(survey: Survey, hollow: Hollow) -> bool:
    """A bowl must stand clear of the noise, lie in the box, and make the photos agree better."""
    ground, inside = survey.ground, outlines.fill(hollow.outline, survey.box.shape)
    # A box has room for many small flukes, and compression makes them more common than chance.
    score = DETECTION_SCORE + _FLUKE_AREA_PX / max(inside.sum(), 1)
    if not _stands_out(survey, hollow, score) or not _lies_in_metal(survey, inside):
        return False
    if survey.box[inside].mean() < 0.5 or survey.unmatched[inside].mean() > 0.6:
        return False
    flat, shaped = (
        ground.comparison.agreement(disparity, inside)
        for disparity in (ground.disparity, disparity_of(survey, hollow.depth_mm))
    )
    return shaped.correlation > max(flat.correlation, 0.5 * ground.agreement.correlation)


def _is_hole(survey: Survey, rim: Array, hollow: Hollow | None) -> bool:
    """Through a hole one sees darkness, something far behind, or two different things."""
    # Keep clear of the wall, which is metal even in a hole.
    clearance = max(2.5, 0.16 * outlines.calipers(rim).min())
    ground, core = survey.ground, shrink(outlines.fill(rim, survey.box.shape), clearance)
    if core.sum() < SMALLEST_AREA_PX or survey.evidence.usable[core].mean() < 0.5:
        return False
    disparity = disparity_of(survey, hollow.depth_mm) if hollow else ground.disparity
    found = ground.comparison.agreement(disparity, core)
    if found.correlation > 0.4 and found.significance > 3:
        width_mm = outlines.calipers(ground.flat_mm(rim)).min()
        return hollow is not None and hollow.depth > 0.8 * width_mm
    sound = ground.agreement
    brightness, usual = (
        np.median(ground.comparison.patch.colour[m][::5]) for m in (core, ground.sound)
    )
    if ground.is_brushed and brightness > 1.2 * usual:
        return False  # a highlight, which also looks different to each eye
    dark = brightness < _BLACK
    textured = found.contrast > 1.1 * sound.contrast * np.sqrt(1 - sound.correlation)
    # A small area may disagree by chance.
    unlike = found.correlation < max(sound.correlation, 0.6) - 1.6 / np.sqrt(found.readings + 1e-9)
    return bool(dark or (textured and unlike))
