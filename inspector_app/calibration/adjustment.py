"""Least squares on the bundle, which also learns how noisy, bent and unsteady the board was."""

from dataclasses import dataclass, replace

import numpy as np

from inspector_app.calibration.bundle import (
    FLEX,
    SLIP,
    VIEW_TERMS,
    Estimate,
    Observations,
)
from inspector_app.core.arrays import Array

# Residuals beyond this many standard deviations count for less and less.
_OUTLIER = 4.0
_LEAST_NOISE_PX = 0.003
_TAIL_DEGREES = 3
# A slip or flex of this share of the board's size is none.
NONE_AT_ALL = 1e-7


@dataclass(frozen=True, eq=False)
class Prior:
    """What is known of the shared terms beforehand: `rows @ shared` is `values` give or take 1."""

    rows: Array
    values: Array
    free: Array  # (G,) bool; the others stay as they are


@dataclass(frozen=True, eq=False)
class Spreads:
    """Standard deviations."""

    noise_px: Array  # (V, 2) of a point in each photo
    slip_mm: Array  # (V,)
    flex_mm: Array  # (V,)

    def view_precision(self, radius_mm: float) -> Array:
        precision = np.zeros((len(self.slip_mm), VIEW_TERMS))
        precision[:, SLIP] = np.repeat([radius_mm**2, 1], 3) / self.slip_mm[:, None] ** 2
        precision[:, FLEX] = self.flex_mm[:, None] ** -2
        return precision


@dataclass(frozen=True, eq=False)
class Equations:
    """The normal equations, with each view's own terms eliminated."""

    information: Array  # (V, G, G)
    pull: Array  # (V, G)
    costs: Array  # (V,)
    own_covariance: Array  # (V, 15, 15), were the shared terms exact
    own_step: Array  # (V, 15)
    own_response: Array  # (V, 15, G) to a step of the shared terms


@dataclass(frozen=True, eq=False)
class Fit:
    observations: Observations
    estimate: Estimate
    prior: Prior
    spreads: Spreads

    def residuals(self) -> Array:
        """Return seen less predicted pixels (V, 2, P, 2)."""
        return self.observations.xy - self.estimate.predict(self.observations)

    def only(self, chosen: Array) -> Fit:
        observations = replace(self.observations, xy=self.observations.xy[chosen])
        spreads = Spreads(*(values[chosen] for values in vars(self.spreads).values()))
        return Fit(observations, self.estimate.only(chosen), self.prior, spreads)

    def cost(self) -> float:
        misfit = self.prior.rows @ self.estimate.shared - self.prior.values
        return float(self._view_costs(self._squares(self.residuals())).sum() + misfit @ misfit)

    def equations(self, damping: float = 0.0) -> Equations:
        pixels, jacobian = self.estimate.linearise(self.observations)
        residuals = np.nan_to_num(self.observations.xy - pixels)
        squares, count = self._squares(residuals), len(pixels)
        weights = 1 / (self.spreads.noise_px[..., None] * np.sqrt(1 + squares / _OUTLIER**2))
        table = np.concatenate([jacobian, residuals[..., None]], axis=-1) * weights[..., None, None]
        table = table.reshape(count, -1, table.shape[-1])
        normal = table.swapaxes(1, 2) @ table
        shared, own = slice(0, -VIEW_TERMS - 1), slice(-VIEW_TERMS - 1, -1)
        precision = self.spreads.view_precision(self.observations.radius_mm)
        own_normal = normal[:, own, own] + precision[:, None] * np.eye(VIEW_TERMS)
        own_normal *= 1 + damping * np.eye(VIEW_TERMS)
        own_pull = normal[:, own, -1] - precision * self.estimate.views
        own_covariance = inverse(own_normal)
        response = -own_covariance @ normal[:, own, shared]
        return Equations(
            normal[:, shared, shared] + normal[:, shared, own] @ response,
            normal[:, shared, -1] + np.einsum("vkg,vk->vg", response, own_pull),
            self._view_costs(squares),
            own_covariance,
            np.einsum("vjk,vk->vj", own_covariance, own_pull),
            response,
        )

    def covariance(self, information: Array, damping: float = 0.0) -> Array:
        """Return the shared terms' covariance (..., G, G) given the views' summed information."""
        free = np.outer(self.prior.free, self.prior.free)
        total = (information + self.prior.rows.T @ self.prior.rows) * free
        return inverse(total * (1 + damping * np.eye(len(free))) + np.diag(~self.prior.free)) * free

    def step(self, information: Array, pull: Array, damping: float = 0.0) -> Array:
        prior = self.prior
        pull = pull + prior.rows.T @ (prior.values - prior.rows @ self.estimate.shared)
        return (self.covariance(information, damping) @ pull[..., None])[..., 0]

    def _squares(self, residuals: Array) -> Array:
        return np.nansum(residuals**2, -1) / self.spreads.noise_px[..., None] ** 2

    def _view_costs(self, squares: Array) -> Array:
        precision = self.spreads.view_precision(self.observations.radius_mm)
        points = _OUTLIER**2 * np.log1p(squares / _OUTLIER**2).sum((1, 2))
        return points + np.sum(self.estimate.views**2 * precision, 1)


def inverse(matrices: Array) -> Array:
    """Invert symmetric matrices whose terms differ hugely in scale, and may be undetermined."""
    scale = 1 / np.sqrt(np.maximum(np.diagonal(matrices, 0, -2, -1), 1e-30))
    scales = scale[..., None] * scale[..., None, :]
    return np.linalg.inv(matrices * scales + 1e-13 * np.eye(matrices.shape[-1])) * scales


def minimise(fit: Fit, most_steps: int = 30, enough: float = 0.05) -> Fit:
    """Levenberg and Marquardt's method, until a step gains less than `enough`."""
    cost, damping = fit.cost(), 0.0
    for _ in range(most_steps):
        equations = fit.equations(damping)
        step = fit.step(equations.information.sum(0), equations.pull.sum(0), damping)
        moved = fit.estimate.moved(step, equations.own_step + equations.own_response @ step)
        trial = replace(fit, estimate=moved)
        in_front = min(*np.diag(moved.rig.left.matrix), *np.diag(moved.rig.right.matrix)) > 0
        gain = cost - trial.cost() if in_front else -np.inf
        if gain > 0:
            fit, cost = trial, cost - gain
        if abs(gain) < enough + 1e-5 * cost:
            break
        damping = damping / 10 if gain > 0 else max(30 * damping, 1e-7)
    return fit


def adjust(fit: Fit, rounds: int = 4, *, learn_board: bool = True) -> Fit:
    """Fit, and re-estimate the spreads from what is left (empirical Bayes), in turn."""
    for _ in range(rounds):
        fit = minimise(fit, enough=1.0)
        fit = replace(fit, spreads=_learnt(fit, learn_board))
    return minimise(fit)


def _learnt(fit: Fit, learn_board: bool) -> Spreads:
    lengths = np.linalg.norm(fit.residuals(), axis=-1)
    counts, rayleigh = fit.observations.seen.sum(-1), np.sqrt(2 * np.log(2))
    spent = min((VIEW_TERMS * len(counts) + len(fit.estimate.shared)) / (2 * counts.sum()), 0.5)
    overall = np.nanmedian(lengths) / rayleigh
    own = np.ma.median(np.ma.masked_invalid(lengths), -1).filled(0) / rayleigh
    # A noisy photo counts for less, but a lucky one not for much more.
    noise = np.maximum(np.sqrt((own**2 + overall**2) / 2 / (1 - spent)), _LEAST_NOISE_PX)
    if not learn_board:
        return replace(fit.spreads, noise_px=noise)
    equations, radius = fit.equations(), fit.observations.radius_mm
    shared = fit.covariance(equations.information.sum(0))
    response = equations.own_response
    variances = np.diagonal(equations.own_covariance, 0, 1, 2) + np.sum(
        response @ shared * response, 2
    )
    precision = fit.spreads.view_precision(radius)
    determined, squares = 1 - variances * precision, fit.estimate.views**2 * precision
    spreads = []
    for old, part in ((fit.spreads.slip_mm, SLIP), (fit.spreads.flex_mm, FLEX)):
        total, count = (
            old**2 * squares[:, part].sum(1),
            np.maximum(determined[:, part].sum(1), 1e-9),
        )
        usual = np.median((total / count)[count > 0.1 * count.max()])
        # Hands are mostly steady and now and then not: a heavy-tailed spread (Student's).
        new = np.sqrt((_TAIL_DEGREES * usual + total) / (_TAIL_DEGREES + count))
        spreads.append(np.maximum(new, NONE_AT_ALL * radius))
    return Spreads(noise, *spreads)


def reweighting_factor(fit: Fit) -> float:
    """Return by how much `held_out` understates its steps, since it keeps each view's slip spread.

    This is Student's ratio of weight to slope, for the six terms of a slip.
    """
    slips = fit.spreads.slip_mm.max() > 2 * NONE_AT_ALL * fit.observations.radius_mm
    return (_TAIL_DEGREES + 8) / (_TAIL_DEGREES + 6) if slips else 1.0


def held_out(fit: Fit) -> tuple[Array, Array]:
    """Leave out each view in turn, to first order.

    Return the shared terms' change (V, G), and the view's cost under the rig that never saw it.
    """
    equations = fit.equations()
    information, pull = equations.information, equations.pull
    steps = fit.step(information.sum(0) - information, pull.sum(0) - pull)
    growth = np.einsum("vg,vgh,vh->v", steps, information, steps) - 2 * np.sum(pull * steps, 1)
    return steps, equations.costs + growth
