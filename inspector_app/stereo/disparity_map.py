"""What a matcher says about each pixel of the rectified left view."""

from dataclasses import dataclass
from enum import IntEnum

from inspector_app.core.arrays import Array


class Origin(IntEnum):
    """Where a pixel's disparity came from or, from OCCLUDED on, why it has none."""

    MATCHED = 0
    REMATCHED = 1
    COARSE = 2  # matched, but only on a coarser level
    FILLED = 3  # fitted to its neighbours: shown, never evidence
    OCCLUDED = 4
    OUTSIDE = 5
    GLARE = 6
    NO_TEXTURE = 7
    AMBIGUOUS = 8


class Deviation(IntEnum):
    """The diagnosis of a pixel, whether or not it could be mended."""

    NONE = 0
    EDGE = 1
    EXPANSION = 2
    SMALL_OBJECT = 3
    UNIFORM_REGION = 4


@dataclass(frozen=True, eq=False)
class DisparityMap:
    """Every array is (H, W)."""

    disparity: Array  # float32 pixels, x_left - x_right, NaN where there is none
    sigma: Array  # float32 standard uncertainty of the disparity, pixels
    origin: Array  # uint8 Origin
    classes: Array  # uint8 Deviation
