"""A cloud's points and the eye that circles them: x right, y down, z forward."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from inspector_app.core.arrays import Array

_FOCAL = 2.0  # in units of the view's shorter side
_TURN_PER_PIXEL = 0.008
_FIRST_TURN = (-0.45, 0.3, 0.0)  # far enough from the photo's own view to show relief
_HIGH_TURN = (0.3, 0.15, 0.0)  # for a floor, which the first turn would show edge-on
_FLOOR_SLOPE = 0.6
_LOW_TURN = (-0.9, 0.15, 0.1)


@dataclass(frozen=True, eq=False)
class Orbit:
    centre_mm: Array
    distance_mm: float
    view_from_world: Array

    @classmethod
    def around(cls, points_mm: Array, view_from_world: Array | None = None) -> Orbit:
        """Return an orbit that shows all but the stray points."""
        sample = points_mm[:: len(points_mm) // 4000 + 1]
        if view_from_world is None:
            lowest_rows = sample[2 * len(sample) // 3 :]
            _, down, away = (lowest_rows - lowest_rows.mean(axis=0)).T
            is_floor = down @ away < -_FLOOR_SLOPE * (down @ down)
            view_from_world = cv2.Rodrigues(np.array(_HIGH_TURN if is_floor else _FIRST_TURN))[0]
        sample = sample @ view_from_world.T
        stray = 1 if len(points_mm) > 1000 else 0
        low, high = np.percentile(sample, (stray, 100 - stray), axis=0)
        span = np.maximum(high - low, 1.0)
        distance = 1.08 * _FOCAL * span[:2].max() + span[2] / 2
        return cls((low + high) / 2 @ view_from_world, float(distance), view_from_world)

    @classmethod
    def across(cls, outline_mm: Array) -> Orbit:
        away = np.linalg.eigh(np.cov(outline_mm.T))[1][:, 0]
        away *= np.sign(away @ outline_mm[0]) or 1
        face_on = cv2.Rodrigues(np.cross(away, [0, 0, 1]))[0]
        return cls.around(outline_mm, cv2.Rodrigues(np.array(_LOW_TURN))[0] @ face_on)

    def focal_px(self, size: tuple[int, int]) -> float:
        return _FOCAL * min(size)

    @property
    def translation_mm(self) -> Array:
        return np.array([0, 0, self.distance_mm]) - self.view_from_world @ self.centre_mm

    def project(self, points_mm: Array, size: tuple[int, int]) -> Array:
        """Return rows of screen x, screen y and depth, (3, N); NaN behind the eye."""
        seen = self.view_from_world.astype(np.float32) @ points_mm.T.astype(np.float32, copy=False)
        seen += self.translation_mm.astype(np.float32)[:, None]
        seen[2, seen[2] < self.distance_mm / 100] = np.nan
        seen[:2] *= np.float32(self.focal_px(size)) / seen[2]
        seen[:2] += np.array(size, np.float32)[:, None] / 2
        return seen

    def turned(self, drag_xy: Array) -> Orbit:
        turn = cv2.Rodrigues(np.array([drag_xy[1], -drag_xy[0], 0]) * _TURN_PER_PIXEL)[0]
        return replace(self, view_from_world=turn @ self.view_from_world)

    def panned(self, drag_xy: Array, size: tuple[int, int]) -> Orbit:
        shift = drag_xy @ self.view_from_world[:2] * self.distance_mm / self.focal_px(size)
        return replace(self, centre_mm=self.centre_mm - shift)

    def zoomed(self, factor: float) -> Orbit:
        return replace(self, distance_mm=float(np.clip(self.distance_mm / factor, 1, 1e6)))


@dataclass(frozen=True, eq=False)
class Points:
    positions_mm: Array  # (N, 3) float32
    colours: Array  # (N, 3) uint8
    spacing_mm: float  # between neighbours, at the distance of most of them

    @cached_property
    def packed_colours(self) -> Array:
        return cv2.cvtColor(self.colours[None], cv2.COLOR_RGB2BGRA).view(np.uint32).ravel()

    def dot_px(self, orbit: Orbit, size: tuple[int, int]) -> float:
        """Return the size at which neighbouring dots just close up into a surface."""
        return float(np.clip(self.spacing_mm * orbit.focal_px(size) / orbit.distance_mm, 1, 12))
