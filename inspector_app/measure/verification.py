"""Checking a rig on a known length that has nothing to do with its board."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig, Verification
from inspector_app.measure.annotation import Annotation, PhotoXY
from inspector_app.measure.tools import measure_annotation
from inspector_app.stereo.reconstruction import Reconstruction

# Standard uncertainty with which a person marks a point on a magnified photo.
_MARKING_PX = 0.3
# A check that would pass a larger error than this share shows nothing.
_WEAKEST = 0.02
_MOST_KEPT = 200


def verify(
    reconstruction: Reconstruction,
    ends_xy: Sequence[PhotoXY],
    known_mm: float,
    known_u95_mm: float = 0.05,
) -> Rig:
    """Measure between two marks, and return the rig with the outcome as its last verification.

    It passes where the difference from `known_mm` is within the U95 of that difference.
    """
    if not (known_mm > 0 and known_u95_mm >= 0):
        raise Refusal("The known length must be more than 0.", "Give it in millimetres.")
    rig = reconstruction.rectification.rig
    # An earlier failure widens every interval, and must not help this check to pass.
    frame = replace(reconstruction.rectification, rig=replace(rig, verifications=()))
    measurement = measure_annotation(
        replace(reconstruction, rectification=frame), Annotation("length", tuple(ends_xy))
    )
    length = measurement.quantities.get("length")
    if length is None or measurement.points_mm is None:
        cause = measurement.refused or measurement.withheld["length"]
        raise Refusal("The length could not be measured.", cause)
    marking = _MARKING_PX * np.linalg.norm(measurement.points_mm[:, 2]) / rig.left.matrix[0, 0]
    u95 = float(np.linalg.norm([length.u95, 2 * marking, known_u95_mm]))
    passed = abs(length.value - known_mm) <= u95
    if passed and u95 > _WEAKEST * known_mm:
        raise Refusal(
            f"This check is only good to ± {u95 / known_mm:.1%}, too little to verify the rig.",
            "Use a longer length, hold it nearer and square to the camera, or calibrate better.",
        )
    time = datetime.now().astimezone().isoformat(timespec="seconds")
    check = Verification(time, float(known_mm), float(length.value), u95, bool(passed))
    return replace(rig, verifications=(*rig.verifications, check)[-_MOST_KEPT:])
