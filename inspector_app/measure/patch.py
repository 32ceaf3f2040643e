"""A part of the pair, resampled from the original photos for exact work."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import together
from inspector_app.core.pair import Photo
from inspector_app.core.refusal import Refusal
from inspector_app.measure import spline
from inspector_app.measure.fields import blur, grow, nearest_of
from inspector_app.stereo.disparity_map import Origin
from inspector_app.stereo.reconstruction import Reconstruction
from inspector_app.stereo.rectify import Rectification, RectifiedView

# Larger windows are sampled more coarsely, which bounds a measurement's time and memory.
_MOST_PIXELS = 400_000
_SEARCH_ROOM = 12
_SATURATED = 250
# Keeps the logarithm from amplifying the noise of dark pixels.
_BLACK = 16


@dataclass(frozen=True, eq=False)
class Patch:
    """`frame` has the patch's own pixels: positions and disparities below are in those."""

    frame: Rectification
    step: int  # rectified pixels per patch pixel
    left: Array  # (H, W) logarithm of the brightness, so that a gain is an offset
    right_spline: Array  # of the same, over the strip in which the matches lie
    left_seen: Array  # inside the photo
    right_seen: Array
    left_glare: Array
    right_glare: Array
    colour: Array  # (H, W, 3) float32 RGB, 0 to 255
    start: Array  # the matcher's disparity, with its gaps filled from the nearest value
    matched: Array  # where `start` was matched and not filled
    classes: Array

    @property
    def shape(self) -> tuple[int, int]:
        return self.left.shape[0], self.left.shape[1]


def cut_patch(reconstruction: Reconstruction, low_xy: Array, high_xy: Array) -> Patch:
    """Cut out the rectified window between two corners."""
    whole, disparity_map = reconstruction.rectification, reconstruction.map
    x, y = np.maximum(np.floor(low_xy), 0).astype(int)
    end_x, end_y = np.minimum(np.ceil(high_xy) + 1, whole.left.size).astype(int)
    step = int(np.ceil(np.sqrt(max((end_x - x) * (end_y - y), 1) / _MOST_PIXELS)))
    window = np.s_[y : max(end_y, 0) : step, x : max(end_x, 0) : step]
    start = disparity_map.disparity[window]
    known = start > whole.disparity_at_infinity
    if min(start.shape) < 12 or not known.any():
        raise Refusal(
            "Nothing here was matched between the two photos.",
            "Move the camera so that both eyes see this place, well lit and free of glare.",
        )
    start = start[known][nearest_of(known)]
    strip_x = max(int(x - start.max()) - _SEARCH_ROOM * step, -_SEARCH_ROOM)
    strip_end = min(end_x - int(start.min()), whole.right.size[0]) + _SEARCH_ROOM * step
    height, width = start.shape
    left_view = _window(whole.left, x, y, (width, height), step)
    strip_size = (max((strip_end - strip_x) // step, _SEARCH_ROOM), height)
    right_view = _window(whole.right, strip_x, y, strip_size, step)
    (left, left_seen, left_glare, colour), (right, right_seen, right_glare, _) = together(
        lambda: _resample(reconstruction.pair.left, left_view, step),
        lambda: _resample(reconstruction.pair.right, right_view, step),
    )
    return Patch(
        Rectification(whole.rig, left_view, right_view),
        step,
        left,
        spline.coefficients(right),
        left_seen,
        right_seen,
        left_glare,
        right_glare,
        colour,
        ((start - (x - strip_x)) / step).astype(np.float32),
        known & (disparity_map.origin[window] < Origin.FILLED),
        disparity_map.classes[window],
    )


def _window(view: RectifiedView, x: int, y: int, size: tuple[int, int], step: int) -> RectifiedView:
    window_from_view = np.array([[1, 0, -x], [0, 1, -y], [0, 0, step]]) / step
    outline_xy = (view.outline_xy - [x, y]) / step
    return replace(view, matrix=window_from_view @ view.matrix, size=size, outline_xy=outline_xy)


def _resample(photo: Photo, view: RectifiedView, step: int) -> tuple[Array, Array, Array, Array]:
    """Return the log brightness, where it is inside the photo, its glare, and the colours."""
    xs, ys = view.tables()
    width, height = photo.size
    seen = view.seen() & (xs >= 1) & (ys >= 1) & (xs <= width - 2) & (ys <= height - 2)
    room = 8 + 2 * step
    x, y = (int(np.clip(t.min() - room, 0, side - room)) for t, side in ((xs, width), (ys, height)))
    crop = photo.pixels[y : max(int(ys.max()), y) + room, x : max(int(xs.max()), x) + room]
    colour = crop.astype(np.float32) * np.float32(255 / photo.white)
    if colour.ndim == 2:
        colour = cv2.cvtColor(colour, cv2.COLOR_GRAY2RGB)
    if step > 1:
        colour = blur(colour, 0.45 * step)
    xs, ys = xs - x, ys - y
    grey = spline.sample(spline.coefficients(cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)), xs, ys)
    colour = cv2.remap(colour, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    # A lone clipped speck is texture; a clipped area is glare.
    glare = grow(blur(grey > _SATURATED, 1.0) > 0.5, 3)
    return np.log(np.maximum(grey, 0) + _BLACK), seen, glare, colour
