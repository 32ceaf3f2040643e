"""The disparity along a line, each place from as wide a window as the surface there allows."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from inspector_app.core.arrays import Array
from inspector_app.measure.evidence import Comparison, Evidence, compare
from inspector_app.measure.fields import blur, grow, values_at
from inspector_app.measure.patch import Patch
from inspector_app.measure.relief import FAINT_SHEEN_PX, SHEEN_PX, smooth_relief

_WINDOWS = np.array([2.5, 3.2, 4.5, 6.5, 9.5])
REACH = 28
# The powers, along the line and across it, of a quadratic's terms.
_ALONG, _ACROSS = np.array([[0, 1, 0, 2, 1, 0], [0, 0, 1, 0, 1, 2]])
# How freely each term may vary before there is evidence.
_PRIOR = np.diag(np.array([30.0, 0.5, 0.5, 0.1, 0.1, 0.1]) ** -2)
# A larger step within three pixels parts two surfaces.
_JUMP_PX = 2.5
_WORST_SIGMA_PX = 0.5
# Evidence must lie at the place itself, where this window finds it; a wide one bridges gaps.
_LOCAL, _WORST_LOCAL_SIGMA_PX = 2, 0.7
_AGREEMENT = 2.0
_LEAST_COHERENCE = 0.35


@dataclass(frozen=True, eq=False)
class LineFit:
    """N places, about a patch pixel apart. Uncertainties are standard ones, in those pixels."""

    xy: Array  # (N, 2)
    disparity: Array
    noise_px: Array
    smoothing_px: Array
    sheen_px: Array
    window: Array
    known: Array


def fit_line(patch: Patch, ends_xy: Array, matcher_sigma: Callable[[Array], Array]) -> LineFit:
    """`matcher_sigma` gives the dense map's own uncertainty at patch positions."""
    run = ends_xy[1] - ends_xy[0]
    count = int(np.linalg.norm(run)) + 2
    step = run / (count - 1)
    aside = np.array([-step[1], step[0]]) / np.linalg.norm(step)
    along, across = np.arange(-REACH, count + REACH), np.arange(-REACH, REACH + 1)
    strip = ends_xy[0] + along[:, None, None] * step + across[:, None] * aside
    xy = strip[REACH:-REACH, REACH]
    comparison, evidence, trusted = _gather(patch, xy)
    inside = ((strip >= 0) & (strip <= np.subtract(patch.shape[::-1], 1))).all(axis=2)
    weight = values_at(evidence.weight, strip).astype(float) * inside * np.linalg.norm(step)
    level = float(np.median(values_at(evidence.guess, xy)))
    reading = values_at(evidence.about(level), strip) * inside * np.linalg.norm(step)
    levels, sigmas = np.stack([_local_fits(weight, reading, w) for w in _WINDOWS], axis=1)
    chosen = _widest_that_agrees(levels, sigmas)
    places = np.arange(count)
    noise, smoothing = sigmas[chosen, places], _smoothing(levels, sigmas, chosen)
    disparity = level + levels[chosen, places]
    known = (values_at(trusted, xy) > 0.5) & (np.hypot(noise, smoothing) < _WORST_SIGMA_PX)
    # Readings hold only near the guess that they were taken about.
    known &= np.abs(disparity - values_at(evidence.guess, xy)) < 1
    known &= disparity > patch.frame.disparity_at_infinity
    known &= sigmas[_LOCAL] < _WORST_LOCAL_SIGMA_PX
    # What the matcher allows beyond noise is gloss, which no window averages away.
    gloss = np.sqrt(np.fmax(matcher_sigma(xy) ** 2 - (2 * sigmas[_LOCAL]) ** 2, 0))
    sheen = np.hypot(gloss, FAINT_SHEEN_PX if comparison.is_faint else SHEEN_PX)
    if comparison.is_faint or comparison.is_brushed(evidence.usable):
        # A reflection matches as well as metal does, at a depth of its own, cut off from the rest.
        known &= _joined_to_an_end(known)
    smoothing = np.hypot(smoothing, _ringing(disparity, known))
    return LineFit(xy, disparity, noise, smoothing, sheen, _WINDOWS[chosen], known)


def _ringing(disparity: Array, known: Array) -> Array:
    """Beside a sharp bend all windows overshoot alike, which would raise a lip round every pit."""
    if not known.any():
        return np.zeros(len(known))
    curve = np.interp(np.arange(len(known)), np.flatnonzero(known), disparity[known])
    curve -= np.linspace(curve[0], curve[-1], len(curve))
    bend = np.abs(curve - blur(curve[None], _WINDOWS[-1])[0])
    return 0.4 * blur(bend[None], _WINDOWS[-1])[0]


def _joined_to_an_end(known: Array) -> Array:
    return np.logical_and.accumulate(known) | np.logical_and.accumulate(known[::-1])[::-1]


def _gather(patch: Patch, xy: Array) -> tuple[Comparison, Evidence, Array]:
    """Return the evidence about a free-form surface, and where it is the place's own."""
    line = np.zeros(patch.shape, np.uint8)
    cv2.polylines(line, [np.round(xy[[0, -1]]).astype(np.int32)], False, 1, 2 * REACH)
    span = cv2.morphologyEx(patch.start, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    smooth = ~grow(span > _JUMP_PX, 2)
    disparity = blur(patch.start, 1.5)
    comparison, evidence = compare(patch, disparity, line.view(bool))
    for _ in range(2):
        disparity = blur(disparity, 1.5)
        disparity += smooth_relief(evidence.only(smooth), disparity, (0.5, 0.3), (6.0, 2.5))
        evidence = comparison.evidence(disparity)
    # The matcher carries a surface on over a hole's rim, where the photos differ beyond noise.
    mismatch, texture = blur(evidence.mismatch, 2), blur(comparison.left**2, 2)
    noise = np.quantile(mismatch[line.view(bool)][::5], 0.3)
    sound = smooth & ~((mismatch > 0.8 * texture) & (mismatch > 6 * noise))
    textured = evidence.coherence > _LEAST_COHERENCE
    matched = blur(patch.matched, 1.5) > 0.5
    # Glare bends the texture round it.
    sound &= ~grow(~evidence.usable, 6)
    return comparison, evidence.only(sound), sound & evidence.usable & textured & matched


def _local_fits(weight: Array, reading: Array, window: float) -> Array:
    """Fit a quadratic about each place on the strip's middle; return its level and sigma."""
    offsets = np.arange(-REACH, REACH + 1.0)[:, None]
    taper, powers = np.exp(-(offsets**2) / (2 * window**2)), offsets ** np.arange(5)

    def moments(field: Array, kernels: Array) -> Array:
        return sliding_window_view(field @ kernels, len(kernels), axis=0) @ kernels

    pairs = np.s_[:, _ACROSS[:, None] + _ACROSS, _ALONG[:, None] + _ALONG]
    response = np.linalg.inv(moments(weight, taper * powers)[pairs] + _PRIOR)[:, 0]
    scatter = moments(weight, taper**2 * powers)[pairs] + _PRIOR
    level = np.sum(response * moments(reading, taper * powers)[:, _ACROSS, _ALONG], axis=1)
    return np.array([level, np.sqrt(np.einsum("ni,nij,nj->n", response, scatter, response))])


def _widest_that_agrees(levels: Array, sigmas: Array) -> Array:
    """Return for each place the widest window whose level all narrower ones bear out."""
    chosen = np.zeros(levels.shape[1], int)
    for wide in range(1, len(_WINDOWS)):
        apart = np.abs(levels[wide] - levels[:wide]) / _spread(sigmas[:wide], sigmas[wide])
        # A window's bias changes sign across a shape, so it fails near wherever it fails.
        fails = grow((apart > _AGREEMENT).any(axis=0)[None], _WINDOWS[wide] / 2)[0]
        chosen[(chosen == wide - 1) & ~fails] = wide
    return chosen


def _spread(narrow: Array, wide: Array) -> Array:
    """Return the standard deviation of the difference between two windows' levels."""
    return np.sqrt(np.maximum(narrow**2 - wide**2, 0.3 * narrow**2))


def _smoothing(levels: Array, sigmas: Array, chosen: Array) -> Array:
    """Return the bias that each window may hide, from how its neighbours in size differ."""
    places, last = np.arange(len(chosen)), len(_WINDOWS) - 1
    own, wider, narrower = (levels[np.clip(chosen + step, 0, last), places] for step in (0, 1, -1))
    return np.sqrt(blur((0.6 * (own - wider) ** 2 + (own - narrower) ** 2)[None], 3)[0])
