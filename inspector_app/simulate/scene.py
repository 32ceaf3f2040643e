"""What is photographed and how, as plain values. Lengths are millimetres."""

from dataclasses import dataclass, field
from typing import Protocol

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.rig import Rig
from inspector_app.simulate.mesh import Stage
from inspector_app.simulate.rigs import make_rig


@dataclass(frozen=True)
class Pose:
    """Where a subject's centre stands, seen from midway between the cameras.

    The subject's x and y lie in its face and z points away. It is spun about z, then tilted.
    """

    distance_mm: float = 250.0
    tilt_deg: tuple[float, float] = (0.0, 0.0)  # about x and about y
    spin_deg: float = 0.0
    offset_mm: tuple[float, float] = (0.0, 0.0)

    def left_from_subject(self, rig: Rig) -> tuple[Array, Array]:
        """Return the rotation and translation into the left camera's frame."""
        midway = cv2.Rodrigues(-cv2.Rodrigues(rig.rotation)[0] / 2)[0]
        tilt = cv2.Rodrigues(np.radians([*self.tilt_deg, 0]))[0]
        spin = cv2.Rodrigues(np.radians([0, 0, self.spin_deg]))[0]
        centre = rig.right_centre_mm / 2 + midway @ [*self.offset_mm, self.distance_mm]
        return midway @ tilt @ spin, centre


@dataclass(frozen=True)
class Light:
    """One lamp and diffuse light from all round."""

    lamp_mm: tuple[float, float, float] = (70.0, -90.0, 0.0)  # in the left camera's frame
    ambient: float = 0.4  # the diffuse light's share
    gloss: float = 1.0  # multiplies every highlight
    shadows: bool = False


@dataclass(frozen=True)
class Sensor:
    """What the lenses and the electronics do to the picture."""

    noise: float = 1.5  # standard deviation in grey levels
    blur_px: float = 0.5  # Gaussian sigma where in focus
    defocus_px: float = 0.0  # further sigma for each 10 % of distance away from the focus
    focus_mm: float | None = None  # the subject's distance unless given
    exposure: float = 1.0
    right_gain: float = 1.04
    vignetting: float = 0.2  # light lost in the corners
    jpeg_quality: int | None = None


class Subject(Protocol):
    """A part, a board or a robot cell."""

    @property
    def pose(self) -> Pose: ...

    def stage(self, rig: Rig, seed: int) -> Stage:
        """Return the meshes, in the left camera's frame."""


@dataclass(frozen=True)
class Scene:
    """Equal scenes give equal photos. `seed` decides textures, waviness and noise."""

    subject: Subject
    rig: Rig = field(default_factory=make_rig)
    light: Light = Light()
    sensor: Sensor = Sensor()
    seed: int = 0
