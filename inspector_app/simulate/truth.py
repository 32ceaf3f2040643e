"""The exact sizes of a scene's defects."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.simulate.defects import KINDS, Defect
from inspector_app.simulate.part import Part
from inspector_app.simulate.scene import Scene


@dataclass(frozen=True, eq=False)
class TrueDefect:
    """`sizes` holds length, width, area, depth and volume, or those that this kind has."""

    defect: Defect
    kind: str  # as a measurement names it: pit, bump, hole, stain or none
    box: tuple[int, int, int, int]  # loose, on the left photo: x, y, width, height
    outline_xy: Array  # (N, 2) on the left photo
    outline_mm: Array  # (N, 3) in the left camera's frame
    sizes: dict[str, float]


def true_defect(scene: Scene, part: Part, defect: Defect) -> TrueDefect:
    assert scene.rig.image_size
    rotation, centre = part.pose.left_from_subject(scene.rig)
    outline_mm = part.surface(defect.outline_mm, 0.0, scene.seed) @ rotation.T + centre
    outline_xy = scene.rig.left.project(outline_mm)
    margin = 0.15 * np.ptp(outline_xy, axis=0).max() + 6
    last = np.subtract(scene.rig.image_size, 1)
    x, y = np.clip(outline_xy.min(axis=0) - margin, 0, last).astype(int).tolist()
    right, bottom = np.clip(outline_xy.max(axis=0) + margin, 0, last).astype(int).tolist()
    box = x, y, right - x, bottom - y
    return TrueDefect(
        defect, KINDS[defect.shape], box, outline_xy, outline_mm, _sizes(part, defect)
    )


def _sizes(part: Part, defect: Defect) -> dict[str, float]:
    if defect.shape == "none":
        return {}
    rim = defect.outline_mm.astype(np.float32)
    hull = cv2.convexHull(rim).reshape(-1, 2).astype(float)
    sides = np.roll(hull, 1, axis=0) - hull
    across = sides[:, ::-1] * [1, -1] / np.linalg.norm(sides, axis=1, keepdims=True)
    sizes = {
        "length": float(np.linalg.norm(hull[:, None] - hull, axis=-1).max()),
        "width": float(np.ptp(hull @ across.T, axis=0).min()),
        "area": float(cv2.contourArea(rim)),
    }
    if defect.shape != "hole":
        sizes |= {"depth": float(defect.rings[1][0]), "volume": defect.volume_mm3(part.radius_mm)}
    return sizes
