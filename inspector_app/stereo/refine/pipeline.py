"""The order of the steps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.progress import Progress, silent
from inspector_app.stereo.disparity_map import DisparityMap
from inspector_app.stereo.settings import CORRECTIONS


@dataclass(frozen=True, eq=False)
class Refinement:
    disparity: Array
    classes: Array


def refine(
    left: Array, right: Array, disparity: Array, *, corrections: Sequence[str] = CORRECTIONS
) -> Refinement:
    return Refinement(disparity, np.zeros(disparity.shape, np.uint8))


def refine_map(
    left: Array,
    right: Array,
    matched: DisparityMap,
    corrections: Sequence[str] = CORRECTIONS,
    progress: Progress = silent,
) -> DisparityMap:
    return matched
