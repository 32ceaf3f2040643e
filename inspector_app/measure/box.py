"""The box tool: reference, defect, sizes and pictures, in that order."""

from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.quantity import COVERAGE_FACTOR
from inspector_app.core.refusal import Refusal
from inspector_app.measure import outlines
from inspector_app.measure.annotation import Annotation
from inspector_app.measure.box_sizes import box_sizes
from inspector_app.measure.defect import Defect, corrected_defect, find_defect
from inspector_app.measure.departures import DETECTION_SCORE, SHALLOWEST_PX
from inspector_app.measure.depth_views import lay_out, point_at_depth
from inspector_app.measure.fields import blur, grow
from inspector_app.measure.floor import Floor, map_floor
from inspector_app.measure.ground import Ground, find_ground
from inspector_app.measure.measurement import Measurement, Reference, diagnosed_shares
from inspector_app.measure.patch import Patch, cut_patch
from inspector_app.measure.survey import Survey, survey_box
from inspector_app.stereo.reconstruction import Reconstruction

_SMALLEST_BOX_PX = 12
_MARGIN_PX, _FAINT_MARGIN_PX = 44, 130
# The pit for which a detection limit is stated is about five of these windows wide.
_LIMIT_WINDOW = 6.0


def measure_box(
    reconstruction: Reconstruction, annotation: Annotation, rig_uncertainty: float
) -> Measurement:
    survey = survey_box(*_ground_round(reconstruction, annotation))
    patch, box = survey.ground.comparison.patch, survey.box
    if annotation.outline:
        defect = corrected_defect(survey, _drawn_outline(patch, annotation))
    else:
        defect = find_defect(survey)
    floor = map_floor(survey, defect)
    sizes = box_sizes(reconstruction, survey, defect, floor, rig_uncertainty)
    ground, outline = survey.ground, defect.outline
    inside = box if outline is None else outlines.fill(outline, box.shape)
    radius = sizes.quantities.get("radius")
    measurement = Measurement(
        "box",
        quantities=sizes.quantities,
        withheld=sizes.withheld,
        diagnosed=diagnosed_shares(patch.classes[inside]),
        kind=defect.kind,
        reference=Reference(ground.fit.shape, radius.value if radius else None),
        outline_corrected=bool(annotation.outline),
        reference_region_xy=_paths(patch, ground.sound),
    )
    if outline is None:
        measurement = _sound_metal(measurement, survey)
    else:
        shown = outlines.resample(outline, 160)
        notes = _notes(survey, defect, inside)
        measurement = replace(
            measurement,
            notes=notes,
            outline_xy=patch.frame.left.to_photo(shown),
            points_mm=ground.points_mm(shown),
        )
    return (
        measurement if defect.kind == "hole" else _with_pictures(measurement, survey, defect, floor)
    )


def _ground_round(reconstruction: Reconstruction, annotation: Annotation) -> tuple[Ground, Array]:
    """Find the reference close to the box or, where the metal is difficult, in a wider surround."""
    patch, box = _cut(reconstruction, annotation, _MARGIN_PX)
    with suppress(Refusal):
        ground = find_ground(patch, box, annotation.reference)
        if not ground.comparison.is_faint:
            return ground, box
    patch, box = _cut(reconstruction, annotation, _FAINT_MARGIN_PX)
    return find_ground(patch, box, annotation.reference), box


def _cut(
    reconstruction: Reconstruction, annotation: Annotation, least_margin: float
) -> tuple[Patch, Array]:
    """Return the patch round a box, with sound metal to spare, and the box's mask in it."""
    marks = np.clip(
        [*annotation.points, *annotation.outline], 0, np.subtract(reconstruction.pair.left.size, 1)
    )
    (left, top), (right, bottom) = marks.min(axis=0), marks.max(axis=0)
    if min(right - left, bottom - top) < _SMALLEST_BOX_PX:
        raise Refusal(
            f"The box is less than {_SMALLEST_BOX_PX} pixels across.",
            "Drag a larger box, or move closer if the defect is that small.",
        )
    corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)
    edge_xy = outlines.resample(corners, 96)
    edge = reconstruction.rectification.left.from_photo(edge_xy)
    margin = max(least_margin, 0.15 * np.sqrt(outlines.area(edge)))
    patch = cut_patch(reconstruction, edge.min(axis=0) - margin, edge.max(axis=0) + margin)
    return patch, outlines.fill(patch.frame.left.from_photo(edge_xy), patch.shape)


def _drawn_outline(patch: Patch, annotation: Annotation) -> Array:
    outline = patch.frame.left.from_photo(np.array(annotation.outline))
    if (
        len(outline) < 3
        or outlines.fill(outline, patch.shape).sum() < 16
        or outlines.crosses_itself(outline)
    ):
        raise Refusal(
            "The corrected outline crosses itself or encloses nothing.",
            "Draw it again, or reset it.",
        )
    return outline


def _sound_metal(measurement: Measurement, survey: Survey) -> Measurement:
    """Add the smallest depth that would have been seen."""
    _, sigma = survey.scores(_LIMIT_WINDOW)
    # A pit's mean over the window is about 0.7 of its depth; two more sigmas make a miss rare.
    limit_px = np.maximum((DETECTION_SCORE + 2) / 0.7 * sigma, SHALLOWEST_PX + 2 / 0.7 * sigma)
    limit_mm = float(np.quantile((limit_px * survey.mm_per_px)[survey.box], 0.8))
    width_mm = 5 * _LIMIT_WINDOW * survey.pixel_mm
    if limit_mm > width_mm / 2:
        raise Refusal(
            "No defect was found, but here even a deep pit would not be seen.",
            "Dust the surface with matte speckle, add light, or move closer.",
        )
    note = (
        f"A pit {width_mm:.2g} mm wide would have been seen from {limit_mm:.2g} mm deep. "
        "Narrower ones must be deeper, or are too small for this distance."
    )
    return replace(measurement, detection_limit_mm=limit_mm, notes=(note,))


def _notes(survey: Survey, defect: Defect, inside: Array) -> tuple[str, ...]:
    notes = []
    if grow(survey.box, 3)[inside].mean() < 0.9:
        notes.append(
            "The defect reaches beyond the box. "
            "Draw a larger one, so that the reference is sound metal."
        )
    if defect.kind == "hole":
        notes.append(
            "No floor was found near the surface. "
            "A deep or black pocket looks the same: check it by eye."
        )
    return tuple(notes)


def _with_pictures(
    measurement: Measurement, survey: Survey, defect: Defect, floor: Floor | None
) -> Measurement:
    ground, outline = survey.ground, defect.outline
    _, sigma = survey.scores(_LIMIT_WINDOW)
    known = survey.evidence.usable & (sigma < 1)
    u95_mm = np.where(known, COVERAGE_FACTOR * sigma * survey.mm_per_px, np.nan)
    seen_mm = blur(survey.depth_mm, 3)
    if outline is None or floor is None:
        grid, profile = lay_out(ground, seen_mm, u95_mm, outlines.trace(survey.box), None)
        return replace(measurement, depth_grid=grid, profile=profile)
    share = blur(grow(outlines.fill(outline, known.shape), 7), 2)
    seen_mm += share * (floor.map_mm - seen_mm)
    depth = measurement.quantities.get("depth")
    if depth and not depth.at_least and defect.kind != "stain":
        # What makes the greatest depth uncertain scales the whole floor with it.
        u95_mm = np.maximum(u95_mm, depth.u95 * np.minimum(np.abs(seen_mm / depth.value), 1))
    if floor.hidden:
        u95_mm[survey.evidence.coherence < 0.3] = np.nan
    grid, profile = lay_out(ground, seen_mm, u95_mm, outline, floor.deepest_xy)
    measurement = replace(measurement, depth_grid=grid, profile=profile)
    if floor.hidden or defect.kind == "stain":
        return measurement
    x, y = ground.frame.left.to_photo(floor.deepest_xy).tolist()
    x_mm, y_mm, z_mm = point_at_depth(ground, floor.map_mm, floor.deepest_xy).tolist()
    return replace(measurement, deepest_xy=(x, y), deepest_mm=(x_mm, y_mm, z_mm))


def _paths(patch: Patch, mask: Array) -> tuple[Array, ...]:
    paths, _ = cv2.findContours(
        (blur(mask, 3) > 0.5).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )
    simple = (cv2.approxPolyDP(path, 0.8, True) for path in paths if cv2.contourArea(path) > 40)
    return tuple(patch.frame.left.to_photo(path.reshape(-1, 2).astype(float)) for path in simple)
