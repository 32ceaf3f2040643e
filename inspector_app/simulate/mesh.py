"""Triangle meshes, and the simple shapes that scenes are built from."""

from dataclasses import dataclass, field, replace

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.simulate.finishes import Finish


@dataclass(frozen=True, eq=False)
class Mesh:
    """One smoothly shaded surface of one finish."""

    vertices: Array  # (V, 3)
    texture_mm: Array  # (V, 2) position in the finish's pattern
    triangles: Array  # (T, 3)
    finish: Finish
    printed: bool = False  # carries the stage's picture; `texture_mm` is then in its pixels

    def moved(self, rotation: Array, translation: Array) -> Mesh:
        return replace(self, vertices=self.vertices @ rotation.T + translation)


@dataclass(frozen=True, eq=False)
class Stage:
    """Everything in view, in the left camera's frame."""

    meshes: list[Mesh]
    grain_direction: Array = field(default_factory=lambda: np.array([1.0, 0, 0]))
    # Points along whatever may slip between the pixels' centres.
    thin_points: Array = field(default_factory=lambda: np.empty((0, 3)))
    picture: Array = field(default_factory=lambda: np.ones((2, 2), np.float32))


def grid_triangles(rows: int, columns: int) -> Array:
    """Return the triangles (rows - 1, columns - 1, 2, 3) of a grid of vertices in row order."""
    first = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1, None, None]
    return first + np.array([[0, 1, columns], [1, columns + 1, columns]])


def grid_mesh(vertices: Array, texture_mm: Array, finish: Finish) -> Mesh:
    """Join vertices (rows, columns, 3) to their neighbours."""
    triangles = grid_triangles(*vertices.shape[:2]).reshape(-1, 3)
    return Mesh(vertices.reshape(-1, 3), texture_mm.reshape(-1, 2), triangles, finish)


def rectangle(centre: Array, half_x: Array, half_y: Array, finish: Finish) -> Mesh:
    """Return the rectangle that reaches `half_x` and `half_y` either way from its centre."""
    signs = np.array([[[-1, -1], [1, -1]], [[-1, 1], [1, 1]]])
    halves = np.array([half_x, half_y], float)
    # Offsetting the pattern keeps any two rectangles from looking alike.
    texture_mm = signs * np.linalg.norm(halves, axis=1) + 3.7 * np.sum(centre)
    return grid_mesh(centre + signs @ halves, texture_mm, finish)


def backdrop(distance_mm: float, finish: Finish) -> Mesh:
    """Return a wall that fills any lens's view."""
    half_x, half_y, centre = np.diag([8, 8, 1]) * distance_mm
    return rectangle(centre, half_x, half_y, finish)


def block(centre: Array, halves: Array, finish: Finish) -> list[Mesh]:
    """Return the faces of a cuboid; `halves` (3, 3) reach from its centre to three of them."""
    return [
        rectangle(centre + sign * halves[axis], halves[axis - 1], halves[axis - 2], finish)
        for axis in range(3)
        for sign in (-1, 1)
    ]


def rod(start: Array, end: Array, diameter_mm: float, finish: Finish) -> Mesh:
    """Return a closed cylinder."""
    axis = np.subtract(end, start)
    length, radius = float(np.linalg.norm(axis)), diameter_mm / 2
    angles = np.linspace(0, 2 * np.pi, 49)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    # Doubled rings keep the edges of the ends sharp.
    out, along = np.array([[0, 1, 1, 1, 1, 0], [0, 0, 0, 1, 1, 1]])[..., None, None]
    vertices = start + along * axis + radius * out * (circle @ np.linalg.svd([axis])[2][1:])
    texture_mm = radius * out * circle
    texture_mm[2:4, :, 0], texture_mm[2:4, :, 1] = [[0], [length]], radius * angles
    return grid_mesh(vertices, texture_mm, finish)
