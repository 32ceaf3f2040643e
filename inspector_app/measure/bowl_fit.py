"""Fitting a bowl to the evidence. A few parameters use every pixel, so weak texture is enough."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.measure import bowl
from inspector_app.measure.bowl import (
    BEND,
    DEPTH,
    LEVEL,
    LOBES,
    LOG_CAP,
    LOG_FLATNESS,
    LOG_HALF_WIDTH,
    LOG_SOFTNESS,
    SPINE,
    TILT_X,
    TILT_Y,
    TURN,
)
from inspector_app.measure.evidence import Cells
from inspector_app.measure.fields import values_at

# The second order is the ellipse itself, and fine lobes are smaller than coarse ones.
_LOBE_SHARES = np.where(bowl.ORDERS == 2, 0.3, np.minimum(3 / bowl.ORDERS, 1) ** 1.5)
_CRISP, _LEVEL_FLOOR = 0.15, 0.01
# Prior spreads among which the evidence chooses: how lobed the outline is, whether the rim is
# as the section has it, and whether the floor tilts. Each unusual choice must gain _CHARGE.
_PRIOR_CHOICES: tuple[tuple[slice | list[int], Iterable[Array | float]], ...] = (
    (slice(LOBES, None), [size * _LOBE_SHARES for size in (0.004, 0.015, 0.03, 0.055, 0.1)]),
    ([LOG_SOFTNESS], (_CRISP, 0.7)),
    ([TILT_X, TILT_Y], (_LEVEL_FLOOR, 0.2)),
)
_CHARGE = 5.0
_ELONGATED = 2.6
_RIM_POINT_PX = 0.7
_GEOMETRY_PROBES = (1e-2, 1e-2, 1e-4, 1e-4, 1e-4, 1e-2, 1e-2)


@dataclass(frozen=True)
class Section:
    """A usual cross-section: the median and the log spread of its flatness, and its softness."""

    flatness: float
    flatness_spread: float
    softness: float
    growth: float  # its outline's size over that at half depth


PIT = Section(2.7, 0.3, 1.0, 1.25)
POCKET = Section(20.0, 0.7, 1.0, 1.0)
# Bent metal has no creases: a rounded floor, and a rim that fades out.
DENT = Section(2.0, 0.08, 3.0, 1.8)
GOUGE = Section(2.1, 0.2, 1.0, 1.25)


@dataclass(frozen=True, eq=False)
class Readings:
    """Depths in millimetres to fit to, and what else is known."""

    cells: Cells
    cell_px: int
    drift_px: Array  # (2,) how far a ray moves along the reference per millimetre of depth
    level_sigma_mm: float
    rim_xy: Array | None = None  # an outline that is known from colour or from the operator


@dataclass(frozen=True, eq=False)
class BowlFit:
    parameters: Array
    covariance: Array
    mean: Array  # of the prior
    spread: Array  # of the prior
    cost: float  # minus twice the log evidence

    @property
    def depth_sigma_mm(self) -> float:
        return float(np.sqrt(self.covariance[DEPTH, DEPTH]))

    def draws(self, count: int = 128) -> Array:
        """Return parameter vectors that the evidence allows; the same ones every time."""
        noise = np.random.default_rng(0).standard_normal((count // 2, bowl.COUNT))
        # Whitened and mirrored, so that few draws have exactly the right mean and covariance.
        noise = np.linalg.qr(noise)[0] * np.sqrt(count // 2)
        variances, axes = np.linalg.eigh(self.covariance / np.outer(self.spread, self.spread))
        steps = (noise * np.sqrt(np.maximum(variances, 0))) @ axes.T * self.spread
        return self.parameters + np.vstack([steps, -steps])


def first_guess(
    outline: Array, depth_mm: float, section: Section, level_sigma_mm: float
) -> BowlFit:
    """Return the stadium that has an outline's moments, with a wide prior about it."""
    moments = cv2.moments(outline.astype(np.float32))
    scatter = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]])
    variances, axes = np.linalg.eigh(scatter / moments["m00"])
    half_width, half_length = 2 * np.sqrt(np.maximum(variances, 1.0))
    mean, spread = np.zeros(bowl.COUNT), np.full(bowl.COUNT, 1e-4)
    mean[:2], spread[:2] = np.divide([moments["m10"], moments["m01"]], moments["m00"]), half_length
    mean[TURN], spread[TURN] = np.arctan2(axes[1, 1], axes[0, 1]), 0.7
    if half_length > _ELONGATED * half_width:
        half_width, half_length = 0.9 * half_width, 0.9 * half_length
        mean[SPINE], spread[SPINE] = half_length - 1.2 * half_width, 0.3 * half_length
        spread[BEND] = 0.1 * half_length
        section = GOUGE if section is PIT else section
    mean[[LOG_CAP, LOG_HALF_WIDTH]] = np.log([half_length - mean[SPINE], half_width])
    spread[[LOG_CAP, LOG_HALF_WIDTH]] = 0.5
    spread[DEPTH] = 10 * abs(depth_mm) + 10
    mean[[LOG_FLATNESS, LOG_SOFTNESS]] = np.log([section.flatness, section.softness])
    spread[LOG_FLATNESS] = section.flatness_spread
    spread[LOG_SOFTNESS], spread[LEVEL] = _CRISP, max(level_sigma_mm, 1e-5)
    spread[[TILT_X, TILT_Y]] = _LEVEL_FLOOR
    spread[LOBES:] = 0.03 * _LOBE_SHARES
    parameters = mean.copy()
    parameters[DEPTH] = depth_mm
    return BowlFit(parameters, np.diag(spread**2), mean, spread, np.inf)


def improve(fit: BowlFit, readings: Readings, steps: int) -> BowlFit:
    """Take damped Gauss-Newton steps; on every other one the evidence also chooses the priors."""
    parameters, damping = fit.parameters, 0.0
    for step in range(steps):
        residual, slopes = _linearise(parameters, readings)
        normal, pull = slopes.T @ slopes, slopes.T @ residual
        posterior = partial(
            _posterior, fit.mean, parameters, normal, pull, float(residual @ residual)
        )
        fit = posterior(fit.spread)
        for place, choices in _PRIOR_CHOICES if step % 2 else ():
            fit = min(map(posterior, _varied(fit.spread, place, choices)), key=lambda f: f.cost)
        before = _misfit(fit, parameters, residual)
        precision = normal + np.diag(fit.spread**-2.0)
        downhill = pull - (parameters - fit.mean) / fit.spread**2
        for _ in range(4):
            change = np.linalg.solve(precision + damping * np.diag(np.diag(precision)), downhill)
            tried = _bounded(parameters + change)
            gain = before - _misfit(fit, tried, _residual(tried, readings))
            damping = damping / 8 if gain > 0 else max(10 * damping, 5e-3)
            if gain > 0:
                parameters = tried
                break
        if gain < 1 and step >= 1:
            break
    return replace(fit, parameters=parameters)


def _varied(
    spread: Array, place: slice | list[int], choices: Iterable[Array | float]
) -> list[Array]:
    """Return the prior spread with each of `choices` put in one place."""
    varied = []
    for choice in choices:
        varied.append(spread.copy())
        varied[-1][place] = choice
    return varied


def _posterior(
    mean: Array, parameters: Array, normal: Array, pull: Array, misfit: float, spread: Array
) -> BowlFit:
    scaled = normal * np.outer(spread, spread) + np.eye(bowl.COUNT)
    offset = (parameters - mean) / spread
    downhill, inverse = pull * spread - offset, np.linalg.inv(scaled)
    least = misfit + offset @ offset - downhill @ inverse @ downhill
    unusual = int(spread[LOG_SOFTNESS] > _CRISP) + int(spread[TILT_X] > _LEVEL_FLOOR)
    cost = least + np.linalg.slogdet(scaled)[1] + _CHARGE * unusual
    return BowlFit(parameters, inverse * np.outer(spread, spread), mean, spread, float(cost))


def _misfit(fit: BowlFit, parameters: Array, residual: Array) -> float:
    return float(residual @ residual + np.sum(((parameters - fit.mean) / fit.spread) ** 2))


def _bounded(parameters: Array) -> Array:
    lowest, highest = np.full((2, bowl.COUNT), np.inf) * [[-1], [1]]
    lowest[[LOG_CAP, LOG_HALF_WIDTH, SPINE]], highest[[LOG_CAP, LOG_HALF_WIDTH]] = 0, 7.5
    lowest[[LOG_FLATNESS, LOG_SOFTNESS]] = np.log([1, 0.35])
    highest[[LOG_FLATNESS, LOG_SOFTNESS]] = np.log([150, 6])
    lowest[LOBES:], highest[LOBES:] = -0.5, 0.5
    return np.clip(parameters, lowest, highest)


def _cell_blur(readings: Readings) -> float:
    return readings.cell_px / np.sqrt(12)


def _rim_scale(parameters: Array) -> float:
    return float(np.exp(parameters[LOG_HALF_WIDTH]) / _RIM_POINT_PX)


def _residual(parameters: Array, readings: Readings) -> Array:
    """Return the misfit of every cell and rim point, in standard deviations."""
    cells = readings.cells
    seen = bowl.depths_seen(parameters, cells.xy, readings.drift_px, _cell_blur(readings))
    residual = (cells.value - seen) * np.sqrt(cells.weight)
    if readings.rim_xy is not None:
        reach = bowl.chart(parameters, readings.rim_xy)[0]
        residual = np.append(residual, -np.log(reach + 1e-3) * _rim_scale(parameters))
    # Huber's loss: a cell across a hidden wall must not drag the rest.
    return np.where(
        np.abs(residual) < 3,
        residual,
        np.sign(residual) * np.sqrt(np.abs(6 * np.abs(residual) - 9)),
    )


def _reach_slopes(parameters: Array, xy: Array) -> tuple[Array, Array]:
    """Return the reach of positions, and its derivatives (N, COUNT)."""
    reach, angle = bowl.chart(parameters, xy)
    slopes = np.zeros((len(xy), bowl.COUNT))
    for index, probe in enumerate(_GEOMETRY_PROBES):
        moved = parameters.copy()
        moved[index] += probe
        slopes[:, index] = (bowl.chart(moved, xy)[0] - reach) / probe
    slopes[:, LOBES:] = -reach[:, None] * bowl.lobe_terms_near(angle)
    return reach, slopes


def _linearise(parameters: Array, readings: Readings) -> tuple[Array, Array]:
    """Return the residual and the model's derivatives, both in standard deviations."""
    xy, depth, blur_px = readings.cells.xy, parameters[DEPTH], _cell_blur(readings)
    table = bowl.view_table(parameters, blur_px)
    places = bowl.table_places(parameters, xy, readings.drift_px)
    fraction, steepness = (values_at(t, places) for t in (table, bowl.inset_slope(table)))
    drift = fraction[:, None] * readings.drift_px
    _, slopes = _reach_slopes(parameters, xy + depth * drift)
    deepening = -np.sum(slopes[:, :2] * drift, axis=1)
    slopes[:, DEPTH] = deepening
    slopes *= -depth * steepness[:, None]
    slopes[:, DEPTH] += fraction
    for index in (LOG_FLATNESS, LOG_SOFTNESS):
        moved = parameters.copy()
        moved[index] += 0.02
        slopes[:, index] = (
            depth * (values_at(bowl.view_table(moved, blur_px), places) - fraction) / 0.02
        )
    slopes[:, LEVEL] = 1
    slopes[:, [TILT_X, TILT_Y]] = depth * fraction[:, None] * bowl.tilt_terms(parameters, xy)
    slopes *= np.sqrt(readings.cells.weight)[:, None]
    if readings.rim_xy is not None:
        reach, rim_slopes = _reach_slopes(parameters, readings.rim_xy)
        slopes = np.vstack([slopes, rim_slopes / (reach[:, None] + 1e-3) * _rim_scale(parameters)])
    residual = _residual(parameters, readings)
    return residual, slopes * np.minimum(3 / (np.abs(residual) + 1e-9), 1)[:, None]
