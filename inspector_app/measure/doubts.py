"""Reasons not to believe a finding. Each ends in a refusal or in quantities withheld."""

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.refusal import Refusal
from inspector_app.measure import outlines
from inspector_app.measure.departures import DETECTION_SCORE, SHALLOWEST_PX, Departure
from inspector_app.measure.fields import blur, grow, shrink
from inspector_app.measure.hollow import Hollow, disparity_of
from inspector_app.measure.relief import window_mean
from inspector_app.measure.survey import Survey

# Shading that differs between the eyes by this log ratio is a reflection.
_MIRROR = 0.04
_FAINT_SCORE = 15.0
MATTE_REMEDY = "Dust it with a matte spray or speckle, or light it diffusely."


def refuse_reflections(survey: Survey, hollow: Hollow, *, has_own_colour: bool) -> None:
    """On a mirror, a highlight's own parallax looks like depth, and may even turn a pit over."""
    ground, inside = survey.ground, outlines.fill(hollow.outline, survey.box.shape)
    comparison, core = ground.comparison, shrink(inside, 3)
    ratio = comparison.warped_right(disparity_of(survey, hollow.depth_mm)) - comparison.patch.left
    gloss = np.std(window_mean(ratio * core, core, 3)[0][core]) if core.any() else 0.0
    unsure = ground.is_difficult and hollow.score < DETECTION_SCORE
    if gloss > _MIRROR or unsure or (ground.is_brushed and not has_own_colour):
        raise Refusal(
            "The metal is too glossy here: its reflections would be taken for depth.", MATTE_REMEDY
        )


def refuse_shading(kind: str, *, rim_is_seen: bool) -> None:
    """On plain metal, a shaded wall passes for a stain, and a highlight for a hole or a floor."""
    if kind in ("stain", "hole") or not rim_is_seen:
        raise Refusal(
            "There is a defect in the box, but on this plain surface only its light and shade "
            "can be matched, and they do not give its size.",
            "Dust it with matte speckle, or project a pattern onto it.",
        )


def refuse_unless_surrounded(survey: Survey, hollow: Hollow) -> None:
    """If the metal round a hollow is as far from the reference, the reference is at fault."""
    inside = outlines.fill(hollow.outline, survey.box.shape)
    ring = grow(inside, 12) & ~grow(inside, 4) & (survey.evidence.weight > 0)
    if ring.any() and np.median(survey.depth_mm[ring]) / hollow.depth > 0.4:
        raise Refusal(
            "The surface round the defect bends away from the reference, as at a corner or a weld.",
            "Draw a tighter box, with its edge on the same face as the defect.",
        )


def refuse_unless_sound(survey: Survey, departures: list[Departure], unusual: Array) -> None:
    """Say that there is no defect only if one would have been seen, all over the box."""
    evidence = survey.evidence
    unseen = ~evidence.usable | (blur(evidence.weight, 6) < 1e-4) | survey.unmatched
    if shrink(unseen & survey.box, 5).sum() > 0.01 * survey.box.sum():
        raise Refusal(
            "No whole defect was found, and part of the box cannot be matched: it glares, "
            "is plain, is seen by one camera only, or is an opening that runs out of the box.",
            "Draw the box round the whole defect, tilt the part, or dust it with matte speckle.",
        )
    if survey.ground.is_brushed:
        raise Refusal(
            "No defect was found, but reflections on brushed metal can hide one.", MATTE_REMEDY
        )
    faint = survey.ground.is_difficult
    shallowest_mm = SHALLOWEST_PX * np.median(survey.mm_per_px[survey.box])
    clear = DETECTION_SCORE if faint else 2 * DETECTION_SCORE
    if any(d.score > clear and abs(d.depth_mm) > shallowest_mm for d in departures) or (
        faint and unusual.mean() > 0.004 * survey.box.mean()
    ):
        raise Refusal(
            "Something in the box differs from the metal round it, but cannot be outlined.",
            f"{MATTE_REMEDY} Or move closer, and leave more sound metal in the box.",
        )


def may_continue(
    survey: Survey, hollow: Hollow, departures: list[Departure], unusual: Array
) -> bool:
    """Tell whether a faint defect seems to run on beyond the outline that its depth gave."""
    ground, evidence, calipers = survey.ground, survey.evidence, outlines.calipers(hollow.outline)
    room = outlines.calipers(outlines.trace(survey.box))[calipers.argmax()]
    # A scratch at the edge of detection shows only its deepest stretch.
    if hollow.score < _FAINT_SCORE and 2.5 * calipers.min() < calipers.max() < 0.4 * room:
        return True
    outside = ~grow(outlines.fill(hollow.outline, survey.box.shape), 4)
    if ground.is_difficult and (unusual & outside).sum() > max(0.4 * unusual.sum(), 25):
        return True
    depths = -np.sign(hollow.depth) * evidence.about(ground.disparity)
    return any(
        depths[rest].sum() > 4 * np.sqrt(ground.noise * evidence.weight[rest].sum())
        for departure in departures
        if (rest := departure.core & outside).sum() > 0.4 * departure.core.sum()
    )
