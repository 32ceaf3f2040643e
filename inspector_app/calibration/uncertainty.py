"""How far a fitted rig can be trusted: its covariance, and what that means in millimetres."""

import numpy as np

from inspector_app.calibration.adjustment import Fit, held_out, reweighting_factor
from inspector_app.calibration.bundle import SHAPE_TERMS
from inspector_app.calibration.lens_models import released
from inspector_app.core.arrays import Array
from inspector_app.core.rig import Rig


def rig_covariance(fit: Fit) -> Array:
    """Return the covariance of the rig's parameters, for a board of exactly the stated pitch.

    Corner errors are not independent, so least squares alone promises too much. It is scaled to
    how far the rig moves when a whole view is left out (the jackknife), and widened further in
    each direction in which that is larger still.
    """
    equations, steps = fit.equations(), held_out(fit)[0]
    information, pull, count = equations.information.sum(0), equations.pull.sum(0), len(steps)
    steps = (steps - steps.mean(0)) * np.sqrt((count - 1) / count) * reweighting_factor(fit)
    free = fit.prior.free
    excess = np.median(np.sum(steps**2, 0)[free] / np.diag(fit.covariance(information))[free])
    information, pull = (part / max(excess, 1) for part in (information, pull))
    fitted = fit.covariance(information)
    # The views' steps, recombined to be independent under `fitted`, and their sizes under it.
    precision = information + fit.prior.rows.T @ fit.prior.rows
    sizes, mixtures = np.linalg.eigh(steps @ precision @ steps.T)
    beyond = np.sqrt(1 - 1 / np.maximum(sizes, 1))[:, None] * (mixtures.T @ steps)
    # Terms that were held at zero are not known to be zero. Both the room that releasing them
    # gives and the shift that it causes estimate the harm.
    wider = released(fit)
    shift = wider.step(information, pull) - fit.step(information, pull)
    blended = (fitted + wider.covariance(information) + np.outer(shift, shift)) / 2
    covariance = (blended + beyond.T @ beyond)[:-SHAPE_TERMS, :-SHAPE_TERMS]
    return (covariance + covariance.T) / 2


def pitch_covariance(rig: Rig, relative_uncertainty: float) -> Array:
    """A board of another size scales the baseline, and changes nothing else."""
    change = np.pad(rig.translation_mm * relative_uncertainty, (len(rig.parameters) - 3, 0))
    return np.outer(change, change)


def length_uncertainty(rig: Rig, covariance: Array, ends_mm: Array) -> Array:
    """Return the calibration's standard uncertainty (N,) in lengths with ends (N, 2, 3)."""
    pixels = rig.project(ends_mm)

    def lengths(parameters: Array) -> Array:
        ends = rig.with_parameters(parameters).triangulate(*pixels)
        return np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)

    steps = 1e-3 * np.sqrt(np.diag(covariance)) + 1e-12
    moved = np.array([lengths(rig.parameters + step) for step in np.diag(steps)])
    slopes = (moved - lengths(rig.parameters)) / steps[:, None]
    return np.sqrt(np.einsum("in,ij,jn->n", slopes, covariance, slopes))


def held_out_errors(fit: Fit, steps: Array) -> Array:
    """Return each view's mean relative error in long lengths, by the rig moved by its step."""
    rig, observations = fit.estimate.rig, fit.observations
    errors = np.full(len(observations.xy), np.nan)
    for view, step in enumerate(steps):
        both = np.flatnonzero(observations.seen[view].all(0))
        both = both[:: max(len(both) // 60, 1)]
        if len(both) >= 6:
            # A small step, scaled up, keeps to first order as the step itself does.
            points, nudged = (
                rig.with_parameters(rig.parameters + share * step[:-SHAPE_TERMS]).triangulate(
                    *observations.xy[view][:, both]
                )
                for share in (0, 0.01)
            )
            true, measured = (
                np.linalg.norm(p[:, None] - p, axis=2)
                for p in (observations.points_mm[both], points + 100 * (nudged - points))
            )
            long = true > true.max() / 2
            errors[view] = np.abs(measured[long] / true[long] - 1).mean()
    return errors
