"""A review's maps as coloured pixels. Nothing here touches a widget, so it runs in a job."""

from collections.abc import Collection
from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.gui.views.drawing import Scale
from inspector_app.inspection.colours import CLASS_COLOURS, value_range
from inspector_app.stereo.cloud import Cloud
from inspector_app.stereo.disparity_map import Deviation
from inspector_app.stereo.refine.review import Review

BACKDROPS = PHOTO, DISPARITY = "Over the photo", "Over the disparity"
COMPARISONS = _, CHANGE, ERROR, CLOUD = "Before and after", "What changed", "Error", "3D cloud"
_LARGEST_DIFFERENCE_PX = 3
_HINT = "Click to move the profile. The wheel zooms both pictures."
_GAINED, _LOST = (0, 158, 115), (20, 20, 20)


@dataclass(frozen=True, eq=False)
class Shown:
    pixels: Array
    scale: Scale | None = None
    before: Array | None = None  # the other side of a wipe
    note: str = ""


class _PaleScale(Scale):
    """Washed out, so that no disparity has a class's colour."""

    def colours(self, values: Array) -> Array:
        return super().colours(values) // 3 + 150


def diagnosis_picture(review: Review, backdrop: str, kinds: Collection[Deviation]) -> Shown:
    """Paint the classes in `kinds` over the photo or the map as matched."""
    if backdrop == PHOTO:
        return Shown(tinted(review.reconstruction.left_rgb, review.classes, kinds), note=_HINT)
    scale = _PaleScale("disparity", *_disparity_range(review), "Disparity as matched, px")
    pixels = scale.colours(review.stages[0].disparity)
    return Shown(_painted(pixels, review.classes, kinds), scale, note="Grey has no value.")


def comparison_picture(review: Review, comparison: str, stage: int, truth: Array | None) -> Shown:
    """Set one stage against the map as matched."""
    before, after = review.stages[0].disparity, review.stages[stage].disparity
    limits = -_LARGEST_DIFFERENCE_PX, _LARGEST_DIFFERENCE_PX
    if comparison == CHANGE:
        scale = Scale("depth", *limits, "Change, px (+ is farther)")
        pixels = scale.colours(before - after)
        pixels[np.isnan(before) & ~np.isnan(after)] = _GAINED
        pixels[~np.isnan(before) & np.isnan(after)] = _LOST
        return Shown(pixels, scale, note="Green gained a value, black lost it, grey has none.")
    scale = Scale("disparity", *_disparity_range(review), "Disparity, px")
    if comparison == ERROR and truth is not None:
        scale = Scale("depth", *limits, "Error, px (+ is too far)")
        before, after = truth - before, truth - after
    note = "Drag the line. Grey has no value."
    return Shown(scale.colours(after), scale, scale.colours(before), note)


def cloud_colours(review: Review, cloud: Cloud, kinds: Collection[Deviation]) -> Array:
    columns, rows = cloud.rectified_xy.T
    return (
        tinted(cloud.colours, review.classes[rows, columns], kinds) if len(rows) else cloud.colours
    )


def tinted(colours: Array, classes: Array, kinds: Collection[Deviation]) -> Array:
    """Return RGB colours, of a picture or of points, in grey but for the classes in `kinds`."""
    grey = cv2.cvtColor(colours.reshape(-1, 1, 3), cv2.COLOR_RGB2GRAY)
    return _painted(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB).reshape(colours.shape), classes, kinds)


def _painted(result: Array, classes: Array, kinds: Collection[Deviation]) -> Array:
    for kind in kinds:
        result[classes == kind.value] = CLASS_COLOURS[kind]
    return result


def _disparity_range(review: Review) -> tuple[float, float]:
    return value_range(review.stages[-1].disparity)
