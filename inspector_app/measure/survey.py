"""A first, free-form look inside the box: how far the surface lies from the reference."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.measure.evidence import Evidence
from inspector_app.measure.fields import blur, grow, robust_spread, shrink
from inspector_app.measure.ground import Ground, smooth_field
from inspector_app.measure.relief import smooth_relief, window_mean


@dataclass(frozen=True, eq=False)
class Survey:
    """Arrays are (H, W)."""

    ground: Ground
    box: Array
    evidence: Evidence  # gathered about a free-form surface
    mm_per_px: Array
    depth_mm: Array  # free-form, positive for loss
    _scores: dict[float, tuple[Array, Array]] = field(default_factory=dict)

    @cached_property
    def pixel_mm(self) -> float:
        """The size of a patch pixel on the reference, in the middle of the box."""
        x, y, width, height = cv2.boundingRect(self.box.view(np.uint8))
        corner = np.add([[0, 0], [1, 0], [0, 1]], [x + width / 2, y + height / 2])
        here, beside, below = self.ground.flat_mm(corner)
        return float(np.sqrt(abs(np.linalg.det([beside - here, below - here]))))

    def scores(self, window: float) -> tuple[Array, Array]:
        """Return a window's mean depth in pixels, and its standard deviation on sound metal."""
        if window not in self._scores:
            ground, evidence = self.ground, self.evidence
            mean, precision = window_mean(
                -evidence.about(ground.disparity), evidence.weight, window
            )
            sigma = np.sqrt(ground.noise / precision)
            # Real metal is wavy, and stands out from any reference more than noise alone would.
            sigma *= max(robust_spread((mean / sigma)[::3, ::3][ground.sound[::3, ::3]]), 1)
            self._scores[window] = (
                mean,
                np.sqrt(sigma * sigma + np.float32(1.2 * ground.sheen_px) ** 2),
            )
        return self._scores[window]

    @cached_property
    def unmatched(self) -> Array:
        """The areas in which the photos share nothing near the reference."""
        ground, evidence = self.ground, self.evidence
        lost = np.abs(self.depth_mm) > 0.3 * np.sqrt(self.box.sum()) * self.pixel_mm
        if not ground.comparison.is_faint:
            lost |= evidence.coherence < 0.5 * np.median(
                ground.evidence.coherence[ground.sound][::5]
            )
        return grow(shrink(lost & evidence.usable, 3), 3)

    @cached_property
    def foreign(self) -> Array:
        """What lies beyond the part's edge: unmatched areas that reach well out of the box."""
        count, labels = cv2.connectedComponents(self.unmatched.view(np.uint8))
        outside, whole = (
            np.bincount(labels[m], minlength=count)
            for m in (self.unmatched & ~self.box, self.unmatched)
        )
        return grow((outside > 0.3 * whole)[labels], 10)

    def shine(self, area: Array) -> float:
        """Return, from 0 to 1, how surely an area is bare metal, by its being brighter."""
        brightness = self.ground.comparison.patch.left
        if not area.any():
            return 0.0
        brighter = np.median(brightness[area]) - np.median(brightness[self.ground.sound][::7])
        return float(np.clip(brighter / 0.2 - 0.5, 0, 1))

    def odds_of_no_metal(self) -> Array:
        """Return the log odds, from the photos' difference, that a pixel is off the reference."""
        ground = self.ground
        difference = blur(
            ground.comparison.warped_right(ground.disparity) - ground.comparison.patch.left, 0.8
        )
        difference -= window_mean(difference * ground.sound, ground.sound, 40)[0]
        excess = blur(
            np.minimum((difference / robust_spread(difference[ground.sound])) ** 2, 16), 1.5
        )
        return np.where(ground.evidence.usable, np.clip(1.5 * (excess - 6), -4, 4), -4)


def survey_box(ground: Ground, box: Array) -> Survey:
    comparison, level = ground.comparison, ground.disparity
    matched = level + blur(comparison.patch.start - level, 1.5)
    reach = comparison.band.neighbourhood
    # The matcher may be lost where texture is weak: follow it only where the photos agree better.
    theirs, ours = (
        blur(mismatch, reach)
        for mismatch in (comparison.mismatch(matched), ground.evidence.mismatch)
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
