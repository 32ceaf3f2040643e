"""From views of a board to a rig that can be trusted, or to what is missing."""

from collections import Counter
from collections.abc import Collection as Group
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import cv2
import numpy as np

from inspector_app.calibration.adjustment import Fit, adjust, held_out
from inspector_app.calibration.bundle import SLIP, Observations
from inspector_app.calibration.finding import symmetries
from inspector_app.calibration.first_guess import first_guess
from inspector_app.calibration.outcome import Calibration, ViewResult
from inspector_app.calibration.selection import best_fit
from inspector_app.calibration.trust import (
    FEWEST_PAIRS,
    accuracy_of,
    check_count,
    check_pairs_agree,
    check_result,
    check_tilts,
)
from inspector_app.calibration.uncertainty import held_out_errors, pitch_covariance, rig_covariance
from inspector_app.calibration.views import Collection, View, collect_views
from inspector_app.core.arrays import Array
from inspector_app.core.board import Board
from inspector_app.core.progress import Progress, portion, silent


def calibrate(
    paths: Path | str | Iterable[Path | str], board: Board, progress: Progress = silent
) -> Calibration:
    """Calibrate from folders or files of photos."""
    paths = [paths] if isinstance(paths, Path | str) else paths
    collection = collect_views(paths, board, portion(progress, 0, 0.7))
    return solve(collection, progress=portion(progress, 0.7, 1))


def solve(
    collection: Collection, left_out: Group[int] = (), progress: Progress = silent
) -> Calibration:
    """Fit a rig to the views, but for those whose places are in `left_out`."""
    board, views = collection.board, collection.views
    progress(0, "Finding a first guess")
    aside = _unusable(views) | dict.fromkeys(left_out, "left out")
    used = np.array([number for number in range(len(views)) if number not in aside], int)
    check_count([views[number] for number in used], aside.values())
    start, repaired = first_guess(
        _observations([views[number] for number in used], board),
        views[used[0]].size,
        symmetries(board),
    )
    repaired_views = set(used[repaired].tolist())
    fit = adjust(adjust(start, 2, learn_board=False), 3)
    if faults := _faulty(fit):
        aside |= {int(used[place]): fault for place, fault in faults.items()}
        kept = ~np.isin(np.arange(len(used)), list(faults))
        fit, used = adjust(fit.only(kept), 2), used[kept]
    chosen = [views[number] for number in used]
    check_tilts(fit, chosen, board)
    check_pairs_agree(fit, _slips_px(fit))
    fit, model = best_fit(fit, portion(progress, 0.2, 0.9))
    progress(0.9, "Estimating the uncertainty")
    covariance, errors = rig_covariance(fit), held_out_errors(fit, held_out(fit)[0])
    pairs = sum(view.in_both for view in chosen)
    rig = replace(
        fit.estimate.rig,
        covariance=covariance + pitch_covariance(fit.estimate.rig, board.relative_uncertainty),
        covered_xy=_covered(fit.observations),
        provenance=f"Calibrated on {date.today()} from {pairs} pairs; {board}; {model.name}.",
    )
    accuracy = accuracy_of(fit, covariance, errors, board)
    check_result(fit, covariance, accuracy, chosen, board)
    results = {number: ViewResult(views[number], why) for number, why in aside.items()}
    for number, *numbers in zip(
        used,
        fit.observations.xy,
        fit.residuals(),
        fit.estimate.board_points(fit.observations),
        errors,
        strict=True,
    ):
        results[number] = ViewResult(views[number], "", number in repaired_views, *numbers)
    in_order = tuple(results[number] for number in range(len(views)))
    return Calibration(rig, board, model.name, accuracy, in_order, collection.notes)


def _observations(views: Sequence[View], board: Board) -> Observations:
    points = board.points_mm
    unseen = np.full((len(points), 2), np.nan)
    xy = np.array([[eye.xy if eye else unseen for eye in view.eyes] for view in views])
    return Observations(points - points.mean(0), xy)


def _unusable(views: Sequence[View]) -> dict[int, str]:
    """Return why views are set aside before any fitting, by their places."""
    sizes = Counter(view.size for view in views if view.in_both)
    blurs = [max((eye.blur_px for eye in view.eyes if eye), default=np.nan) for view in views]
    usual_blur = np.nanmedian(blurs) if sizes else np.nan
    aside = {}
    for number, (view, blur) in enumerate(zip(views, blurs, strict=True)):
        if not any(view.eyes):
            aside[number] = "no board found"
        elif sizes and view.size != sizes.most_common(1)[0][0]:
            aside[number] = "another photo size"
        elif blur > max(2.5 * usual_blur, 2.0):
            aside[number] = "blurred"
    return aside


def _slips_px(fit: Fit) -> Array:
    """Return how far the board moved between each view's exposures; NaN where one eye saw it."""
    views = fit.estimate.views.copy()
    views[:, SLIP] = 0
    steady = replace(fit.estimate, views=views).predict(fit.observations)
    moved = np.linalg.norm(fit.estimate.predict(fit.observations) - steady, axis=-1)[:, 1]
    slips = np.ma.masked_invalid(moved).mean(1).filled(np.nan)
    return np.where(fit.observations.by_eye.all(1), slips, np.nan)


def _faulty(fit: Fit) -> dict[int, str]:
    """Return the views that disagree with the others, the worst first while enough remain."""
    slips = _slips_px(fit)
    misfits = np.nanmean(np.linalg.norm(fit.residuals(), axis=-1), (1, 2))
    least_px = 0.001 * max(fit.estimate.rig.image_size or ())
    faults = [
        (size / limit, place, fault)
        for sizes, fault in ((slips, "moved between the eyes"), (misfits, "bent or misread"))
        for limit in [max(5 * np.nanmedian(sizes), least_px)]
        for place, size in enumerate(sizes)
        if size > limit
    ]
    spare = np.isfinite(slips).sum() - FEWEST_PAIRS
    return {place: fault for _, place, fault in sorted(faults, reverse=True)[:spare][::-1]}


def _covered(observations: Observations) -> Array:
    """Return the outline, in the left photo, of the points that both eyes saw."""
    xy = observations.xy[:, 0][observations.seen.all(1)]
    return cv2.convexHull(xy.astype(np.float32)).reshape(-1, 2).astype(np.float64)
