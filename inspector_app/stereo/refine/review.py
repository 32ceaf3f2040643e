"""What an engineer asks of a reconstruction: what was wrong where, and what each stage did."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.progress import Progress, silent
from inspector_app.stereo.disparity_map import Deviation, DisparityMap
from inspector_app.stereo.reconstruction import Reconstruction
from inspector_app.stereo.refine.pipeline import CLASS_OF, refine_in_stages
from inspector_app.stereo.refine.steps import grown
from inspector_app.stereo.settings import CORRECTIONS

_REGIONS_PER_CLASS = 12


@dataclass(frozen=True)
class Region:
    """Neighbouring pixels of one class, in the rectified frame."""

    kind: Deviation
    pixels: int
    box: tuple[int, int, int, int]  # x, y, width, height
    middle_xy: tuple[int, int]  # one of its own pixels


@dataclass(frozen=True, eq=False)
class Review:
    reconstruction: Reconstruction
    # As matched, after each of the four corrections, and after the sub-pixel step.
    stages: tuple[DisparityMap, ...]
    counts: dict[Deviation, int]
    regions: tuple[Region, ...]  # the largest of each class, largest first

    @property
    def classes(self) -> Array:
        """The whole diagnosis, also of classes whose correction is off."""
        return self.stages[0].classes


def review(
    reconstruction: Reconstruction,
    corrections: Sequence[str] = CORRECTIONS,
    progress: Progress = silent,
) -> Review:
    """Go through the refinement of a reconstruction that was made with `corrections`."""
    photos = reconstruction.left_rgb, reconstruction.right_rgb
    raw = reconstruction.raw or reconstruction.map
    stages = (*refine_in_stages(*photos, raw, corrections, progress), reconstruction.map)
    classes = stages[0].classes
    regions = [region for kind in CLASS_OF.values() for region in _largest(classes, kind)]
    regions.sort(key=lambda region: -region.pixels)
    return Review(reconstruction, stages, class_counts(classes), tuple(regions))


def class_counts(classes: Array) -> dict[Deviation, int]:
    return {kind: int(np.count_nonzero(classes == kind.value)) for kind in CLASS_OF.values()}


def _largest(classes: Array, kind: Deviation) -> list[Region]:
    members = classes == kind.value
    # Pixels that were right already leave small breaks in a region.
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(grown(members, 1).view(np.uint8))
    sizes = np.bincount(labels[members])
    regions = []
    for label in np.argsort(-sizes, kind="stable")[: min(_REGIONS_PER_CLASS, len(sizes[1:]))]:
        x, y, width, height = boxes[label, :4].tolist()
        window = np.s_[y : y + height, x : x + width]
        rows, columns = np.nonzero(members[window] & (labels[window] == label))
        middle = np.hypot(rows - height / 2, columns - width / 2).argmin()
        middle_xy = x + int(columns[middle]), y + int(rows[middle])
        regions.append(Region(kind, int(sizes[label]), (x, y, width, height), middle_xy))
    return regions
