"""Two photos of one scene, as they were taken."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inspector_app.core.arrays import Array


@dataclass(frozen=True, eq=False)
class Photo:
    """Pixels, (H, W) grey or (H, W, 3) RGB, uint8 or uint16. `white` is the saturated value."""

    pixels: Array
    white: int = 255

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    @cached_property
    def rgb(self) -> Array:
        """(H, W, 3) uint8, for display and for the dense matchers."""
        pixels = self.pixels
        if pixels.dtype != np.uint8:
            pixels = cv2.convertScaleAbs(pixels, alpha=255 / self.white)
        return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if pixels.ndim == 2 else pixels


@dataclass(frozen=True)
class PhotoFile:
    """A photo file byte for byte, kept so that an inspection can store the original."""

    name: str
    content: bytes


@dataclass(frozen=True, eq=False)
class Pair:
    """`files` is what the photos were decoded from: two files, or one that holds both eyes."""

    left: Photo
    right: Photo
    files: tuple[PhotoFile, ...] = ()
