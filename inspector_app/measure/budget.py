"""The contributions that every tool shares: their names, remedies and the calibration's part."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.quantity import Contribution
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig
from inspector_app.stereo.reconstruction import Reconstruction

NOISE = "Matching noise"
SMOOTHING = "Smoothing bias"
SHEEN = "Surface sheen"
REFERENCE = "Reference fit"
OUTLINE = "Outline"
BASELINE = "Calibration: baseline"
FOCAL_LENGTH = "Calibration: focal length"
OTHER_CALIBRATION = "Calibration: the rest"
MISALIGNMENT = "Calibration: drift"
FAILED_CHECK = "Calibration: failed verification"
UNCOVERED = "Calibration: beyond the board"

_CALIBRATE = "Calibrate with the wizard, on a flat board whose pitch you have measured."
_REMEDIES = {
    NOISE: "Move closer, add light, average a burst, or dust the surface with matte speckle.",
    SMOOTHING: "Move closer, so that the shape covers more pixels.",
    SHEEN: "Use diffuse light, or dull the surface with a matte spray.",
    REFERENCE: "Leave more sound metal round the defect, or choose the reference's shape.",
    OUTLINE: "Move closer, light the rim from the side, or correct the outline.",
    BASELINE: _CALIBRATE,
    FOCAL_LENGTH: "Calibrate with more views in which the board is strongly tilted.",
    OTHER_CALIBRATION: "Calibrate with more views, at the working distance and in every corner.",
    MISALIGNMENT: "The cameras have moved a little since they were calibrated: calibrate again.",
    FAILED_CHECK: "Measure the board's pitch, calibrate again, and verify the new rig.",
    UNCOVERED: "Move the defect towards the middle, or calibrate with the board in the corners.",
}
# Rows are never found to agree better than this, even under an exact calibration.
_ALIGNED_PX = 0.1
# A lens model's error, in pixels, for each pixel beyond where the board reached.
_EXTRAPOLATION = 0.005


def contributions(*parts: tuple[str, float]) -> tuple[Contribution, ...]:
    """Join parts of one label in quadrature, and leave out those that are zero."""
    variances: dict[str, float] = {}
    for label, standard in parts:
        variances[label] = variances.get(label, 0.0) + float(standard) ** 2
    if not np.isfinite(sum(variances.values())):
        raise Refusal(
            "No uncertainty can be stated here.",
            "Measure nearer the middle of the photo, or calibrate again.",
        )
    return tuple(
        Contribution(label, variance**0.5, _REMEDIES[label])
        for label, variance in variances.items()
        if variance > 0
    )


@dataclass(frozen=True, eq=False)
class CalibrationErrors:
    """Independent ways in which the calibration may be wrong. Each moves all points together."""

    points_mm: Array  # (N, 3)
    modes: list[tuple[str, Array]]  # label, and the points' move (N, 3) at one standard deviation

    def of(self, function: Callable[[Array], float]) -> list[tuple[str, float]]:
        """Return each mode's effect on a function of the points."""
        value = function(self.points_mm)
        return [(label, function(self.points_mm + move) - value) for label, move in self.modes]


def calibration_errors(
    reconstruction: Reconstruction, points_mm: Array, rig_uncertainty: float
) -> CalibrationErrors:
    """Use the rig's covariance or, where it has none, `rig_uncertainty` in per cent."""
    frame = reconstruction.rectification
    rig, share = frame.rig, rig_uncertainty / 100
    if rig.covariance is None:
        # A baseline error scales everything; a focal length error stretches depth alone.
        modes = [(BASELINE, share * points_mm), (FOCAL_LENGTH, share * points_mm * [0, 0, 1])]
    else:
        pixels = rig.project(points_mm)
        modes = [
            (label, other.triangulate(*pixels) - points_mm) for label, other in _other_rigs(rig)
        ]
    if error := failed_verification(rig):
        modes.append((FAILED_CHECK, error * points_mm))
    parallax = frame.disparity_of(points_mm) - frame.disparity_at_infinity
    per_px_mm = points_mm / parallax[:, None]
    # What moved the rows may have moved the columns as much, which no pair can show.
    drift = np.sqrt(max(reconstruction.misalignment_px**2 - _ALIGNED_PX**2, 0))
    modes.append((MISALIGNMENT, drift * per_px_mm))
    if rig.covered_xy is not None:
        covered = rig.covered_xy.astype(np.float32)
        beyond = [-cv2.pointPolygonTest(covered, xy, True) for xy in rig.left.project(points_mm)]
        modes.append((UNCOVERED, _EXTRAPOLATION * np.maximum(beyond, 0)[:, None] * per_px_mm))
    return CalibrationErrors(points_mm, modes)


def failed_verification(rig: Rig) -> float:
    """Return the relative error of the rig's last verification if that failed, or else 0."""
    last = rig.verifications[-1] if rig.verifications else None
    return 0.0 if last is None or last.passed else abs(last.measured_mm / last.known_mm - 1)


@lru_cache(maxsize=4)
def _other_rigs(rig: Rig) -> list[tuple[str, Rig]]:
    """Split the covariance: what goes with the baseline, then the focal length, then the rest."""
    assert rig.covariance is not None
    parameters, remaining = rig.parameters, rig.covariance.copy()
    baseline, focal_length = np.zeros((2, len(parameters)))
    baseline[-3:] = rig.translation_mm
    focal_length[[0, len(rig.left.parameters)]] = 1
    steps = []
    for label, direction in ((BASELINE, baseline), (FOCAL_LENGTH, focal_length)):
        if (variance := direction @ remaining @ direction) > 0:
            step = remaining @ direction / np.sqrt(variance)
            remaining -= np.outer(step, step)
            steps.append((label, step))
    scale = np.sqrt(np.diag(rig.covariance)) + 1e-30
    variances, directions = np.linalg.eigh(remaining / np.outer(scale, scale))
    steps += [
        (OTHER_CALIBRATION, direction * scale * np.sqrt(variance))
        for variance, direction in zip(variances, directions.T, strict=True)
        if variance > 1e-10
    ]
    return [(label, rig.with_parameters(parameters + step)) for label, step in steps]
