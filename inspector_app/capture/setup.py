"""Which camera to use and how. This module imports nothing slow."""

from dataclasses import dataclass, field, replace

# A frame at least this many times as wide as high holds two eyes; 16:9 is one.
SIDE_BY_SIDE_ASPECT = 1.9


@dataclass(frozen=True)
class Mode:
    """The frames that one device sends: both eyes, where it is a side-by-side camera."""

    width: int
    height: int
    fps: float = 30.0

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def side_by_side(self) -> bool:
        return self.width >= SIDE_BY_SIDE_ASPECT * self.height and self.width % 2 == 0

    def __str__(self) -> str:
        return f"{self.width}×{self.height}, {self.fps:.3g} fps"


@dataclass(frozen=True)
class Control:
    """A setting that the driver offers, in the driver's own units."""

    low: int
    high: int
    value: int


@dataclass(frozen=True)
class Setup:
    kind: str  # usb, video or simulated
    devices: tuple[str, ...] = ()  # the keys of one or two cameras, or a video's path
    mode: Mode | None = None  # None leaves the choice to the program
    controls: dict[str, int] = field(default_factory=dict)  # "auto exposure", exposure, gain, focus
    swapped: bool = False  # the second eye is the left one

    def with_control(self, name: str, value: int) -> Setup:
        return replace(self, controls=self.controls | {name: value})

    def same_camera(self, other: Setup | None) -> bool:
        return other is not None and (self.kind, self.devices) == (other.kind, other.devices)


SIMULATED = Setup("simulated")
