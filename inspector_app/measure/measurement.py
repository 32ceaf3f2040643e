"""What a tool answers. Points in millimetres are in the left camera's own frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.quantity import Quantity
from inspector_app.stereo.disparity_map import Deviation

# A few stray diagnosed pixels are not worth an operator's attention.
_NOTABLE_SHARE = 0.02


@dataclass(frozen=True)
class Normal:
    """A unit vector that faces the camera, with the half-angle of its 95 % cone."""

    direction: tuple[float, float, float]
    u95_deg: float


@dataclass(frozen=True)
class Reference:
    """The undamaged surface round a defect."""

    shape: str  # plane, cylinder or quadric
    radius_mm: float | None = None


@dataclass(frozen=True, eq=False)
class Profile:
    """Depth along a line, positive for loss and NaN where it is not known. Arrays are (N,)."""

    title: str
    along_mm: Array
    depth_mm: Array
    u95_mm: Array


@dataclass(frozen=True, eq=False)
class DepthGrid:
    """Depth on a square grid laid on the reference; on a pipe, rows run along the axis.

    Cell [row, column] lies at (column, row) * pitch_mm, and is NaN where it is not known.
    """

    depth_mm: Array  # (H, W) float32
    pitch_mm: float
    outline_mm: Array  # (N, 2) on the grid; empty where there is no defect


@dataclass(frozen=True, eq=False)
class Measurement:
    """A refused measurement has its cause and remedy in `refused`, and no quantities."""

    tool: str
    refused: str | None = None
    quantities: Mapping[str, Quantity] = field(default_factory=dict)
    withheld: Mapping[str, str] = field(default_factory=dict)  # quantity -> cause and remedy
    notes: tuple[str, ...] = ()
    diagnosed: Mapping[str, float] = field(default_factory=dict)  # Deviation name -> pixel share
    points_mm: Array | None = None  # (N, 3) the marked points, or a box's outline
    normal: Normal | None = None
    profile: Profile | None = None
    # The rest is the box tool's.
    kind: str | None = None  # pit, bump, hole, stain or none
    reference: Reference | None = None
    detection_limit_mm: float | None = None  # the smallest depth that would have been seen
    outline_xy: Array | None = None  # (N, 2) on the left photo
    outline_corrected: bool = False
    reference_region_xy: tuple[Array, ...] = ()  # closed paths on the left photo, even-odd fill
    deepest_xy: tuple[float, float] | None = None
    deepest_mm: tuple[float, float, float] | None = None
    depth_grid: DepthGrid | None = None


def diagnosed_shares(classes: Array) -> dict[str, float]:
    """Return the share of each diagnosed class among the pixels that a measurement rests on."""
    shares = np.bincount(classes, minlength=len(Deviation)) / max(classes.size, 1)
    return {c.name: float(shares[c]) for c in Deviation if c and shares[c] >= _NOTABLE_SHARE}
