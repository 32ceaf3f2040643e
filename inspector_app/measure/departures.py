"""Searching a box for areas that lie clearly below or above the reference."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.measure import outlines
from inspector_app.measure.fields import block_sums, grow, heaviest_region
from inspector_app.measure.survey import Survey

# Noise reaches this many standard deviations in fewer than one box in a thousand.
DETECTION_SCORE = 5.0
# Shallower than this, in pixels of disparity, a patch of another sheen could fake the depth.
SHALLOWEST_PX = 0.25
_WINDOWS = (3.0, 6.0, 12.0, 24.0)
# Above this score a round window shows even a gouge whole.
_PLAIN_SCORE = 11.0
_STREAK_TURNS = 36
_STREAK_CELL = 3


@dataclass(frozen=True, eq=False)
class Departure:
    core: Array  # mask of where it has half its depth or more
    depth_mm: float
    score: float


def find_departures(survey: Survey) -> list[Departure]:
    """Return one or two guesses at the clearest departure that lies mostly inside the box."""
    found = []
    for window in _WINDOWS:
        if window > 3 and 5 * window > np.sqrt(survey.box.sum()):
            break
        mean, sigma = survey.scores(window)
        found += [d for sign in (1, -1) if (d := _clearest(survey, sign * mean, sigma, sign))]
        if window == _WINDOWS[0]:
            plain = any(departure.score > _PLAIN_SCORE for departure in found)
    guesses = [_narrowest_view(found)] if found else []
    streak = None if plain else _clearest_streak(survey)
    return [*guesses, streak] if streak else guesses


def _narrowest_view(found: list[Departure]) -> Departure:
    """The narrowest window that shows the best departure plainly gives its shape best."""
    best = max(found, key=lambda departure: departure.score)
    return next(
        departure
        for departure in found
        if departure.score >= min(0.6 * best.score, _PLAIN_SCORE)
        and departure.depth_mm * best.depth_mm > 0
        and (departure.core & best.core).sum() >= 0.2 * best.core.sum()
    )


def _clearest(survey: Survey, mean: Array, sigma: Array, sign: int) -> Departure | None:
    score = mean / sigma * ~survey.foreign
    if score[survey.box].max() < DETECTION_SCORE - 1:
        return None
    count, labels = cv2.connectedComponents((score > 2.5).view(np.uint8))
    some = labels > 0
    # Capped, so that a deep neighbour cut by the box cannot outweigh a shallow defect within it.
    labels_some, strength = labels[some], np.minimum(score[some], 12) ** 2
    mass = np.bincount(labels_some, strength, count)
    boxed = np.bincount(labels_some, strength * survey.box[some], count)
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


def _clearest_streak(survey: Survey) -> Departure | None:
    """Find the straight strip that departs most. A faint gouge shows only along its length."""
    ground, evidence = survey.ground, survey.evidence
    x, y, width, height = cv2.boundingRect(survey.box.view(np.uint8))
    cell = max(_STREAK_CELL, max(width, height) // 60)
    searched = survey.box & ~survey.foreign
    fields = (-evidence.about(ground.disparity), evidence.weight)
    sums = cv2.merge(
        [block_sums((f * searched)[y : y + height, x : x + width], cell) for f in fields]
    )
    side = int(np.hypot(*sums.shape[:2])) + 1
    centre, best = (np.array(sums.shape[1::-1]) - 1) / 2, None
    for turn in np.arange(_STREAK_TURNS) * 180 / _STREAK_TURNS:
        turned = cv2.getRotationMatrix2D(tuple(centre), turn, 1)
        turned[:, 2] += side / 2 - centre
        strips = cv2.boxFilter(
            cv2.warpAffine(sums, turned, (side, side)), -1, (1, 3), normalize=False
        )
        for length in (side // 4, side * 3 // 8, side // 2, side * 2 // 3):
            total, weight = cv2.split(
                cv2.boxFilter(strips, -1, (max(length, 1), 1), normalize=False)
            )
            score = np.abs(total) / np.sqrt(ground.noise * np.maximum(weight, 0) + 1)
            _, peak, _, at = cv2.minMaxLoc(score)
            if best is None or peak > best[0]:
                best = peak, total[at[::-1]] / (weight[at[::-1]] + 1), at, length, turned
    assert best is not None
    peak, depth_px, at, length, turned = best
    if peak < DETECTION_SCORE:
        return None
    corners = np.add(at, np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [length / 2, 1.5])
    corners = (corners - turned[:, 2]) @ turned[:, :2] * cell + (cell - 1) / 2 + [x, y]
    core = outlines.fill(corners, survey.box.shape)
    return Departure(core, float(depth_px * np.median(survey.mm_per_px[core])), peak)
