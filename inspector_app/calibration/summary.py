"""A rig in an operator's words, and as plain data."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from inspector_app.core.lens import Lens
from inspector_app.core.quantity import Contribution, Quantity
from inspector_app.core.rig import Rig, Verification

if TYPE_CHECKING:
    from inspector_app.calibration.outcome import Calibration


def baseline(rig: Rig) -> Quantity:
    budget: tuple[Contribution, ...] = ()
    if rig.covariance is not None:
        along = rig.translation_mm / rig.baseline_mm
        budget = (Contribution("calibration", math.sqrt(along @ rig.covariance[-3:, -3:] @ along)),)
    return Quantity(rig.baseline_mm, "mm", budget)


def layout(rig: Rig) -> str:
    """Say where the camera of the first photo stands."""
    x, y, _ = rig.right_centre_mm
    if abs(x) >= abs(y):
        return f"the first camera is on the {'left' if x > 0 else 'right'}"
    return f"the first camera is {'above' if y > 0 else 'below'} the second"


def lens_model(lens: Lens) -> str:
    terms = np.count_nonzero(lens.distortion)
    return f"{'fisheye' if lens.fisheye else 'pinhole'}, {terms or 'no'} distortion terms"


def verification_text(check: Verification) -> str:
    measured = Quantity(check.measured_mm, "mm", (Contribution("all", check.u95_mm / 2),))
    outcome, day = "Passed" if check.passed else "FAILED", check.time[:16].replace("T", " ")
    return f"{outcome} on {day}: {measured} measured on a known {check.known_mm:g} mm"


def verification_advice(check: Verification) -> str:
    if check.passed:
        return ""
    error = check.measured_mm / check.known_mm - 1
    return (
        f"It measures {abs(error):.1%} too {'long' if error > 0 else 'short'}. Check the marks and "
        "the known length. Then measure the board's pitch, since printers scale what they print, "
        "and calibrate again."
    )


def describe_rig(rig: Rig) -> list[tuple[str, str]]:
    """Return what a user should check about a rig, as titled lines."""
    size = "{}×{} pixels".format(*rig.image_size) if rig.image_size else "not stated"
    between = math.degrees(math.acos(min(rig.rotation[2, 2], 1)))
    lines = [
        ("Photos", size),
        ("Baseline", f"{baseline(rig)}; {layout(rig)}"),
        ("Angle between the cameras", f"{between:.1f}°"),
    ]
    for title, lens in (("First lens", rig.left), ("Second lens", rig.right)):
        fx, _, cx, cy = lens.parameters[:4]
        lines.append((title, f"f = {fx:.1f} px, centre ({cx:.1f}, {cy:.1f}), {lens_model(lens)}"))
    own = "none in the file; a cautious default applies"
    checks = rig.verifications
    lines += [
        ("Uncertainty", own if rig.covariance is None else "full covariance"),
        ("Verification", verification_text(checks[-1]) if checks else "none yet"),
    ]
    return lines + [("Source", rig.provenance)] * bool(rig.provenance)


def rig_json(rig: Rig) -> dict[str, Any]:
    return {
        "baseline_mm": rig.baseline_mm,
        "baseline_U95_mm": baseline(rig).u95 or None,
        "fx_left": float(rig.left.matrix[0, 0]),
        "fx_right": float(rig.right.matrix[0, 0]),
        "image_size": rig.image_size,
        "model": "fisheye" if rig.left.fisheye else "pinhole",
        "K1": rig.left.matrix.tolist(),
        "D1": rig.left.distortion.tolist(),
        "K2": rig.right.matrix.tolist(),
        "D2": rig.right.distortion.tolist(),
        "R": rig.rotation.tolist(),
        "T": rig.translation_mm.tolist(),
        "provenance": rig.provenance,
        "verifications": [vars(check) for check in rig.verifications],
    }


def calibration_json(calibration: Calibration) -> dict[str, Any]:
    accuracy = calibration.accuracy
    return rig_json(calibration.rig) | {
        "board": vars(calibration.board),
        "lens_model": calibration.model,
        "residual_px": calibration.error_px,
        "held_out_percent": 100 * accuracy.held_out,
        "distance_mm": accuracy.distance_mm,
        "length_mm": accuracy.length.value,
        "length_U95_mm": accuracy.length.u95,
        "depth_U95_mm": accuracy.depth.u95,
        "views": [
            {
                "name": result.view.name,
                "error_px": None if result.set_aside else result.error_px,
                "remark": result.remark,
            }
            for result in calibration.results
        ],
        "notes": [*calibration.remarks, *calibration.advice],
    }
