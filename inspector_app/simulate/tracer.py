"""Casting a scene's rays, with Open3D."""

from functools import lru_cache

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import over_rows
from inspector_app.core.lens import Lens
from inspector_app.simulate.mesh import Mesh
from inspector_app.simulate.scene import Scene
from inspector_app.simulate.shading import finish_table, noise_tile, shade

_RAYS_AT_ONCE = 1 << 16
# Thirteen places in a pixel, no two in one row or column, whose mean is its centre.
_IN_PIXEL = ((np.arange(13)[:, None] * [1, 5] + 6) % 13 - 6).astype(np.float32) / 13
_CREASE = 0.12  # a step in the lamp's share between neighbours that counts as an edge


class Tracer:
    """A scene's geometry, ready for rays given in the left camera's frame."""

    def __init__(self, scene: Scene) -> None:
        import open3d

        self._tensor = open3d.core.Tensor.from_numpy
        self.scene, self.stage = scene, scene.subject.stage(scene.rig, scene.seed)
        meshes = self.stage.meshes
        starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
        self._triangles = np.concatenate(
            [
                np.column_stack([mesh.triangles + starts[n], np.full(len(mesh.triangles), n)])
                for n, mesh in enumerate(meshes)
            ]
        ).astype(np.uint32)
        self._vertices = np.vstack([np.hstack([_normals(m), m.texture_mm]) for m in meshes])
        self._finishes = finish_table(meshes, scene.light.gloss)
        self._world = open3d.t.geometry.RaycastingScene()
        self._world.add_triangles(
            self._tensor(np.concatenate([mesh.vertices for mesh in meshes], dtype=np.float32)),
            self._tensor(self._triangles[:, :3].copy()),
        )

    def hits(self, directions: Array) -> tuple[Array, Array, Array]:
        """Return what the left camera's rays (..., 3) meet: points, normals and mesh numbers."""
        rays = _rays(np.zeros(3), directions.reshape(-1, 3))
        reach, triangle, within = self._cast(rays)
        found = np.isfinite(reach)
        corners = self._triangles[np.where(found, triangle, 0)]
        weights = np.column_stack([1 - within.sum(axis=1), within])
        normals = np.einsum("nk,nkc->nc", weights, self._vertices[corners[:, :3], :3])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-20
        normals *= np.where(found, -np.sign(np.sum(normals * rays[:, 3:], axis=1)), np.nan)[:, None]
        shape = directions.shape[:-1]
        points = directions * np.where(found, reach, np.nan).reshape(*shape, 1)
        meshes = np.where(found, corners[:, 3].astype(int), -1)
        return points, normals.reshape(directions.shape), meshes.reshape(shape)

    def hidden(self, origin: Array, points: Array) -> Array:
        """Return which points (N, 3) something hides from `origin`."""
        rays = self._tensor(_rays(origin, points - origin))
        return self._world.test_occlusions(rays, tfar=0.9995).numpy()

    def radiance(self, lens: Lens, left_from_eye: Array, centre: Array) -> tuple[Array, Array]:
        """Return one eye's linear RGB (H, W, 3), antialiased, and its distances (H, W)."""
        assert self.scene.rig.image_size
        width, height = self.scene.rig.image_size
        directions = cv2.transform(_directions(lens, (width, height)), left_from_eye)
        shaded, reach = self._trace(centre, directions.reshape(-1, 3))
        shaded = shaded.reshape(height, width, 5)
        rgb, around = shaded[..., :3].copy(), np.ones((3, 3), np.uint8)
        steps = cv2.morphologyEx(shaded[..., 3:].copy(), cv2.MORPH_GRADIENT, around)
        edges = (steps[..., 0] > _CREASE) | (steps[..., 1] > 0)
        if len(self.stage.thin_points):
            thin = np.zeros((height, width), np.uint8)
            x, y = np.round(lens.project((self.stage.thin_points - centre) @ left_from_eye)).T
            inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
            thin[y[inside].astype(int), x[inside].astype(int)] = 1
            edges |= cv2.dilate(thin, around).view(bool)
        y, x = np.nonzero(edges)
        if len(y):
            x0, y0 = np.minimum(x, width - 2), np.minimum(y, height - 2)
            slopes = np.stack([directions[y, x0 + 1], directions[y0 + 1, x]], axis=1)
            slopes -= np.stack([directions[y, x0], directions[y0, x]], axis=1)
            fine = (directions[y, x, None] + _IN_PIXEL @ slopes).reshape(-1, 3)
            rgb[y, x] = self._trace(centre, fine)[0].reshape(len(y), -1, 5).mean(axis=1)[:, :3]
        return rgb, reach.reshape(height, width)

    def _cast(self, rays: Array) -> tuple[Array, ...]:
        found = self._world.cast_rays(self._tensor(rays))
        return tuple(found[key].numpy() for key in ("t_hit", "primitive_ids", "primitive_uvs"))

    def _trace(self, origin: Array, directions: Array) -> tuple[Array, Array]:
        scene, light = self.scene, self.scene.light
        setting = [*light.lamp_mm, *self.stage.grain_direction, light.ambient]
        setting += [scene.subject.pose.distance_mm, scene.rig.left.matrix[0, 0]]
        surfaces = self._triangles, self._vertices, self._finishes
        looks = noise_tile(scene.seed), self.stage.picture, np.array(setting)
        shaded = np.zeros((len(directions), 5), np.float32)
        reaches = np.empty(len(directions), np.float32)
        for start in range(0, len(directions), _RAYS_AT_ONCE):
            some = slice(start, start + _RAYS_AT_ONCE)
            rays = _rays(origin, directions[some])
            cast = self._cast(rays)
            reaches[some] = np.minimum(cast[0], 1e6)
            shadowed = np.zeros(len(rays), bool)
            if light.shadows:
                points = rays[:, :3] + reaches[some, None] * rays[:, 3:]
                shadowed = self.hidden(np.array(light.lamp_mm, np.float32), points)
            over_rows(shade, len(rays), rays, *cast, shadowed, *surfaces, *looks, shaded[some])
        return shaded, reaches


def shade_nothing() -> None:
    """Compile the shading for the types that `Tracer` gives it, without loading Open3D."""
    singles, doubles = np.zeros((0, 0), np.float32), np.zeros((0, 0))
    cast = np.zeros(0, np.float32), np.zeros(0, np.uint32), singles
    surfaces = np.zeros((0, 0), np.uint32), doubles, doubles
    shade(
        singles, *cast, np.zeros(0, bool), *surfaces, singles, singles, np.zeros(0), singles, 0, 0
    )


def _rays(origin: Array, directions: Array) -> Array:
    to_rays = np.zeros((6, 3), np.float32)
    to_rays[3:] = np.eye(3)
    rays = directions.astype(np.float32, copy=False) @ to_rays.T
    for axis in range(3):
        rays[:, axis] = origin[axis]
    return rays


@lru_cache(4)
def _directions(lens: Lens, size: tuple[int, int]) -> Array:
    """Return each pixel's unit ray (H, W, 3). Undistorting is slow and smooth: interpolate it."""
    from scipy.interpolate import CubicSpline

    knots = [np.linspace(0, length - 1, 48) for length in size]
    rays = lens.rays(np.stack(np.meshgrid(*knots), axis=-1))
    rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
    across, down = (
        CubicSpline(at, np.eye(len(at)))(np.arange(length))
        for at, length in zip(knots, size, strict=True)
    )
    return cv2.merge([(down @ rays[..., axis] @ across.T).astype(np.float32) for axis in range(3)])


def _normals(mesh: Mesh) -> Array:
    a, b, c = (mesh.vertices[corner] for corner in mesh.triangles.T)
    faces, corners = np.cross(b - a, c - a), mesh.triangles.T.ravel()
    sums = np.column_stack(
        [np.bincount(corners, np.tile(f, 3), len(mesh.vertices)) for f in faces.T]
    )
    return sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-20)
