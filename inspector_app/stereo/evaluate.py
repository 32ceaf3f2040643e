"""Score a disparity map against the true one."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.refusal import Refusal
from inspector_app.stereo.depth_law import depth_sigma_mm
from inspector_app.stereo.rectify import Rectification

# Middlebury's definition: within 4 px of a step of more than 2 px.
_STEP_PX, _NEAR = 2, np.ones((9, 9), np.uint8)
# KITTI's: off by more than 3 px and by more than 5 %.
_D1_PX, _D1_SHARE = 3, 0.05
COVERAGE_FACTOR = 2


@dataclass(frozen=True)
class Errors:
    """One region's scores. A pixel with no value is bad, and has no end-point error."""

    pixels: int
    bad_percent: float
    d1_percent: float
    missing_percent: float
    end_point_px: float | None


@dataclass(frozen=True)
class DepthUncertainty:
    distance_mm: float
    standard_mm: float
    expanded_mm: float


@dataclass(frozen=True)
class TypeA:
    """The GUM's Type A evaluation over the reliable pixels: seen by both, and off every edge."""

    pixels: int
    sigma_px: float
    bias_px: float


@dataclass(frozen=True)
class Evaluation:
    regions: dict[str, Errors]  # non-occluded, all, discontinuities: those that have pixels
    type_a: TypeA | None


def evaluate(
    disparity: Array, truth: Array, visible: Array | None = None, threshold_px: float = 1.0
) -> Evaluation:
    """Score the pixels where `truth` is finite.

    `visible` marks those that the right camera sees too; by default it follows from `truth`.
    """
    for name, other in (("true disparity", truth), ("mask", visible)):
        if other is not None and other.shape != disparity.shape:
            sizes = ("{1}×{0}".format(*array.shape) for array in (other, disparity))
            raise Refusal(
                "The {} is {} and the map is {}.".format(name, *sizes),
                "Give one for this pair, in the rectified frame.",
            )
    known = np.isfinite(truth)
    if not known.any():
        raise Refusal("The true disparity has no values.", "Check that it is the right file.")
    truth = np.where(known, truth, np.nan).astype(np.float32)
    visible = known & (_unoccluded(truth) if visible is None else visible.astype(bool))
    error, near = disparity - truth, _near_discontinuities(truth)
    masks = {"non-occluded": visible, "all": known, "discontinuities": visible & near}
    regions = {
        name: _errors(error[mask], truth[mask], threshold_px)
        for name, mask in masks.items()
        if mask.any()
    }
    reliable = error[visible & ~near & np.isfinite(error)].astype(np.float64)
    if len(reliable) < 2:
        return Evaluation(regions, None)
    return Evaluation(
        regions, TypeA(len(reliable), float(reliable.std(ddof=1)), float(reliable.mean()))
    )


def depth_uncertainty(
    type_a: TypeA, frame: Rectification, truth: Array, distance_mm: float | None = None
) -> DepthUncertainty:
    """Propagate sigma to a depth, by default the median true one. The rig is taken as exact."""
    distance_mm = distance_mm or float(frame.depth_mm(np.nanmedian(truth)))
    if not distance_mm > 0:
        raise Refusal(
            "By this rig the true disparities lie beyond infinity.",
            "Check that the rig and the truth belong together.",
        )
    parallax_px = frame.focal_px * frame.rig.baseline_mm / distance_mm
    standard_mm = depth_sigma_mm(distance_mm, parallax_px, type_a.sigma_px)
    return DepthUncertainty(distance_mm, standard_mm, COVERAGE_FACTOR * standard_mm)


def _errors(error: Array, truth: Array, threshold_px: float) -> Errors:
    size, given = np.abs(error), np.isfinite(error)
    return Errors(
        len(error),
        100 * float(np.mean(~(size <= threshold_px))),
        100 * float(np.mean(~(size <= np.maximum(_D1_PX, _D1_SHARE * np.abs(truth))))),
        100 * float(np.mean(~given)),
        float(size[given].mean()) if given.any() else None,
    )


def _unoccluded(truth: Array) -> Array:
    """Mark the pixels that land inside the right view, and not behind one from farther right."""
    there = np.arange(truth.shape[1]) - truth
    covered_from = np.full_like(there, np.inf)
    covered_from[:, :-1] = np.fmin.accumulate(there[:, :0:-1], axis=1)[:, ::-1]
    return (there >= -0.5) & (there < truth.shape[1] - 0.5) & ~(there > covered_from - 0.25)


def _near_discontinuities(truth: Array) -> Array:
    steps = np.zeros(truth.shape, bool)
    for marks, values in ((steps, truth), (steps.T, truth.T)):
        step = np.abs(np.diff(values, axis=0)) > _STEP_PX
        marks[1:] |= step
        marks[:-1] |= step
    return cv2.dilate(steps.view(np.uint8), _NEAR).view(bool)
