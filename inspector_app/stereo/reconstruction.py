"""A matched pair: all that the views and the measuring tools read."""

from dataclasses import dataclass

from inspector_app.core.arrays import Array
from inspector_app.core.pair import Pair
from inspector_app.stereo.disparity_map import DisparityMap
from inspector_app.stereo.rectify import Rectification


@dataclass(frozen=True, eq=False)
class Reconstruction:
    pair: Pair
    rectification: Rectification
    left_rgb: Array  # (H, W, 3) uint8, rectified
    right_rgb: Array
    map: DisparityMap
    misalignment_px: float = 0.0  # how far this pair's rows are from where the rig puts them
    raw: DisparityMap | None = None  # as matched or imported, before refinement and sub-pixel
