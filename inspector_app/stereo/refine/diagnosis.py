"""Label each suspect pixel with one class, and note what the evidence says it should be."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel, over_rows
from inspector_app.core.progress import Progress
from inspector_app.stereo.disparity_map import Deviation, Origin
from inspector_app.stereo.refine import steps
from inspector_app.stereo.refine.cues import mismatch_map, prepare_cues
from inspector_app.stereo.refine.edge import REACH, find_owners
from inspector_app.stereo.refine.line_bodies import Role
from inspector_app.stereo.refine.small_object import find_thin_objects
from inspector_app.stereo.refine.uniform_region import blank_in, find_distortion

# A value this near to what the evidence says is right already, and stays.
_TOLERANCE_PX = 0.45
# From this burden of proof on, only a clear verdict of the right photo changes a value.
_TRUSTED = 5


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """(H, W) arrays. `disparity` and `origin` mean something only where a pixel has a class."""

    classes: Array  # uint8 Deviation
    disparity: Array  # what the evidence supports; NaN where that is no value
    origin: Array  # uint8 Origin of that


def diagnose(
    left: Array, right: Array, raw: Array, sigma: Array, exempt: Array, progress: Progress
) -> Diagnosis:
    """Diagnose a float32 map that has some values. `exempt` voids have a known cause, and stay."""
    progress(0, "Diagnosing")
    # Each step has serial stretches, which one running beside it fills.
    with ThreadPoolExecutor(1) as beside:
        preparing = beside.submit(prepare_cues, left, right, raw)
        known, dense = ~np.isnan(raw), steps.bridged(raw)
        low, high = np.percentile(dense[::8, ::8], [1, 99])
        jump = max(1.0, float(high - low) / 100)
        suspect = steps.grown((steps.steps_in(dense, jump) | ~known) & ~exempt, REACH) & ~exempt
        cues = preparing.result()
        blanks = beside.submit(blank_in, cues.left_grey)
        alignment = beside.submit(steps.step_alignment, cues.left_grey, dense, jump)
        owners = find_owners(cues, dense, known, suspect, jump)
        costs, blank = mismatch_map(cues, owners.disparity), blanks.result()

        progress(0.5, "Looking for thin objects and distorted regions")
        evidence = owners.disparity, costs, owners.verified, blank
        fitting = beside.submit(find_distortion, cues, dense, *evidence)
        nearest, hidden = steps.seen_from_right(owners.disparity)
        near_step = steps.grown(steps.steps_in(owners.disparity, 2 * jump), REACH)
        doubtful = (near_step | steps.grown((cv2.blur(costs, (3, 3)) > 7) | ~known, 2)) & ~exempt
        thin = find_thin_objects(cues, raw, owners.disparity, nearest, doubtful)
        front = cv2.dilate(owners.disparity, np.ones((4 * REACH + 1,) * 2, np.uint8))
        near_known = steps.grown(known, 2 * REACH)
        distortion = fitting.result()

    found = Diagnosis(np.zeros(raw.shape, np.uint8), np.empty_like(raw), np.zeros_like(costs))
    over_rows(
        _classify_rows,
        len(raw),
        *(raw, sigma, exempt, near_known, blank, near_step, front, hidden),
        *(owners.disparity, owners.gain, owners.verified, thin.role, thin.disparity),
        *(distortion.distorted, distortion.fitted),
        *(jump, _burden_of_proof(alignment.result())),
        *(found.classes, found.disparity, found.origin),
    )
    return found


def _burden_of_proof(alignment: float) -> float:
    """By how much another surface must match better before it takes a pixel.

    The better a map's steps already follow the photo's edges, the likelier it is that a narrow
    verdict against it comes from a pixel that is half on each surface.
    """
    return 10 * max((alignment - 0.3) / 0.15, 0.0) ** 2


@kernel
def _classify_rows(
    raw: Array,
    sigma: Array,
    exempt: Array,
    near_known: Array,
    blank: Array,
    near_step: Array,
    front: Array,
    hidden: Array,
    owner: Array,
    gain: Array,
    verified: Array,
    role: Array,
    thin: Array,
    distorted: Array,
    fitted: Array,
    jump: float,
    burden: float,
    classes: Array,
    disparity: Array,
    origin: Array,
    first_row: int,
    end_row: int,
) -> None:
    for y in range(first_row, end_row):
        for x in range(raw.shape[1]):
            given, void = raw[y, x], np.isnan(raw[y, x])
            uniform = blank[y, x] and not near_step[y, x]
            # On a blank surface, scatter that the matcher has declared is noise, not distortion.
            declared = blank[y, x] and 2 * sigma[y, x] > _TOLERANCE_PX
            tolerance = 2 * sigma[y, x] if declared else _TOLERANCE_PX
            if exempt[y, x]:
                continue
            if role[y, x] == Role.UNMATCHED_BODY and void and not verified[y, x]:
                kind, value, source = Deviation.SMALL_OBJECT, np.nan, Origin.AMBIGUOUS
            elif role[y, x] > Role.UNMATCHED_BODY and (role[y, x] < Role.HALO or burden < _TRUSTED):
                value, source = thin[y, x], Origin.REMATCHED
                if abs(value - given) <= (_TOLERANCE_PX if burden < 1 else 1.5):
                    continue
                kind = Deviation.SMALL_OBJECT if role[y, x] < Role.HALO else Deviation.EXPANSION
                if role[y, x] == Role.HIDDEN_HALO:
                    value, source = np.nan, Origin.OCCLUDED
                elif role[y, x] != Role.BODY:
                    source = Origin.FILLED
            elif void and hidden[y, x]:
                continue
            elif (
                distorted[y, x]
                and burden < _TRUSTED
                and (not void or (verified[y, x] and near_known[y, x]))
            ):
                kind, value, source = Deviation.UNIFORM_REGION, fitted[y, x], Origin.FILLED
                if abs(value - given) <= tolerance:
                    continue
            elif void and not (verified[y, x] and (near_known[y, x] or not blank[y, x])):
                if not uniform:
                    continue
                kind, value, source = Deviation.UNIFORM_REGION, np.nan, Origin.NO_TEXTURE
            else:
                value, source = owner[y, x], Origin.REMATCHED
                if abs(value - given) <= tolerance or (not void and 0 < burden > gain[y, x]):
                    continue
                if uniform:
                    kind = Deviation.UNIFORM_REGION
                elif given > value + jump and given > front[y, x] - jump:
                    kind = Deviation.EXPANSION
                else:
                    kind = Deviation.EDGE
                if hidden[y, x]:
                    value, source = np.nan, Origin.OCCLUDED
                elif blank[y, x] or not verified[y, x]:
                    source = Origin.FILLED
            classes[y, x], disparity[y, x], origin[y, x] = kind.value, value, source.value
