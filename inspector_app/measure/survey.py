"""A first, free-form look inside the box: where the surface departs from the reference."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.measure.evidence import Evidence
from inspector_app.measure.fields import blur, grow, heaviest_region, robust_spread, shrink
from inspector_app.measure.ground import Ground, smooth_field
from inspector_app.measure.relief import smooth_relief, window_mean

# Noise reaches this many standard deviations in fewer than one box in a thousand.
DETECTION_SCORE = 5.0
_WINDOWS = (3.0, 6.0, 12.0, 24.0)


@dataclass(frozen=True, eq=False)
class Survey:
    """Arrays are (H, W)."""

    ground: Ground
    box: Array
    evidence: Evidence  # gathered about a free-form surface
    mm_per_px: Array
    depth_mm: Array  # free-form, positive for loss

    def scores(self, window: float) -> tuple[Array, Array]:
        """Return a window's mean depth in pixels, and the standard deviation on sound metal."""
        ground = self.ground
        mean, precision = window_mean(
            -self.evidence.about(ground.disparity), self.evidence.weight, window
        )
        sigma = np.sqrt(ground.noise / precision)
        # Real metal is wavy, and stands out from any reference more than noise alone would.
        sigma *= max(robust_spread((mean / sigma)[::3, ::3][ground.sound[::3, ::3]]), 1)
        return mean, np.hypot(sigma, np.float32(0.012))


@dataclass(frozen=True, eq=False)
class Departure:
    """An area that lies clearly below or above the reference."""

    core: Array  # where it has half its depth or more
    depth_mm: float
    score: float


def survey_box(ground: Ground, box: Array) -> Survey:
    comparison, level = ground.comparison, ground.disparity
    matched = level + blur(comparison.patch.start - level, 1.5)
    reach = comparison.band.neighbourhood
    # The matcher may be lost where texture is weak: follow it only where the photos agree better.
    theirs, ours = (
        blur(e.mismatch, reach) for e in (comparison.evidence(matched), ground.evidence)
    )
    follow = blur(blur(theirs < 0.7 * ours, reach) > 0.4, 2)
    disparity = level + follow * (matched - level)
    for _ in range(2):
        evidence = comparison.evidence(disparity)
        disparity = level + blur(disparity - level, 1.5)
        disparity += smooth_relief(evidence, disparity, (0.5, 0.5, 0.25))
    mm_per_px = smooth_field(ground.mm_per_px, level.shape)
    # A pixel of disparity is more depth farther away.
    infinity = np.float32(ground.frame.disparity_at_infinity)
    mm_per_px *= np.clip((level - infinity) / (disparity - infinity), 0.5, 2)
    return Survey(ground, box, evidence, mm_per_px, (level - disparity) * mm_per_px)


def find_departure(survey: Survey) -> Departure | None:
    """Return the clearest departure that lies mostly inside the box."""
    found = []
    for window in _WINDOWS:
        if window > 3 and 5 * window > np.sqrt(survey.box.sum()):
            break
        mean, sigma = survey.scores(window)
        found += [d for sign in (1, -1) if (d := _clearest(survey, sign * mean, sigma, sign))]
    if not found:
        return None
    best = max(found, key=lambda departure: departure.score)
    # The narrowest window that shows it plainly gives its shape best.
    enough = min(0.6 * best.score, 2 * DETECTION_SCORE)
    return next(
        departure
        for departure in found
        if departure.score >= enough
        and departure.depth_mm * best.depth_mm > 0
        and (departure.core & best.core).sum() >= 0.2 * best.core.sum()
    )


def _clearest(survey: Survey, mean: Array, sigma: Array, sign: int) -> Departure | None:
    score = mean / sigma
    if score[survey.box].max() < DETECTION_SCORE - 1:
        return None
    count, labels = cv2.connectedComponents((score > 2.5).view(np.uint8))
    some = labels > 0
    mass = np.bincount(labels[some], score[some] ** 2, count)
    boxed = np.bincount(labels[some], (score**2 * survey.box)[some], count)
    boxed[boxed < 0.6 * mass] = 0
    if not boxed.any():
        return None
    region = labels == np.argmax(boxed)
    if (peak := float(score[region].max())) < DETECTION_SCORE - 1:
        return None
    depth_px = float(np.quantile(mean[region & (score > 0.4 * peak)], 0.85))
    core = heaviest_region(grow(region, 2) & (mean > 0.45 * depth_px), region)
    if core.sum() < 9:
        return None
    return Departure(core, sign * depth_px * float(np.median(survey.mm_per_px[core])), peak)


def unmatched_area(survey: Survey) -> Array:
    """Return the largest area of the box in which the photos share nothing near the reference."""
    ground, evidence = survey.ground, survey.evidence
    usual = np.median(ground.evidence.coherence[ground.sound][::5])
    far = np.abs(survey.depth_mm) > 0.3 * np.sqrt(survey.box.sum()) * pixel_mm(survey)
    lost = ((evidence.coherence < 0.5 * usual) | far) & evidence.usable & survey.box
    lost = grow(shrink(lost, 3), 3)
    return heaviest_region(lost, lost)


def pixel_mm(survey: Survey) -> float:
    """Return the size of a patch pixel on the reference, in the middle of the box."""
    x, y, width, height = cv2.boundingRect(survey.box.view(np.uint8))
    here, beside, below = survey.ground.flat_mm(
        np.array([[0, 0], [1, 0], [0, 1]]) + [x + width / 2, y + height / 2]
    )
    return float(np.sqrt(abs(np.linalg.det([beside - here, below - here]))))
