"""Depth for each frame of a live view."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.rig import Rig
from inspector_app.stereo.rectify import rectify

_MOST_PIXELS = 5e5  # larger frames are matched at a half or less of their size
_SHOWN_WIDTH = 640


@dataclass(frozen=True, eq=False)
class LiveView:
    """The maps lie on the left photo, at 1 / `shrink` of its size, with NaN for no value."""

    depth_mm: Array  # along the rig's axis
    range_mm: Array  # from the left camera
    shrink: int
    distance_mm: float | None  # the usual depth in the middle of the view

    def range_at(self, photo_xy: tuple[float, float]) -> float | None:
        x, y = (int((along + 0.5) / self.shrink) for along in photo_xy)
        if not (0 <= y < self.range_mm.shape[0] and 0 <= x < self.range_mm.shape[1]):
            return None
        return float(self.range_mm[y, x]) if np.isfinite(self.range_mm[y, x]) else None


class LiveDepth:
    """Holds all that does not change from frame to frame."""

    def __init__(self, rig: Rig, size: tuple[int, int]) -> None:
        self.rig, self.size = rig, size
        self._frame = rectify(rig, size)
        self._step = int(np.ceil(np.sqrt(size[0] * size[1] / _MOST_PIXELS)))
        self._tables = [
            cv2.convertMaps(
                *(
                    (t[:: self._step, :: self._step] + 0.5) / self._step - 0.5
                    for t in view.tables()
                ),
                cv2.CV_16SC2,
            )
            for view in (self._frame.left, self._frame.right)
        ]
        # The result is shown as the left photo is, however the rectified frame is turned.
        self._shrink = max(round(size[0] / _SHOWN_WIDTH), 1)
        x, y = ((np.arange(length // self._shrink) + 0.5) * self._shrink - 0.5 for length in size)
        rectified_xy = self._frame.left.from_photo(np.stack(np.meshgrid(x, y), axis=-1))
        self._to_photo = (rectified_xy / self._step).astype(np.float32)
        self._ray_length = np.linalg.norm(self._frame.left.rays(rectified_xy), axis=-1).astype(
            np.float32
        )

    def view(self, left_rgb: Array, right_rgb: Array) -> LiveView:
        from inspector_app.stereo.matching import match

        left, right = map(self._rectified, (left_rgb, right_rgb), self._tables, strict=True)
        disparity = match(left, right, preview=True).disparity
        shown = cv2.remap(disparity, self._to_photo, None, cv2.INTER_NEAREST, borderValue=np.nan)
        depth_mm = self._frame.depth_mm(shown * self._step)
        height, width = depth_mm.shape
        middle = depth_mm[height // 3 : 2 * height // 3 : 2, width // 3 : 2 * width // 3 : 2]
        known = middle[np.isfinite(middle)]
        distance_mm = float(np.median(known)) if known.size > 0.1 * middle.size else None
        return LiveView(depth_mm, depth_mm * self._ray_length, self._shrink, distance_mm)

    def _rectified(self, rgb: Array, tables: tuple[Array, Array]) -> Array:
        grey, scale = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), 1 / self._step
        if self._step > 1:
            grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        return cv2.remap(grey, *tables, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
