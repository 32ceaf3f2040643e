"""From a rectified pair to its finished disparity map."""

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.progress import Progress, silent
from inspector_app.stereo.disparity_map import DisparityMap, Origin
from inspector_app.stereo.search_range import feature_range
from inspector_app.stereo.settings import METHODS


def match(
    left: Array,
    right: Array,
    *,
    method: str = METHODS[0],
    refine: bool | None = None,
    preview: bool = False,
    progress: Progress = silent,
) -> DisparityMap:
    """Match rectified RGB or grey images."""
    progress(0, "Matching")
    greys = [cv2.cvtColor(i, cv2.COLOR_RGB2GRAY) if i.ndim == 3 else i for i in (left, right)]
    low, high = feature_range(*greys) or (-left.shape[1] / 8, left.shape[1] / 8)
    margin = 0.25 * (high - low) + 8
    least, count = int(low - margin), int((high - low + 2 * margin) // 16 + 1) * 16
    before, after = max(least + count, 0), max(-least, 0)
    padded = [cv2.copyMakeBorder(i, 0, 0, before, after, cv2.BORDER_REPLICATE) for i in greys]
    sgbm = cv2.StereoSGBM.create(least, count, 5, 200, 800, 1, 63, 10, 100, 2, 2)
    steps = sgbm.compute(*padded)[:, before : before + left.shape[1]]
    found = steps >= 16 * least
    return DisparityMap(
        np.where(found, steps / 16, np.nan).astype(np.float32),
        np.where(found, 0.25, np.nan).astype(np.float32),
        np.where(found, Origin.MATCHED, Origin.AMBIGUOUS).astype(np.uint8),
        np.zeros(found.shape, np.uint8),
    )
