"""What the matcher compares: each view as planes of bytes that ignore gain and shading."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel
from inspector_app.stereo.banded.semi_global import PADDING, WALL
from inspector_app.stereo.view import GREY_SCALE, View

_u = np.uintp


@dataclass(frozen=True, eq=False)
class Features:
    planes: Array  # (H, P, W + 2 PADDING) uint8: census planes, x gradient, 255 where blind
    blind: Array  # (H, W) uint8
    across: Array  # (H, W) uint8 colour step from the pixel on the left
    down: Array  # (H, W) uint8 colour step from the pixel above


def describe(view: View, *, finest: bool) -> Features:
    """The finest level is described as it is; a coarser one by its texture alone.

    Shading and highlights rule a shrunken photo of metal, and sit elsewhere in each eye. A
    high-pass removes most of them. Grain along the rows is the worst case, with little to match
    and a highlight that runs up the picture: the vertical gradient keeps the one and not the other.
    """
    grey = view.grey
    sources = [grey]
    if not finest:
        texture = cv2.subtract(grey, cv2.GaussianBlur(grey, (5, 5), 1))
        sources = [texture, cv2.Sobel(texture, -1, 0, 1)]
    height, width = grey.shape
    planes = np.zeros((height, 2 * len(sources) + 2, width + 2 * PADDING), np.uint8)
    for index, source in enumerate(sources):
        _census(cv2.copyMakeBorder(source, 2, 2, 2, 2, cv2.BORDER_REPLICATE), 2 * index, planes)
    if finest:
        padded, gain = cv2.copyMakeBorder(grey, 0, 0, 1, 1, cv2.BORDER_REPLICATE), 1 / GREY_SCALE
        slope = cv2.addWeighted(padded[:, 2:], gain, padded[:, :-2], -gain, 128, dtype=cv2.CV_8U)
        planes[:, -2, PADDING:-PADDING] = slope
    planes[:, -1] = 255
    planes[:, -1, PADDING:-PADDING] = view.blind
    across, down = np.empty((2, height, width), np.uint8)
    _colour_steps(view.pixels.reshape(height, -1), across, down)
    return Features(planes, view.blind, across, down)


@kernel
def _colour_steps(pixels: Array, across: Array, down: Array) -> None:
    """Find the largest step in any channel. `pixels` is (H, W × channels)."""
    height, width = across.shape
    channels = pixels.shape[1] // width
    steps = np.zeros(pixels.shape[1], np.uint8)
    for y in range(height):
        for direction in range(2):
            row, before = pixels[y], pixels[max(y - direction, 0)]
            skip, out = (0, down[y]) if direction else (channels, across[y])
            for i in range(len(row) - skip):
                first, second = row[_u(i + skip)], before[_u(i)]
                step = np.uint8(max(first, second) - min(first, second))
                steps[_u(i + skip)] = min(step, np.uint8(WALL - 1))
            if channels == 1:
                for x in range(width):
                    out[x] = steps[x]
            else:
                for x in range(width):
                    out[x] = max(steps[_u(3 * x)], steps[_u(3 * x + 1)], steps[_u(3 * x + 2)])


@kernel
def _census(padded: Array, first_plane: int, planes: Array) -> None:
    """Set one bit for each brighter neighbour: the eight at 1 px, then the eight at 2 px."""
    width = padded.shape[1] - 4
    for y in range(planes.shape[0]):
        for reach in range(1, 3):
            bits = planes[y, first_plane + reach - 1, PADDING:]
            above, row, below = padded[y + 2 - reach], padded[y + 2], padded[y + 2 + reach]
            for x in range(width):
                before, at, after = _u(x + 2 - reach), _u(x + 2), _u(x + 2 + reach)
                centre = row[at]
                bits[_u(x)] = (
                    (above[before] > centre)
                    | (above[at] > centre) << 1
                    | (above[after] > centre) << 2
                    | (row[before] > centre) << 3
                    | (row[after] > centre) << 4
                    | (below[before] > centre) << 5
                    | (below[at] > centre) << 6
                    | (below[after] > centre) << 7
                )
