"""Choosing what to fit: the lens model by held-out error, a board's faults by plain evidence."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from inspector_app.calibration.adjustment import NONE_AT_ALL, Fit, adjust, held_out, minimise
from inspector_app.calibration.bundle import FLEX, SLIP
from inspector_app.calibration.lens_models import MODELS, LensModel, folds_over, with_model
from inspector_app.calibration.uncertainty import held_out_errors
from inspector_app.core.progress import Progress, portion

# A fault of the board is fitted only where ignoring it raises the residual by this factor.
# Short of that, its terms take up the lens's errors instead, and the rig measures worse.
_PLAIN_EVIDENCE = 1.5
_HOPELESS = 4.0
_AS_GOOD = 1.04
_FOLDING_PENALTY = 1.08


def best_fit(fit: Fit, progress: Progress) -> tuple[Fit, LensModel]:
    fit, model = _best_lens(fit, portion(progress, 0, 0.5))
    fit = adjust(fit, 2)
    simplified, residual = False, _residual(fit)
    for without in (_printed_square, _rigid, _steady):
        progress(0.5, "Looking for faults of the board")
        trial = minimise(without(fit), most_steps=6)
        if _residual(trial) < _PLAIN_EVIDENCE * residual:
            fit, simplified = trial, True
    if simplified:
        fit, model = _best_lens(adjust(fit, 1, learn_board=False), portion(progress, 0.6, 1))
    return adjust(fit, 1, learn_board=False), model


def _best_lens(start: Fit, progress: Progress) -> tuple[Fit, LensModel]:
    """Take the simplest model that predicts unseen views about as well as the best."""
    fits, errors = [], []
    for number, model in enumerate(MODELS):
        progress(number / len(MODELS), f"Trying a {model.name}")
        fit = minimise(with_model(start, model), most_steps=2)
        if fit.cost() < _HOPELESS * start.cost():
            fit = minimise(fit, most_steps=10, enough=0.5)
        fits.append(fit)
        errors.append(np.nan_to_num(_held_out_error(fit), nan=np.inf))
    chosen = int(np.argmax(np.array(errors) <= _AS_GOOD * min(errors)))
    return fits[chosen], MODELS[chosen]


def _held_out_error(fit: Fit) -> float:
    """Return the geometric mean of the errors in lengths and in pixels, in views left out."""
    rig = fit.estimate.rig
    assert rig.image_size
    steps, costs = held_out(fit)
    pixels = np.exp(np.mean(np.log(np.maximum(costs, 1e-9))) / 2)
    folds = folds_over(rig.left, rig.image_size) or folds_over(rig.right, rig.image_size)
    error = np.sqrt(np.nanmean(held_out_errors(fit, steps)) * pixels)
    return float(error * (_FOLDING_PENALTY if folds else 1))


def _residual(fit: Fit) -> float:
    return float(np.nanmean(np.linalg.norm(fit.residuals(), axis=-1)))


def _printed_square(fit: Fit) -> Fit:
    shape, free = fit.estimate.shape.copy(), fit.prior.free.copy()
    shape[-2:], free[-2:] = 0, False
    return replace(
        fit, estimate=replace(fit.estimate, shape=shape), prior=replace(fit.prior, free=free)
    )


def _without(part: slice, spread: str) -> Callable[[Fit], Fit]:
    def fixed(fit: Fit) -> Fit:
        views = fit.estimate.views.copy()
        views[:, part] = 0
        none = np.full(len(views), NONE_AT_ALL * fit.observations.radius_mm)
        spreads = replace(fit.spreads, **{spread: none})
        return replace(fit, estimate=replace(fit.estimate, views=views), spreads=spreads)

    return fixed


_rigid, _steady = _without(FLEX, "flex_mm"), _without(SLIP, "slip_mm")
