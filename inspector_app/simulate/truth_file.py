"""What a rendered scene's `truth.json` holds."""

from typing import Any

import numpy as np

from inspector_app.simulate.boards import ShownBoard
from inspector_app.simulate.cell import Cell
from inspector_app.simulate.part import Part
from inspector_app.simulate.render import Rendering


def truth_json(rendering: Rendering) -> dict[str, Any]:
    """Return the truth as plain values: pixels of the left photo, and millimetres."""
    subject, rig = rendering.scene.subject, rendering.rig
    truth: dict[str, Any] = {"seed": rendering.scene.seed, "distance_mm": subject.pose.distance_mm}
    truth["defects"] = [
        {
            "shape": defect.defect.shape,
            "kind": defect.kind,
            "box": defect.box,
            "sizes": {name: round(size, 4) for name, size in defect.sizes.items()},
            "outline": defect.outline_xy.round(2).tolist(),
        }
        for defect in rendering.defects
    ]
    if isinstance(subject, Part):
        truth["pipe_radius_mm"] = subject.radius_mm
    elif isinstance(subject, ShownBoard):
        truth["board"] = str(subject.board)
        truth["points_mm"] = subject.points_mm(rig).round(4).tolist()
    elif isinstance(subject, Cell):
        rotation, centre = subject.pose.left_from_subject(rig)
        truth["needles"] = []
        for needle in subject.needles:
            ends_mm = np.array([needle.start_mm, needle.end_mm]) @ rotation.T + centre
            ends = {"ends": rig.left.project(ends_mm), "ends_mm": ends_mm}
            ends_json = {name: points.round(3).tolist() for name, points in ends.items()}
            truth["needles"].append({**ends_json, "diameter_mm": needle.diameter_mm})
    return truth
