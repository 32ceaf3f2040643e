"""A defect's depth map: the fitted bowl plus the roughness that the photos show beyond it."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.measure import bowl, outlines
from inspector_app.measure.defect import Defect
from inspector_app.measure.fields import blur, grow, shrink
from inspector_app.measure.hollow import Hollow, disparity_of
from inspector_app.measure.relief import window_mean
from inspector_app.measure.survey import Survey

# Standard uncertainty, as a share of the depth, that rendered bare-metal floors show.
_HIGHLIGHT_SHARE = 0.07
# The same for rendered painted floors, on which there is little but the highlight to match.
_SHADING_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Floor:
    """Uncertainties are standard ones."""

    map_mm: Array  # (H, W) depth as the left camera sees it
    depth_mm: float
    deepest_xy: Array
    extra_volume_mm3: float  # beyond the bowl's
    unresolved_mm: float  # roughness too fine for the evidence to place
    waviness_mm: float  # how far sound metal, and the rim, depart from the reference
    sheen_mm: float
    highlight_mm: float  # what a highlight may do to the deepest part
    hidden: bool  # the deepest part gave no evidence
    deepest_seen_mm: float  # a safe lower bound


def map_floor(survey: Survey, defect: Defect) -> Floor | None:
    hollow, outline, ground = defect.hollow, defect.outline, survey.ground
    if hollow is None or outline is None:
        return None
    inside = outlines.fill(outline, survey.box.shape)
    scale, size = float(np.median(survey.mm_per_px[inside])), np.sqrt(inside.sum())
    evidence = hollow.evidence.only(inside)
    left_over = -evidence.about(disparity_of(survey, hollow.depth_mm)) * survey.mm_per_px
    extra_mm, unresolved = np.zeros_like(hollow.depth_mm), 0.0
    core = shrink(inside, min(3, size / 10))
    # Beside a steep wall, what is left over is the wall's blur and not roughness.
    steep = cv2.morphologyEx(hollow.depth_mm, cv2.MORPH_GRADIENT, np.ones((3, 3))) > 0.5 * scale
    gentle = core & ~grow(steep, 4)
    left_over, weight = left_over * gentle, evidence.weight * gentle
    for window in sorted({max(size / 9, 3.0), max(size / 25, 3.0)}, reverse=True):
        mean, precision = window_mean(left_over - weight * extra_mm, weight, window)
        noise = ground.noise * scale**2 / precision
        readings = gentle.sum() / (4 * np.pi * window**2)
        if readings < 2 or defect.kind == "stain":
            continue
        # Keep only as much of the detail as exceeds what noise would give.
        excess = np.mean((mean**2 / noise)[gentle]) - 1.2 - 2.5 * np.sqrt(2 / readings)
        if excess > 0:
            detail = excess / np.mean(1 / noise[gentle])
            extra_mm += mean * detail / (detail + noise) * blur(gentle, 1.5)
            unresolved += float(np.median((detail * noise / (detail + noise))[gentle]))
    map_mm, sign = hollow.depth_mm + extra_mm, np.sign(hollow.depth) or 1.0
    crest = blur(np.where(inside, sign * map_mm, 0), 1.0)
    deep = inside & (crest >= 0.97 * crest[inside].max())
    rows, columns = np.nonzero(deep)
    middle = np.argmin((rows - rows.mean()) ** 2 + (columns - columns.mean()) ** 2)
    lower = grow(inside & (crest >= 0.85 * crest[inside].max()), 1) & inside
    seen = evidence.usable & (evidence.coherence > 0.3)
    lower &= core | ~core.any()
    depth_mm = hollow.depth + sign * (
        (sign * map_mm)[inside].max() - (sign * hollow.depth_mm)[inside].max()
    )
    return Floor(
        map_mm,
        float(depth_mm),
        np.array([columns[middle], rows[middle]], float),
        float(extra_mm.sum() * survey.pixel_mm**2),
        float(np.sqrt(unresolved)),
        float(np.hypot(ground.waviness_px(size), defect.reference_doubt_px)) * scale,
        ground.sheen_px * scale,
        _SHADING_SHARE * abs(hollow.depth)
        if defect.is_only_shaded
        else _highlight_mm(survey, hollow, core),
        bool(seen[lower].sum() < 0.4 * lower.sum()),
        _deepest_seen(survey, inside, sign),
    )


def _deepest_seen(survey: Survey, inside: Array, sign: float) -> float:
    mean, sigma = survey.scores(4.0)
    sure = inside & survey.evidence.usable & (survey.evidence.coherence > 0.6)
    bounds = ((sign * mean - 3 * sigma) * survey.mm_per_px)[sure]
    return float(np.quantile(bounds, 0.95)) if bounds.size > 20 else 0.0


def _highlight_mm(survey: Survey, hollow: Hollow, core: Array) -> float:
    """A curved floor that is brighter than the metal round it is shiny, and its highlight moves."""
    curved = np.exp(hollow.fit.parameters[bowl.LOG_FLATNESS]) < 8
    return float(_HIGHLIGHT_SHARE * abs(hollow.depth) * survey.shine(core) * curved)
