"""The profile tool: depth along a line, below the straight line between its ends."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.quantity import COVERAGE_FACTOR, Quantity
from inspector_app.measure import budget
from inspector_app.measure.annotation import Annotation
from inspector_app.measure.fields import values_at
from inspector_app.measure.line_fit import REACH, LineFit, fit_line
from inspector_app.measure.measurement import Measurement, Profile, diagnosed_shares
from inspector_app.measure.patch import cut_patch
from inspector_app.measure.point_tools import locate_marks, measure_spots
from inspector_app.measure.spot import Spot
from inspector_app.stereo.reconstruction import Reconstruction

_TITLE = "Depth along the line"
# Nothing that could be measured hides in a shorter gap, in pixels.
_NOTABLE_GAP = 3
# The standard uncertainty, in radians, of a surface's tilt where no normal was found.
_UNKNOWN_TILT = 0.4
_REMEDY = "Light it evenly and without glare, dust it with matte speckle, and face it squarely."


def measure_profile(
    reconstruction: Reconstruction, annotation: Annotation, rig_uncertainty: float
) -> Measurement:
    ends = locate_marks(reconstruction, annotation)
    result = measure_spots(reconstruction, annotation, ends, rig_uncertainty)
    marks = np.array(annotation.points, float)
    corners = reconstruction.rectification.left.from_photo(marks)
    patch = cut_patch(reconstruction, corners.min(0) - REACH - 8, corners.max(0) + REACH + 8)
    origin_xy = corners[0] - patch.step * patch.frame.left.from_photo(marks[0])
    line = fit_line(
        patch,
        patch.frame.left.from_photo(marks),
        lambda xy: values_at(reconstruction.map.sigma, origin_xy + patch.step * xy) / patch.step,
    )
    if not line.known.any():
        cause = f"Nothing between the ends could be matched. {_REMEDY}"
        return replace(result, withheld=dict.fromkeys(("depth", "height"), cause))
    xy, disparity = line.xy[line.known], line.disparity[line.known]
    points_mm = patch.frame.points_mm(xy, disparity)
    per_px_mm = (patch.frame.points_mm(xy, disparity + 1e-3) - points_mm) / 1e-3
    along, depth, parts = _depths(reconstruction, ends, line, points_mm, per_px_mm, rig_uncertainty)
    u95 = COVERAGE_FACTOR * np.linalg.norm([standard for _, standard in parts], axis=0)
    unseen = bool((np.convolve(~line.known, np.ones(_NOTABLE_GAP)) == _NOTABLE_GAP).any())
    quantities, withheld = dict(result.quantities), {}
    gap = f"{100 * np.mean(~line.known):.0f} % of the line is unseen"
    for name, sign in (("depth", 1), ("height", -1)):
        most = _greatest(sign * depth, u95, parts, line.window[line.known])
        if not unseen:
            quantities[name] = most
        elif most.value > 1.5 * most.u95:
            quantities[name] = replace(most, value=most.value - most.u95, at_least=True)
        else:
            withheld[name] = f"{gap}, and the rest shows no {name}. {_REMEDY}"
    under = values_at(patch.classes, np.round(line.xy)).astype(np.uint8)
    return replace(
        result,
        quantities=quantities,
        withheld=withheld,
        notes=(f"{gap}. {_REMEDY}",) * unseen,
        diagnosed=diagnosed_shares(under),
        profile=_with_gaps(line.known, quantities["length"].value, along, depth, u95),
    )


def _depths(
    reconstruction: Reconstruction,
    ends: Sequence[Spot],
    line: LineFit,
    points_mm: Array,
    per_px_mm: Array,
    rig_uncertainty: float,
) -> tuple[Array, Array, list[tuple[str, Array]]]:
    """Return each point's place along the chord, its depth, and the parts of its uncertainty."""
    outwards, tilt = _outwards(ends)
    figure = np.vstack([[end.point_mm for end in ends], points_mm])
    along, aside, depth = _in_chord_frame(figure, outwards).T
    share = np.clip(along / np.linalg.norm(figure[1] - figure[0]), 0, 1)
    mm_per_px = np.abs(per_px_mm @ outwards)
    first, last = (
        abs(end.per_px_mm @ outwards) * np.hypot(end.noise_px, end.smoothing_px) for end in ends
    )
    calibration = budget.calibration_errors(reconstruction, figure, rig_uncertainty)
    parts = [
        (budget.NOISE, mm_per_px * line.noise_px[line.known]),
        (budget.SMOOTHING, mm_per_px * line.smoothing_px[line.known]),
        (budget.SHEEN, mm_per_px * line.sheen_px[line.known]),
        (budget.REFERENCE, np.hypot((1 - share) * first, share * last)),
        (budget.REFERENCE, np.hypot(aside * tilt, depth * tilt**2)),
    ] + [
        (label, _in_chord_frame(figure + move, outwards)[:, 2] - depth)
        for label, move in calibration.modes
    ]
    return along, depth, parts


def _outwards(ends: Sequence[Spot]) -> tuple[Array, float]:
    """Return the surface's normal at the ends, square to the chord, and its uncertainty.

    Depth is taken along it. Along the line of sight, a part that leans sideways would read deep.
    """
    chord = ends[1].point_mm - ends[0].point_mm
    chord /= np.linalg.norm(chord)
    found = [(end.normal, np.radians(end.cone_deg) / 2) for end in ends if end.normal is not None]
    normals, tilts = map(np.array, zip(*found or [(-ends[0].point_mm, _UNKNOWN_TILT)], strict=True))
    normals -= np.outer(normals @ chord, chord)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    weights = tilts**-2.0
    normal = weights @ normals
    normal /= np.linalg.norm(normal)
    twist = np.average(np.sum((normals - normal) ** 2, axis=1), weights=weights)
    return normal, float(np.sqrt(1 / weights.sum() + twist))


def _in_chord_frame(figure: Array, outwards: Array) -> Array:
    """Return along, aside and depth of all but the first two points, which are the chord's ends."""
    chord = figure[1] - figure[0]
    aside = np.cross(chord, outwards)
    axes = np.array([chord, aside, np.cross(chord, aside)])
    return (figure[2:] - figure[0]) @ axes.T / np.linalg.norm(axes, axis=1)


def _greatest(values: Array, u95: Array, parts: list[tuple[str, Array]], window: Array) -> Quantity:
    """Return a noisy curve's maximum, with an interval that allows for having picked it."""
    best = int(np.argmax(values - u95))
    # The more places could be the highest, the farther noise alone lifts one of them.
    rivals = np.sum((values + u95 >= values[best] - u95[best]) / (2 * window))
    luck = np.sqrt(1 + np.log(max(rivals, 1)) / 2)
    low = max(float(np.max(values - luck * u95)), 0)
    # A loosely known place counts for less than its U95, or it would always set the bound.
    high = max(values[best] + u95[best], np.max(values + np.minimum(u95 / 2, 1.5 * u95[best])), 0)
    value = max(float(values[best]), 0)
    picking = np.sqrt(max(max(value - low, high - value) ** 2 - u95[best] ** 2, 0))
    own = [(label, standard[best]) for label, standard in parts]
    return Quantity(
        value, "mm", budget.contributions(*own, (budget.NOISE, picking / COVERAGE_FACTOR))
    )


def _with_gaps(known: Array, length_mm: float, along: Array, depth: Array, u95: Array) -> Profile:
    """Spread the known places' values over the whole line."""
    columns = np.full((3, len(known)), np.nan)
    columns[:, known] = along, depth, u95
    columns[0, [0, -1]] = 0, length_mm
    placed = np.flatnonzero(np.isfinite(columns[0]))
    along = np.interp(np.arange(len(known)), placed, columns[0, placed])
    return Profile(_TITLE, np.maximum.accumulate(along.clip(0, length_mm)), *columns[1:])
