"""The tools whose quantities are functions of a few marked points."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.quantity import Quantity
from inspector_app.core.refusal import Refusal
from inspector_app.measure import budget, outlines
from inspector_app.measure.annotation import Annotation
from inspector_app.measure.measurement import Measurement, Normal, diagnosed_shares
from inspector_app.measure.relief import SHEEN_PX
from inspector_app.measure.spot import Spot, locate
from inspector_app.stereo.reconstruction import Reconstruction

Formula = Callable[[Array], float]

# Points closer than this share their windows, and so their errors.
_SHARED_PX = 25.0
_CONE_FACTOR = 2.0


def _length(points: Array) -> float:
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())


def _perimeter(points: Array) -> float:
    return _length(np.vstack([points, points[:1]]))


def _vector_area(points: Array) -> Array:
    return np.cross(points - points[0], np.roll(points, -1, axis=0) - points[0]).sum(axis=0) / 2


def _area(points: Array) -> float:
    return float(np.linalg.norm(_vector_area(points)))


def _distance_to_line(points: Array) -> float:
    return 2 * _area(points) / _length(points[:2])


def _depth_from_plane(points: Array) -> float:
    away = _vector_area(points[:3])
    return float((points[3] - points[0]) @ away / np.linalg.norm(away) * np.sign(away @ points[0]))


def _angle(points: Array) -> float:
    cosine = (points[0] - points[1]) @ (points[2] - points[1])
    return float(np.degrees(np.arctan2(2 * _area(points), cosine)))


def _coordinate(axis: int, points: Array) -> float:
    return float(points[0, axis])


_FORMULAS: dict[str, dict[str, tuple[Formula, str]]] = {
    "point": {
        **{name: (partial(_coordinate, axis), "mm") for axis, name in enumerate("xyz")},
        "range": (lambda points: float(np.linalg.norm(points[0])), "mm"),
    },
    "length": {"length": (_length, "mm")},
    "polyline": {"length": (_length, "mm")},
    "point-line": {"distance": (_distance_to_line, "mm")},
    "plane-depth": {"depth": (_depth_from_plane, "mm")},
    "area": {"area": (_area, "mm2"), "perimeter": (_perimeter, "mm")},
    "angle": {"angle": (_angle, "deg")},
    "profile": {"length": (_length, "mm")},
}


def measure_points(
    reconstruction: Reconstruction, annotation: Annotation, rig_uncertainty: float
) -> Measurement:
    spots = locate_marks(reconstruction, annotation)
    return measure_spots(reconstruction, annotation, spots, rig_uncertainty)


def locate_marks(reconstruction: Reconstruction, annotation: Annotation) -> list[Spot]:
    marks = np.array(annotation.points, float)
    _require_a_figure(annotation.tool, marks)
    return [_locate(reconstruction, marks, index) for index in range(len(marks))]


def measure_spots(
    reconstruction: Reconstruction,
    annotation: Annotation,
    spots: Sequence[Spot],
    rig_uncertainty: float,
) -> Measurement:
    marks = np.array(annotation.points, float)
    points_mm = np.array([spot.point_mm for spot in spots])
    calibration = budget.calibration_errors(reconstruction, points_mm, rig_uncertainty)
    quantities = {
        name: Quantity(
            formula(points_mm),
            unit,
            budget.contributions(*_matching(formula, spots, marks), *calibration.of(formula)),
        )
        for name, (formula, unit) in _FORMULAS[annotation.tool].items()
    }
    normal, withheld = None, {}
    if annotation.tool == "point":
        normal = _normal(reconstruction, spots[0], rig_uncertainty)
        if normal is None:
            withheld["normal"] = (
                "Too little smooth, textured surface surrounds the point to fix its normal. "
                "Move closer, or mark a point farther from the edge."
            )
    return Measurement(
        annotation.tool,
        quantities=quantities,
        withheld=withheld,
        diagnosed=diagnosed_shares(np.concatenate([spot.classes for spot in spots])),
        points_mm=points_mm,
        normal=normal,
    )


def _require_a_figure(tool: str, marks: Array) -> None:
    """Refuse marks that fix no line, plane or polygon."""
    spacing = np.linalg.norm(np.diff(marks, axis=0), axis=1)
    if (spacing[: {"point-line": 1, "plane-depth": 2}.get(tool)] < 1).any():
        raise Refusal("Two of the points lie on one pixel.", "Mark them farther apart.")
    if tool == "plane-depth" and outlines.area(marks[:3]) < 1.5 * np.ptp(marks[:3], axis=0).max():
        raise Refusal("The plane's three points lie in a line.", "Spread them round the defect.")
    if tool == "area" and outlines.crosses_itself(marks):
        raise Refusal("The polygon crosses itself.", "Mark its corners in order round the edge.")
    if tool == "area" and outlines.area(marks) < 0.5 * np.ptp(marks, axis=0).max():
        raise Refusal("The polygon's corners lie in a line.", "Mark them round the area.")


def _locate(reconstruction: Reconstruction, marks: Array, index: int) -> Spot:
    try:
        return locate(reconstruction, marks[index])
    except Refusal as refusal:
        if len(marks) == 1:
            raise
        raise Refusal(f"Point {index + 1}: {refusal.cause}", refusal.remedy) from refusal


def _matching(formula: Formula, spots: Sequence[Spot], marks: Array) -> list[tuple[str, float]]:
    """Propagate each point's disparity error, which moves it along its ray."""
    points_mm = np.array([spot.point_mm for spot in spots])
    value, sensitivity = formula(points_mm), np.zeros(len(spots))
    for index, spot in enumerate(spots):
        moved = points_mm.copy()
        # A whole standard deviation either way, so a length face-on keeps its second-order error.
        step = np.hypot(spot.noise_px, spot.smoothing_px)
        changes = []
        for sign in (1, -1):
            moved[index] = spot.point_mm + sign * step * spot.per_px_mm
            changes.append(sign * (formula(moved) - value) / step)
        sensitivity[index] = max(changes, key=abs)
    apart = np.linalg.norm(marks[:, None] - marks, axis=2)
    shared = np.exp(-((apart / _SHARED_PX) ** 2))
    noise = sensitivity * [spot.noise_px for spot in spots]
    smoothing = sensitivity * [spot.smoothing_px for spot in spots]
    return [
        # Windows differ in size, so their overlap is never allowed to cancel noise.
        (budget.NOISE, float(np.sqrt(max(noise @ shared @ noise, noise @ noise)))),
        (budget.SMOOTHING, float(np.linalg.norm(smoothing))),
        (budget.SHEEN, SHEEN_PX * np.sqrt(max(sensitivity @ shared @ sensitivity, 0))),
    ]


def _normal(reconstruction: Reconstruction, spot: Spot, rig_uncertainty: float) -> Normal | None:
    if spot.normal is None:
        return None
    tangents = np.linalg.svd(spot.normal[None])[2][1:]
    facet = spot.point_mm + np.vstack([np.zeros(3), tangents])
    calibration = budget.calibration_errors(reconstruction, facet, rig_uncertainty)
    tilts = [(move[1:] - move[0]) @ spot.normal for _, move in calibration.modes]
    cone_deg = np.hypot(spot.cone_deg, _CONE_FACTOR * np.degrees(np.linalg.norm(tilts)))
    x, y, z = spot.normal.tolist()
    return Normal((x, y, z), float(cone_deg))
