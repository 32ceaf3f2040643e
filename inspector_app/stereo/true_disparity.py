"""The disparity that a perfect matcher would find in a rendered pair."""

from dataclasses import dataclass

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.simulate.render import Rendering
from inspector_app.stereo.rectify import Rectification, rectify


@dataclass(frozen=True, eq=False)
class RectifiedTruth:
    """Every array has the rectified frame's size."""

    rectification: Rectification
    left: Array  # uint8 RGB
    right: Array
    disparity: Array  # float32; NaN outside the left photo
    visible: Array  # bool: the right photo shows this point too
    meshes: Array  # which of the stage's meshes each pixel's centre lies on


def rectified_truth(rendering: Rendering) -> RectifiedTruth:
    rectification = rectify(rendering.rig, rendering.left.shape[1::-1])
    left, right = rectification.left, rectification.right
    x, y = np.meshgrid(*map(np.arange, left.size))
    points, _, meshes = rendering.tracer.hits(left.rays(np.stack([x, y], axis=-1)))
    disparity = np.where(left.seen(), rectification.disparity_of(points), np.nan)
    right_x = np.round(np.nan_to_num(x - disparity, nan=-1)).astype(int)
    in_frame = (right_x >= 0) & (right_x < left.size[0])
    visible = in_frame & right.seen()[y, right_x * in_frame] & rendering.seen_by_right(points)
    photos = left.warp(rendering.left), right.warp(rendering.right)
    return RectifiedTruth(rectification, *photos, disparity.astype(np.float32), visible, meshes)
