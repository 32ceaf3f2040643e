"""The one entry to every measuring tool."""

from dataclasses import replace

import numpy as np

from inspector_app.core.refusal import Refusal
from inspector_app.measure.annotation import DEFAULT_RIG_UNCERTAINTY, Annotation
from inspector_app.measure.box import measure_box
from inspector_app.measure.budget import failed_verification
from inspector_app.measure.line_profile import measure_profile
from inspector_app.measure.measurement import Measurement
from inspector_app.measure.point_tools import measure_points
from inspector_app.stereo.reconstruction import Reconstruction


def measure_annotation(
    reconstruction: Reconstruction,
    annotation: Annotation,
    rig_uncertainty: float = DEFAULT_RIG_UNCERTAINTY,
) -> Measurement:
    """Measure one annotation. What cannot be measured comes back refused, not raised."""
    if not 0 <= rig_uncertainty < 100:
        raise Refusal(
            f"A rig uncertainty of {rig_uncertainty} % is not possible.", "Give 0 to 100 per cent."
        )
    try:
        _require_on_photo(annotation, reconstruction.pair.left.size)
        tool = {"box": measure_box, "profile": measure_profile}.get(annotation.tool, measure_points)
        result = tool(reconstruction, annotation, rig_uncertainty)
    except Refusal as refusal:
        return Measurement(annotation.tool, refused=str(refusal))
    if error := failed_verification(reconstruction.rectification.rig):
        note = (
            f"This rig failed its last verification by {100 * error:.2g} %, "
            "and every interval allows for that. Calibrate again."
        )
        return replace(result, notes=(*result.notes, note))
    return result


def _require_on_photo(annotation: Annotation, size: tuple[int, int]) -> None:
    """A loose box may overhang the photo; its middle, and every other mark, must lie on it."""
    marks, what = np.array(annotation.points), "A marked point"
    if annotation.tool == "box":
        marks, what = np.array([marks.mean(axis=0), *annotation.outline]), "The box"
    if (marks < -0.5).any() or (marks > np.subtract(size, 0.5)).any():
        raise Refusal(
            f"{what} lies outside the photo, which is {size[0]} × {size[1]} pixels.",
            "Mark it on the left photo; positions count from its top left corner.",
        )
