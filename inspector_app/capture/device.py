"""What every source of frames offers."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from inspector_app.capture.setup import SIDE_BY_SIDE_ASPECT, Control, Mode
from inspector_app.core.arrays import Array
from inspector_app.core.refusal import Refusal


@dataclass(frozen=True, eq=False)
class Frame:
    eyes: tuple[Array, ...]  # one or two (H, W, 3) uint8 RGB
    time_s: float  # when it was exposed, on the clock of `time.monotonic`


class Device(Protocol):
    """An open source. It is opened, used and closed on one thread, and refuses when it is lost."""

    mode: Mode  # as delivered
    modes: tuple[Mode, ...]
    controls: dict[str, Control]

    def read(self) -> Frame | None:
        """Wait for the next frame, for a second at most."""

    def set_control(self, name: str, value: int) -> None: ...

    def close(self) -> None: ...


def split_eyes(pixels: Array, source: str, remedy: str) -> tuple[Array, ...]:
    """Return the halves of a side-by-side frame."""
    height, width = pixels.shape[:2]
    if not Mode(width, height).side_by_side:
        raise Refusal(
            f"{source} sends {width}×{height} pixels, which is one picture and no pair: two eyes "
            f"side by side are at least {SIDE_BY_SIDE_ASPECT:g} times as wide as high.",
            remedy,
        )
    return tuple(np.ascontiguousarray(half) for half in np.hsplit(pixels, 2))
