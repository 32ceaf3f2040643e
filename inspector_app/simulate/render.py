"""A scene's photos, and the truth about them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.pair import Pair, Photo, PhotoFile
from inspector_app.core.photo_files import decode_pair, encode_photo
from inspector_app.core.rig import Rig
from inspector_app.simulate.part import Part
from inspector_app.simulate.scene import Scene
from inspector_app.simulate.sensor import develop, digitise
from inspector_app.simulate.tracer import Tracer
from inspector_app.simulate.truth import TrueDefect, true_defect


@dataclass(frozen=True, eq=False)
class Rendering:
    """Points and normals are in the left camera's frame, NaN where a ray meets nothing."""

    scene: Scene
    tracer: Tracer
    left: Array  # (H, W, 3) uint8 RGB
    right: Array
    jpegs: tuple[PhotoFile, ...] = ()

    @property
    def rig(self) -> Rig:
        return self.scene.rig

    @cached_property
    def pair(self) -> Pair:
        """The photos with their files: JPEG where the sensor says so, else PNG."""
        files = self.jpegs or tuple(
            PhotoFile(f"{eye}.png", encode_photo(pixels))
            for eye, pixels in (("left", self.left), ("right", self.right))
        )
        return Pair(Photo(self.left), Photo(self.right), files)

    @cached_property
    def defects(self) -> tuple[TrueDefect, ...]:
        part = self.scene.subject
        if not isinstance(part, Part):
            return ()
        return tuple(true_defect(self.scene, part, defect) for defect in part.defects)

    def surface_at(self, photo_xy: Array) -> tuple[Array, Array]:
        """Return the points and the normals (..., 3) under left-photo pixels (..., 2)."""
        return self.tracer.hits(self.rig.left.rays(photo_xy))[:2]

    def seen_by_right(self, points_mm: Array) -> Array:
        """Return which points (..., 3) nothing hides from the right camera."""
        hidden = self.tracer.hidden(
            self.rig.right_centre_mm, np.nan_to_num(points_mm).reshape(-1, 3)
        )
        return ~hidden.reshape(points_mm.shape[:-1]) & np.isfinite(points_mm[..., 0])


def render(scene: Scene) -> Rendering:
    """Photograph a scene with both eyes."""
    tracer, sensor = Tracer(scene), scene.sensor
    chance = np.random.default_rng([scene.seed, 1])
    left, right = (digitise(levels, sensor.noise, chance) for levels in expose(tracer))
    if sensor.jpeg_quality is None:
        return Rendering(scene, tracer, left, right)
    options = cv2.IMWRITE_JPEG_QUALITY, sensor.jpeg_quality
    jpegs = tuple(
        PhotoFile(f"{eye}.jpg", encode_photo(pixels, ".jpg", *options))
        for eye, pixels in (("left", left), ("right", right))
    )
    pair = decode_pair(jpegs)
    return Rendering(scene, tracer, pair.left.pixels, pair.right.pixels, jpegs)


def expose(tracer: Tracer) -> list[Array]:
    """Return both eyes' grey levels, before noise and rounding."""
    rig, sensor = tracer.scene.rig, tracer.scene.sensor
    focus_mm = sensor.focus_mm or tracer.scene.subject.pose.distance_mm
    left = tracer.radiance(rig.left, np.eye(3), np.zeros(3))
    right = tracer.radiance(rig.right, rig.rotation.T, rig.right_centre_mm)
    return [
        develop(radiance, focus_mm / distance_mm, sensor, gain)
        for (radiance, distance_mm), gain in ((left, 1.0), (right, sensor.right_gain))
    ]
