"""What a format's reader understood, and the tests that turn it into a rig."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from inspector_app.calibration.rig_import.entries import damaged
from inspector_app.core.arrays import Array
from inspector_app.core.lens import Lens
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig

MILLIMETRES = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4}
UNIT_NAMES = {"mm": "millimetres", "cm": "centimetres", "m": "metres", "in": "inches"}
# Skew is dropped where that moves no pixel by more than this.
_HARMLESS_SKEW_PX = 0.25

Size = tuple[int, int]


class Ambiguous(Refusal):
    """A file can be read in several ways. Read it again with `option` set to one of `choices`."""

    def __init__(self, cause: str, option: str, choices: Mapping[str, Any]) -> None:
        words = ("x".join(map(str, v)) if isinstance(v, tuple) else v for v in choices.values())
        command = f"stereo-inspector rig FILE... --{option} {'|'.join(words)} -o rig.yaml"
        super().__init__(cause, f"Say which is meant, and convert it: {command}")
        self.option = option
        self.choices = choices  # what to show -> what to pass


@dataclass(frozen=True)
class Answers:
    """What the user said about things that a file leaves open."""

    unit: str | None = None  # mm, cm, m or in
    size: Size | None = None
    model: str | None = None  # pinhole or fisheye
    rotation: str | None = None  # opencv, or matlab for a transposed one


@dataclass
class Draft:
    format: str
    lenses: list[Lens]
    rotation: Array
    translation: Array
    size: Size | None = None
    usual_unit: str | None = None  # by the format's own documentation
    stated_unit: str | None = None
    notes: list[str] = field(default_factory=list)


def camera_matrix(fx: float, fy: float, cx: float, cy: float, skew: float = 0.0) -> Array:
    return np.array([[fx, skew, cx], [0, fy, cy], [0, 0, 1]], np.float64)


def image_size(width: float, height: float) -> Size:
    if not all(8 <= side < 1e5 and side == int(side) for side in (width, height)):
        raise damaged(f"The calibration's image size, {width:g}×{height:g}, is not possible.")
    return int(width), int(height)


def finish(draft: Draft, answers: Answers) -> Rig:
    """Convert to millimetres, and refuse what no working stereo camera has."""
    size = draft.size or (answers.size and image_size(*answers.size))
    if answers.size and size and size != tuple(answers.size):
        raise Refusal(
            f"The calibration is for {size[0]}×{size[1]} pixels, "
            f"not {answers.size[0]}×{answers.size[1]}.",
            "Use the camera mode that was calibrated, or calibrate this one.",
        )
    left, right = (_checked_lens(lens, size, draft.notes) for lens in draft.lenses)
    (fx_left, fy_left), (fx_right, fy_right) = (np.diag(x.matrix)[:2] for x in (left, right))
    if not (0.4 < fx_left / fx_right < 2.5 and 0.9 < fx_left / fy_left * fy_right / fx_right < 1.1):
        raise _implausible(
            f"its focal lengths are {fx_left:.0f} by {fy_left:.0f} pixels on the left and "
            f"{fx_right:.0f} by {fy_right:.0f} on the right"
        )
    rotation = _checked_rotation(draft.rotation)
    return Rig(left, right, rotation, draft.translation * MILLIMETRES[_unit(draft, answers)], size)


def _implausible(why: str) -> Refusal:
    return Refusal(f"This calibration is not plausible: {why}.", "Calibrate the camera again.")


def _checked_lens(lens: Lens, size: Size | None, notes: list[str]) -> Lens:
    (fx, skew, cx), (below, fy, cy), last_row = lens.matrix
    if below or list(last_row) != [0, 0, 1] or not (min(fx, fy) > 10 and 0.4 < fx / fy < 2.5):
        raise _implausible(f"a camera matrix with focal lengths {fx:.4g} and {fy:.4g} is invalid")
    if size and not (0 < cx < size[0] and 0 < cy < size[1]):
        raise _implausible(
            f"a lens's centre ({cx:.0f}, {cy:.0f}) lies outside photos of {size[0]}×{size[1]}"
        )
    count = len(lens.distortion)
    if count not in ((4,) if lens.fisheye else (4, 5, 8, 12, 14)):
        raise damaged(f"A lens has {count} distortion terms, which its model does not have.")
    if abs(skew * cy / fy) > _HARMLESS_SKEW_PX:
        raise Refusal(
            f"The calibration has a skew of {skew:.2g}, which no real sensor has and which "
            "cannot be dropped without harm.",
            "Calibrate again with skew estimation switched off.",
        )
    if skew:
        notes.append(f"A skew of {skew:.2g} was dropped.")
    return Lens(camera_matrix(fx, fy, cx, cy), lens.distortion, lens.fisheye)


def _checked_rotation(rotation: Array) -> Array:
    departure = np.abs(rotation @ rotation.T - np.eye(3)).max()
    if departure > 2e-3 or np.linalg.det(rotation) < 0:
        raise damaged("The calibration's rotation between the cameras is not a rotation.")
    if rotation[2, 2] < -0.2:
        raise _implausible("its cameras face away from each other")
    if departure < 1e-9:
        return rotation
    u, _, vt = np.linalg.svd(rotation)  # it was stored with few digits
    return u @ vt


def _unit(draft: Draft, answers: Answers) -> str:
    baseline = float(np.linalg.norm(draft.translation))
    if not baseline > 1e-6:
        raise Refusal(
            "The calibration has no distance between its cameras.",
            "Give a stereo calibration, not one of each camera alone.",
        )
    if answers.unit not in (None, *MILLIMETRES):
        raise Refusal(f"'{answers.unit}' is no unit.", f"Use {', '.join(MILLIMETRES)}.")
    if draft.stated_unit and answers.unit not in (None, draft.stated_unit):
        raise Refusal(
            f"The file states that it is in {UNIT_NAMES[draft.stated_unit]}.",
            "Leave the unit out.",
        )
    if unit := draft.stated_unit or answers.unit:
        if not 0.1 <= baseline * MILLIMETRES[unit] <= 20_000:
            raise _implausible(f"its cameras are {baseline:.4g} {UNIT_NAMES[unit]} apart")
        return unit
    if draft.usual_unit:
        if 2 <= baseline * MILLIMETRES[draft.usual_unit] <= 2500:
            return draft.usual_unit
        cause = f"A baseline of {baseline:.4g} {UNIT_NAMES[draft.usual_unit]} is not plausible."
    elif 0.02 <= baseline <= 1 or 20 <= baseline <= 1000:
        unit = "m" if baseline <= 1 else "mm"
        draft.notes.append(
            f"The baseline of {baseline:.5g} has no unit; it was read as {UNIT_NAMES[unit]}."
        )
        return unit
    else:
        cause = (
            f"The baseline of {baseline:.4g} has no unit. If it counts board squares, "
            "calibrate again with the squares' real size."
        )
    choices = {f"{baseline:.4g} {UNIT_NAMES[unit]}": unit for unit in ("mm", "cm", "m")}
    raise Ambiguous(cause, "unit", choices)
