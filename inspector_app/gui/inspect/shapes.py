"""The geometry of marks on the photo: their paths, their handles and what dragging does to them."""

from dataclasses import replace

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.measure.annotation import Annotation, PhotoXY

# Which corner gives x and which gives y, for each of a box's handles; None is the middle.
_BOX_HANDLES = ((0, 0), (1, 0), (1, 1), (0, 1), (None, 0), (1, None), (None, 1), (0, None))


def as_points(points: Array) -> tuple[PhotoXY, ...]:
    return tuple((x, y) for x, y in points.tolist())


def snapped(tool: str, points: Array) -> Array:
    """Round to what a person could type on the command line: boxes to whole pixels."""
    return np.round(points, 0 if tool == "box" else 1) + 0.0


def path(tool: str, points: Array) -> Array:
    """Return the line to draw through a tool's points, on the photo (N, 2) or in space (N, 3)."""
    if tool == "box" and points.shape == (2, 2):
        return handles(tool, points)[[0, 1, 2, 3, 0]]
    if tool == "area" or (tool == "box" and points.shape[1] == 3):
        return np.vstack([points, points[:1]])
    if tool == "plane-depth" and len(points) > 2:
        return points[[0, 1, 2, 0]]
    return points[:2] if tool == "point-line" else points


def handles(tool: str, points: Array) -> Array:
    if tool != "box" or len(points) < 2:
        return points
    choices = {0: points[0], 1: points[1], None: points.mean(axis=0)}
    return np.array([(choices[x][0], choices[y][1]) for x, y in _BOX_HANDLES])


def distance_to_path(line: Array, xy: Array) -> float:
    starts, steps = line, np.diff(line, axis=0, append=line[-1:])
    along = np.sum((xy - starts) * steps, axis=1) / np.maximum(np.sum(steps**2, axis=1), 1e-12)
    return float(np.hypot(*(starts + np.clip(along, 0, 1)[:, None] * steps - xy).T).min())


def shifted(
    annotation: Annotation, handle: int | None, shift: Array, photo_size: Array
) -> Annotation:
    """Move one handle or, with None, the whole mark. It stays on the photo."""
    points, last = np.array(annotation.points, float), photo_size - 1
    if handle is None:
        points += np.clip(shift, -points.min(axis=0), last - points.max(axis=0))
    elif annotation.tool == "box":
        for axis, corner in enumerate(_BOX_HANDLES[handle]):
            if corner is not None:
                points[corner, axis] += shift[axis]
    else:
        points[handle] += shift
    points = snapped(annotation.tool, np.clip(points, 0, last))
    # A corrected outline belongs to the defect, so it stays for as long as the box holds it.
    outline = np.reshape(annotation.outline, (-1, 2))
    held = ((outline >= points.min(axis=0)) & (outline <= points.max(axis=0))).all()
    return replace(annotation, points=as_points(points), outline=annotation.outline * bool(held))


def redrawn(outline: Array | None, stroke: Array) -> tuple[PhotoXY, ...]:
    """Return the outline after a stroke: a loop replaces all of it, any other stroke a stretch."""
    length = np.hypot(*np.diff(stroke, axis=0).T).sum()
    loop = np.hypot(*(stroke[-1] - stroke[0])) < 0.2 * length
    if outline is not None and len(outline) > 2 and not loop:
        first, last = (int(np.hypot(*(outline - end).T).argmin()) for end in stroke[[0, -1]])
        ring, span = np.roll(outline, -last, axis=0), (first - last) % len(outline)
        ways_back = ring[: span + 1], np.vstack([ring[:1], ring[span:][::-1]])
        stroke = max((np.vstack([stroke, way]) for way in ways_back), key=_area)
    return as_points(np.round(stroke, 2)) if _area(stroke) > 4 else ()


def _area(ring: Array) -> float:
    return float(cv2.contourArea(ring.astype(np.float32)))
