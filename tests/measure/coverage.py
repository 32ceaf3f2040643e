"""Random parts measured through a calibration that is wrong by a draw from its covariance."""

from dataclasses import dataclass, replace

import numpy as np

from inspector_app.measure.annotation import Annotation
from inspector_app.measure.tools import measure_annotation
from inspector_app.simulate.random_parts import random_part
from inspector_app.simulate.render import render
from inspector_app.simulate.rigs import make_rig
from inspector_app.stereo.reconstruct import reconstruct

MATTE = ("rusty", "millscale", "blasted")


@dataclass(frozen=True)
class Trial:
    """One size. `error` and `u95` are shares of the truth, and NaN where no value was given."""

    quantity: str
    error: float
    u95: float


def miscalibrated(rig, seed):
    """Return a rig as a fair calibration gives it: 0.3 % in scale, 0.2 % in focal length."""
    count, right = len(rig.parameters), len(rig.left.parameters)
    scale, focal, turn, centre = np.zeros((4, count))
    scale[-3:] = 0.003 * rig.translation_mm
    focal[[0, 1, right, right + 1]] = 0.002 * rig.parameters[[0, 1, right, right + 1]]
    turn[-5] = 3e-4
    centre[[2, right + 2]] = 1.0
    modes = np.array([scale, focal, turn, centre])
    drawn = rig.parameters + np.random.default_rng([seed, 9]).standard_normal(len(modes)) @ modes
    return replace(rig.with_parameters(drawn), covariance=modes.T @ modes)


def rendered(seed, size=(1280, 960), **options):
    rig = make_rig(("parallel", "toed-in")[seed % 2], size, seed=seed)
    return render(random_part(seed, rig, **{"finishes": MATTE, "defects": 6} | options))


def point_trials(rendering):
    """Return the trials of Z at three points in each defect.

    The calibration is exact, or its share of the interval would hide the matching's.
    """
    reconstruction = reconstruct(rendering.pair, rendering.rig)
    chance, found = np.random.default_rng(rendering.scene.seed), []
    for defect in rendering.defects:
        middle = defect.outline_xy.mean(axis=0)
        reach = 0.9 * np.sqrt(chance.random((3, 1)))
        marks = middle + (chance.choice(defect.outline_xy, 3) - middle) * reach
        points_mm = rendering.surface_at(marks)[0]
        seen = rendering.seen_by_right(points_mm) & (defect.kind != "hole")
        for mark, point_mm in zip(marks[seen], points_mm[seen], strict=True):
            result = measure_annotation(reconstruction, Annotation("point", (tuple(mark),)), 0.0)
            found.append(_trial("z", result, point_mm[2]))
    return found


def _trial(name, result, truth):
    given = result.quantities.get(name)
    if given is None or given.at_least:
        return Trial(name, np.nan, np.nan)
    return Trial(name, abs(given.value / truth - 1), given.u95 / abs(truth))


def trials(rendering):
    """Return a part's trials, and for each box its true kind, its true depth and the result."""
    reconstruction = reconstruct(rendering.pair, miscalibrated(rendering.rig, rendering.scene.seed))
    sizes, boxes = [], []
    for defect, made in zip(rendering.defects, rendering.scene.subject.defects, strict=True):
        result = measure_annotation(reconstruction, Annotation.box(*defect.box))
        boxes.append((defect.kind, defect.sizes.get("depth", 0), result))
        for name, truth in defect.sizes.items():
            # A dent fades out, so it has no rim to compare with.
            if not truth or (made.shape == "dent" and name != "depth"):
                continue
            sizes.append(_trial(name, result, truth))
    return sizes, boxes
