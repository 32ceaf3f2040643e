"""The light that leaves each point that a ray hit.

Textures are sums of smooth noise with nothing finer than a pixel can hold, so one ray is enough
for a pixel that no edge crosses. They depend on the place alone: both eyes see the same marks.
"""

import math
from functools import lru_cache

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel
from inspector_app.simulate.mesh import Mesh

_TILE = 512
_TILE_SIGMA = 2.5
_FINEST_SIGMA_PX = 0.8
_OCTAVES = 5
_OCTAVE_RATIO = 2.37


@lru_cache(4)
def noise_tile(seed: int) -> Array:
    """Return smooth unit noise that wraps round, with its first row and column repeated."""
    white = np.random.default_rng(seed).standard_normal((_TILE, _TILE), np.float32)
    smooth = cv2.GaussianBlur(np.pad(white, 16, "wrap"), (0, 0), _TILE_SIGMA)[16:-15, 16:-15]
    return smooth / smooth.std()


def finish_table(meshes: list[Mesh], gloss: float) -> Array:
    """Return a row of numbers for each mesh, in the order that `shade` reads them."""
    return np.array(
        [
            [
                *(finish := mesh.finish).colour,
                *finish.patch_colour,
                *(finish.patch_level, finish.patch_mm, finish.grain, finish.streak),
                *(finish.gloss * gloss, finish.roughness, mesh.printed),
            ]
            for mesh in meshes
        ]
    )


@kernel
def _bilinear(image: Array, x: float, y: float, mask: int) -> float:
    left, top = math.floor(x), math.floor(y)
    a, b = x - left, y - top
    column, row, one = np.uint64(left & mask), np.uint64(top & mask), np.uint64(1)
    upper = image[row, column] + a * (image[row, column + one] - image[row, column])
    lower = image[row + one, column] + a * (
        image[row + one, column + one] - image[row + one, column]
    )
    return upper + b * (lower - upper)


@kernel
def shade(
    rays: Array,  # (N, 6) origin and unit direction
    reach: Array,  # (N,) distance to the hit
    hit: Array,  # (N,) triangle
    within: Array,  # (N, 2) barycentric position
    shadowed: Array,  # (N,)
    triangles: Array,  # (T, 4) three vertices and the mesh
    vertices: Array,  # (V, 5) normal and texture position
    finishes: Array,
    tile: Array,
    picture: Array,
    setting: Array,  # lamp (3), grain direction (3), ambient share, subject distance, focal length
    out: Array,  # (N, 5) red, green, blue, the lamp's share in them, and the mesh
    first: int,
    end: int,
) -> None:
    ambient, distance, focal = setting[6], setting[7], setting[8]
    lamp_reach2 = setting[0] ** 2 + setting[1] ** 2 + (distance - setting[2]) ** 2
    for i in range(first, end):
        if hit[i] >= len(triangles):
            out[i, 4] = -1
            continue
        corner = triangles[hit[i]]
        a, b, c, finish = vertices[corner[0]], vertices[corner[1]], vertices[corner[2]], corner[3]
        wb, wc = np.float64(within[i, 0]), np.float64(within[i, 1])
        wa = 1 - wb - wc
        nx = wa * a[0] + wb * b[0] + wc * c[0]
        ny = wa * a[1] + wb * b[1] + wc * c[1]
        nz = wa * a[2] + wb * b[2] + wc * c[2]
        u = wa * a[3] + wb * b[3] + wc * c[3]
        v = wa * a[4] + wb * b[4] + wc * c[4]
        dx, dy, dz = rays[i, 3], rays[i, 4], rays[i, 5]
        x, y, z = rays[i, 0] + reach[i] * dx, rays[i, 1] + reach[i] * dy, rays[i, 2] + reach[i] * dz
        unit = 1 / math.sqrt(nx * nx + ny * ny + nz * nz + 1e-20)
        unit = -unit if nx * dx + ny * dy + nz * dz > 0 else unit
        nx, ny, nz = nx * unit, ny * unit, nz * unit

        patch, grain = 0.0, 0.0
        streak = finishes[finish, 9]
        if finishes[finish, 12]:
            u = min(max(u, 0.0), picture.shape[1] - 1.001)
            v = min(max(v, 0.0), picture.shape[0] - 1.001)
            patch = 1 - _bilinear(picture, u, v, -1)
        else:
            # How much surface a pixel of the left eye covers here.
            footprint = z * z / (focal * max(abs(nx * x + ny * y + nz * z), 0.15 * z))
            sigma, weight, blotch = _FINEST_SIGMA_PX * distance / focal, 1.0, 0.0
            u /= streak
            for _ in range(_OCTAVES):
                scale = _TILE_SIGMA / sigma
                noise = _bilinear(tile, u * scale + 97 * sigma, v * scale, _TILE - 1)
                noise *= min(max(3.3 * sigma / footprint - 1, 0.0), 1.0)
                grain += weight * noise
                size = sigma / finishes[finish, 7]
                blotch += noise * math.sqrt(min(size, 1 / (size * size)))
                u, v = 0.8 * u + 0.6 * v, 0.8 * v - 0.6 * u
                sigma, weight = sigma * _OCTAVE_RATIO, weight * 0.55
            patch = 0.7 * (0.75 * blotch - finishes[finish, 6])
            patch = min(max(0.5 + patch, 0.0), 1.0)
            patch *= patch * (3 - 2 * patch)
        grain = max(1 + finishes[finish, 8] * grain, 0.1)

        lx, ly, lz = setting[0] - x, setting[1] - y, setting[2] - z
        lamp2 = lx * lx + ly * ly + lz * lz
        unit = 1 / math.sqrt(lamp2)
        lx, ly, lz = lx * unit, ly * unit, lz * unit
        facing = 0.0 if shadowed[i] else max(nx * lx + ny * ly + nz * lz, 0.0)
        lamp = min(lamp_reach2 / lamp2, 2.0)
        # Streaks stretch the highlight across themselves.
        hx, hy, hz = lx - dx, ly - dy, lz - dz
        up = hx * nx + hy * ny + hz * nz
        along = (
            (hx - up * nx) * setting[3] + (hy - up * ny) * setting[4] + (hz - up * nz) * setting[5]
        )
        across2 = hx * hx + hy * hy + hz * hz - up * up - along * along
        tilt2 = (along * along + across2 / streak) / ((up * finishes[finish, 11]) ** 2 + 1e-9)
        shine = finishes[finish, 10] * lamp * min(4 * facing, 1.0) / (1 + 0.5 * tilt2) ** 2
        light = 1.25 * (ambient * (0.7 - 0.3 * nz) + (1 - ambient) * facing * lamp)
        for channel in range(3):
            colour = finishes[finish, channel]
            colour += patch * (finishes[finish, 3 + channel] - colour)
            out[i, channel] = grain * (colour * light + shine)
        out[i, 3], out[i, 4] = facing, finish
