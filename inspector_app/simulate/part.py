"""A metal plate or pipe with defects, in front of a wall."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig
from inspector_app.simulate.defects import Defect
from inspector_app.simulate.finishes import CONCRETE, DEFECT_FINISHES, FINISHES, Finish
from inspector_app.simulate.mesh import Mesh, Stage, backdrop, grid_mesh, grid_triangles
from inspector_app.simulate.scene import Pose

# No triangle of sound metal departs further from the surface that it stands for.
_CHORD_ERROR_MM = 0.003
_PIPE_REACH = np.radians(105)


@dataclass(frozen=True)
class Part:
    """A plate or, with `radius_mm`, a pipe whose axis is its x."""

    defects: tuple[Defect, ...] = ()
    finish: str | Finish = "rusty"
    radius_mm: float | None = None
    pose: Pose = Pose(tilt_deg=(10.0, -8.0))  # noqa: RUF009
    size_mm: tuple[float, float] = (360.0, 280.0)  # a pipe takes only its length from this
    waviness_mm: float = 0.0  # RMS
    wavelength_mm: float = 80.0
    background_mm: float = 120.0  # the wall's distance behind the part's centre

    def __post_init__(self) -> None:
        sizes = *self.size_mm, self.wavelength_mm, 1 if self.radius_mm is None else self.radius_mm
        if not (min(sizes) > 0 and (isinstance(self.finish, Finish) or self.finish in FINISHES)):
            raise Refusal(
                "This part cannot be simulated.",
                f"Give sizes above zero, and a finish from {', '.join(FINISHES)}.",
            )

    def surface(self, flat_mm: Array, depth_mm: Array | float, seed: int) -> Array:
        """Return the points (..., 3), in the part's frame, at depths below places (..., 2)."""
        if self.waviness_mm:
            heading, phase, stretch = np.random.default_rng(seed).random((3, 4))
            heading = (heading + np.arange(4)) * np.pi / 4
            waves = np.array([np.cos(heading), np.sin(heading)]) * (0.7 + 0.6 * stretch)
            ripples = np.sin(2 * np.pi * (flat_mm @ waves / self.wavelength_mm + phase))
            depth_mm = depth_mm + self.waviness_mm * ripples.sum(axis=-1) / np.sqrt(2)
        x, y = flat_mm[..., 0], flat_mm[..., 1]
        if self.radius_mm is None:
            return np.stack([x, y, depth_mm + 0 * x], axis=-1)
        radius, angle = self.radius_mm - depth_mm, y / self.radius_mm
        return np.stack([x, radius * np.sin(angle), self.radius_mm - radius * np.cos(angle)], -1)

    def stage(self, rig: Rig, seed: int) -> Stage:
        finish = FINISHES[self.finish] if isinstance(self.finish, str) else self.finish
        flat, triangles = self._sound_metal()
        meshes = [Mesh(self.surface(flat, 0.0, seed), flat, triangles, finish)]
        for defect in self._cut:
            rings, depths = defect.rings
            colour = "corroded" if defect.shape == "stain" else "same"
            colour = colour if defect.colour == "same" else defect.colour
            vertices = self.surface(rings, depths[:, None], seed)
            meshes.append(grid_mesh(vertices, rings, DEFECT_FINISHES.get(colour, finish)))
        rotation, centre = self.pose.left_from_subject(rig)
        wall = backdrop(centre[2] + self.background_mm, CONCRETE)
        return Stage([*(mesh.moved(rotation, centre) for mesh in meshes), wall], rotation[:, 0])

    @property
    def _cut(self) -> list[Defect]:
        return [defect for defect in self.defects if defect.shape != "none"]

    def _sound_metal(self) -> tuple[Array, Array]:
        """Return places (V, 2) and triangles: a grid, stitched to the defects' rims."""
        from scipy.spatial import Delaunay

        curvature = 1 / (self.radius_mm or np.inf)
        curvature += 2 * self.waviness_mm * (2 * np.pi / self.wavelength_mm) ** 2
        size = np.array(self.size_mm, float)
        size[1] = 2 * _PIPE_REACH * self.radius_mm if self.radius_mm else size[1]
        step = np.clip(np.sqrt(8 * _CHORD_ERROR_MM / max(curvature, 1e-9)), size.max() / 800, 4)
        cells = np.ceil(size / step).astype(int)
        pitch = size / cells
        grid = np.stack(np.meshgrid(*map(np.arange, cells + 1)), -1).reshape(-1, 2)
        flat = grid * pitch - size / 2
        triangles = grid_triangles(*cells[::-1] + 1)
        if not self._cut:
            return flat, triangles.reshape(-1, 3)

        rims = [defect.outline_mm for defect in self._cut]
        _check_apart(rims, size)
        gaps = [np.linalg.norm(np.diff(rim, axis=0), axis=1).max() for rim in rims]
        near = np.zeros(cells[::-1], np.uint8)
        cv2.fillPoly(near, [((rim + size / 2) / pitch).astype(np.int32) for rim in rims], 1)
        near = cv2.dilate(near, np.ones((3, 3)), iterations=2 + int(max(gaps) / step)).view(bool)
        loose = np.unique(triangles[near])
        # With no other point close to a rim, its edges are among the Delaunay triangles'.
        for rim, gap in zip(rims, gaps, strict=True):
            loose = loose[_inside_by(rim, flat[loose], gap) < -0.6 * gap]
        loose = np.append(loose, len(flat) + np.arange(sum(map(len, rims))))
        flat = np.concatenate([flat, *rims])
        stitches = loose[Delaunay(flat[loose]).simplices]
        column, row = ((flat[stitches].mean(axis=1) + size / 2) / pitch).astype(int).T
        stitches = stitches[near[row.clip(max=cells[1] - 1), column.clip(max=cells[0] - 1)]]
        for rim in rims:
            stitches = stitches[_inside_by(rim, flat[stitches].mean(axis=1), 0) < 0]
        return flat, np.concatenate([triangles[~near].reshape(-1, 3), stitches])


def _inside_by(rim: Array, places: Array, reach: float) -> Array:
    """Return how far inside the rim each place is; -inf where it is clearly beyond `reach`."""
    close = np.all((places > rim.min(axis=0) - reach) & (places < rim.max(axis=0) + reach), axis=1)
    distances, contour = np.full(len(places), -np.inf), rim.astype(np.float32)
    distances[close] = [cv2.pointPolygonTest(contour, xy, True) for xy in places[close].tolist()]
    return distances


def _check_apart(rims: list[Array], size: Array) -> None:
    for rim in rims:
        others = [other for other in rims if other is not rim]
        if np.any(np.abs(rim) >= size / 2) or any(_inside_by(rim, o, 0).max() >= 0 for o in others):
            raise Refusal(
                "A simulated defect overlaps another, or the part's edge.",
                "Move it or make it smaller.",
            )
