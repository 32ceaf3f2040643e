"""The shape of a defect, on a part's surface laid flat."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.refusal import Refusal
from inspector_app.simulate.finishes import DEFECT_FINISHES
from inspector_app.simulate.mesh import grid_triangles

# Each shape, and the kind that a measurement should call it. "none" marks sound metal.
KINDS = {
    "pit": "pit",
    "pocket": "pit",
    "gouge": "pit",
    "dent": "pit",
    "bump": "bump",
    "hole": "hole",
    "stain": "stain",
    "none": "none",
}
_COLOURS = "same", *DEFECT_FINISHES
_OUTLINE_POINTS = 160
_RINGS = 24
_POCKET_DRAFT = 0.25  # run of a pocket's wall for each unit of depth


@dataclass(frozen=True)
class Defect:
    """Sizes are nominal: an irregular outline's own calipers are in the rendering's truth."""

    shape: str = "pit"
    at_mm: tuple[float, float] = (0.0, 0.0)  # on a pipe: along the axis, and round it
    length_mm: float = 24.0
    width_mm: float = 16.0
    depth_mm: float = 2.0  # a bump's height, or the wall that a hole goes through
    angle_deg: float = 0.0
    colour: str = "same"  # same, corroded or bare; a stain is never the same
    irregularity: float = 0.0  # 0 is an ellipse and 0.15 is ragged
    profile: float = 2.0  # depth falls as 1 - r ** profile: 1 a cone, 2 a bowl, 5 a tub
    seed: int = 0

    def __post_init__(self) -> None:
        sizes = self.length_mm, self.width_mm, self.depth_mm, self.profile
        if self.shape not in KINDS or self.colour not in _COLOURS or not min(sizes) > 0:
            raise Refusal(
                "This defect cannot be simulated.",
                f"Give sizes above zero, a shape from {', '.join(KINDS)}, and a colour from "
                f"{', '.join(_COLOURS)}.",
            )

    @property
    def outline_mm(self) -> Array:
        """(N, 2) the rim."""
        return self.rings[0][-1, :-1]

    @cached_property
    def rings(self) -> tuple[Array, Array]:
        """Closed rings (R, N + 1, 2) from the middle out to the rim, and their depths (R,)."""
        rim, spine = self._rim_and_spine()
        reach, depth = self._section()
        rings = spine + reach[:, None, None] * (rim - spine)
        cosine, sine = np.cos(np.radians(self.angle_deg)), np.sin(np.radians(self.angle_deg))
        rings = rings @ np.array([[cosine, sine], [-sine, cosine]]) + self.at_mm
        return np.concatenate([rings, rings[:, :1]], axis=1), depth * self.depth_mm

    def volume_mm3(self, radius_mm: float | None) -> float:
        """Return the metal lost from a plate, or from a pipe of that radius."""
        rings, depths = self.rings
        triangles = grid_triangles(*rings.shape[:2]).reshape(-1, 3)
        depth = np.repeat(depths, rings.shape[1])[triangles].mean(axis=1)
        corners = rings.reshape(-1, 2)[triangles]
        areas = np.abs(np.linalg.det(corners[:, 1:] - corners[:, :1])) / 2
        return float(areas @ (depth - depth**2 / (2 * (radius_mm or np.inf))))

    def _rim_and_spine(self) -> tuple[Array, Array]:
        """Return the rim, and for each of its points the deepest one that it slopes down to."""
        chance = np.random.default_rng(self.seed)
        angles = (np.arange(_OUTLINE_POINTS) + 0.5) * 2 * np.pi / _OUTLINE_POINTS
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        if self.shape == "gouge":
            straight = max(self.length_mm - self.width_mm, 0) / 2
            along = np.clip(circle[:, 0] / 0.7, -1, 1)
            # The middle of the circle is stretched into the sides; its ends become the caps.
            cap = np.clip((np.abs(circle[:, 0]) - 0.7) / 0.3, 0, 1)
            cap = np.sqrt(1 - cap) * np.pi / 2
            spine = np.column_stack([along * straight, 0 * along])
            outward = np.sign(circle) * np.column_stack([np.cos(cap), np.sin(cap)])
            rim = spine + outward * self.width_mm / 2
            for points in rim, spine:
                points[:, 1] += self.irregularity * points[:, 0] ** 2 / self.length_mm * 2
            return rim, spine
        lobes = np.arange(2, 10)[:, None]
        waves = np.cos(lobes * angles + chance.uniform(0, 2 * np.pi, lobes.shape))
        swell = np.sum(waves * chance.uniform(0.3, 1, lobes.shape) * 2 / lobes, axis=0)
        rim = circle * np.exp(self.irregularity * swell)[:, None]
        size = np.array([self.length_mm, self.width_mm])
        deepest = chance.uniform(-1, 1, 2) * size * min(self.irregularity, 0.12)
        return rim * size / np.ptp(rim, axis=0), np.tile(deepest, (len(rim), 1))

    def _section(self) -> tuple[Array, Array]:
        """Return each ring's reach towards the rim, and its share of the depth."""
        reach = np.sin(np.linspace(0, 1.2, _RINGS)) / np.sin(1.2)
        if self.shape == "hole":
            return np.ones(2), np.array([1.0, 0.0])
        if self.shape == "pocket":
            floor = max(1 - 2 * _POCKET_DRAFT * self.depth_mm / self.width_mm, 0.3)
            # The doubled ring keeps the crease sharp.
            return np.append(reach * floor, [floor, 1]), np.append(np.ones(_RINGS + 1), 0)
        if self.shape == "dent":
            return reach, (1 - reach**2) ** 2
        sign = {"bump": -1, "stain": 0, "none": 0}.get(self.shape, 1)
        return reach, sign * (1 - reach**self.profile)
