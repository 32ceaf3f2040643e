"""A robot cell: a table with loose parts, and a gripper that holds a needle close to a wire."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.rig import Rig
from inspector_app.simulate.finishes import Finish
from inspector_app.simulate.mesh import Mesh, Stage, block, rectangle, rod
from inspector_app.simulate.rigs import make_rig
from inspector_app.simulate.scene import Light, Pose, Scene, Sensor

Point = tuple[float, float, float]

CELL_SIZE, CELL_FOCAL_PX, CELL_BASELINE_MM = (955, 579), 336.0, 80.0
_TABLE_Y, _WALL_Z = 260.0, 620.0
_DARK = Finish((0.02, 0.02, 0.024), grain=0.05, gloss=0.04)
_BRIGHT = Finish((0.62, 0.63, 0.66), grain=0.02, gloss=0.2)
_COLOURS = (0.04, 0.12, 0.42), (0.45, 0.035, 0.03), (0.42, 0.26, 0.09), (0.2, 0.21, 0.23)


@dataclass(frozen=True)
class Needle:
    """A needle or wire. The cell's y points down to the table, which lies at y = 260."""

    start_mm: Point
    end_mm: Point
    diameter_mm: float = 8.0
    bright: bool = False


@dataclass(frozen=True)
class Cell:
    """The gripper holds the first needle by its start. Needle n is the stage's mesh n."""

    needles: tuple[Needle, ...] = (
        Needle((0, -110, 0), (0, 70, 0), 9.0),
        Needle((-14, 82, 0), (-200, 200, 30), 4.5),
    )
    pose: Pose = Pose(1200.0, (22.0, 0.0))  # noqa: RUF009
    loose_parts: int = 8
    table_grain: float = 0.03  # near zero, the table is a uniform region

    def stage(self, rig: Rig, seed: int) -> Stage:
        chance = np.random.default_rng([seed, 4])
        ends = np.array([[needle.start_mm, needle.end_mm] for needle in self.needles], float)
        ends = ends.reshape(-1, 2, 3)
        meshes = [
            rod(start, end, needle.diameter_mm, _BRIGHT if needle.bright else _DARK)
            for needle, (start, end) in zip(self.needles, ends, strict=True)
        ]
        meshes += _gripper(ends[0, 0]) if self.needles else []
        tint, tone = chance.uniform(0.92, 1.08, 3), chance.uniform(0.3, 0.5)
        table = Finish(tuple(tone * tint), tuple(0.9 * tone * tint), 0.3, 60, self.table_grain)
        wall = Finish(tuple(0.3 * tint[::-1]), tuple(0.15 * tint), 0.1, chance.uniform(15, 50), 0.2)
        x, y, z = np.eye(3) * 9000
        meshes += [
            rectangle(np.array([0, _TABLE_Y, 0]), x, z, table),
            rectangle(np.array([0, 0, _WALL_Z]), x, y, wall),
        ]
        # Each loose part has a square of the table to itself, clear of the gripper.
        squares = [(x, z) for x in (-900, -640, -380, 380, 640, 900) for z in (-200, 100, 400)]
        for square in chance.permutation([*squares, (-100, -330), (130, 380)])[: self.loose_parts]:
            meshes += _loose_part(chance, *square + chance.uniform(-40, 40, 2))
        rotation, centre = self.pose.left_from_subject(rig)
        along = np.linspace(ends[:, 0], ends[:, 1], 1000).reshape(-1, 3)
        placed = [mesh.moved(rotation, centre) for mesh in meshes]
        return Stage(placed, thin_points=along @ rotation.T + centre)


def random_cell(seed: int, rig: Rig | None = None, distance_mm: float = 1200.0) -> Scene:
    """Return a cell with seeded pose, light and materials; by default at 955×579, f = 336 px."""
    chance = np.random.default_rng([seed, 5])
    scale = distance_mm / 1200

    def near(middle: Array | list[float], spread: list[float]) -> Point:
        x, y, z = (scale * (middle + chance.uniform(-1, 1, 3) * spread)).tolist()
        return x, y, z

    def needle(start: Point, end: Point, thinnest: float, thickest: float) -> Needle:
        return Needle(start, end, scale * chance.uniform(thinnest, thickest), chance.random() < 0.3)

    grip = near([0, -130, 0], [120, 30, 60])
    tip = near(np.divide(grip, scale) + np.array([0, 190, 0]), [8, 20, 8])
    side, from_tip = chance.choice([-1, 1]), np.divide(tip, scale)
    gap, reach = np.array([[14 * side, 12, 0], [190 * side, 100, 0]])
    needles = [
        needle(grip, tip, 7, 11),
        needle(near(from_tip + gap, [2, 2, 2]), near(from_tip + reach, [30, 30, 50]), 3.5, 6),
    ]
    for x in -650, 650:
        start = near([x, -160, 0], [150, 80, 120])
        heading = chance.uniform(0, np.pi)
        run = 260 * np.array([np.cos(heading), np.sin(heading), 0])
        needles.append(needle(start, near(np.divide(start, scale) + run, [0, 0, 60]), 5, 13))
    pose = Pose(
        distance_mm, (chance.uniform(15, 30), chance.uniform(-10, 10)), chance.uniform(-3, 3)
    )
    cell = Cell(tuple(needles), pose, int(chance.integers(6, 12)), chance.uniform(0.01, 0.06))
    light = Light(near([0, -700, 0], [700, 250, 200]), chance.uniform(0.45, 0.7), shadows=True)
    sensor = Sensor(chance.uniform(1, 2.5), exposure=chance.uniform(0.8, 1.25))
    rig = rig or make_rig("rectified", CELL_SIZE, CELL_FOCAL_PX, CELL_BASELINE_MM)
    return Scene(cell, rig, light, sensor, seed)


def _gripper(grip: Array) -> list[Mesh]:
    up, across = np.array([0, -1.0, 0]), np.array([1.0, 0, 0])
    housing = Finish((0.04, 0.04, 0.045), grain=0.12, gloss=0.05)
    return [
        *block(grip + 28 * up - 14 * across, np.diag([7, 40, 10]), _BRIGHT),
        *block(grip + 28 * up + 14 * across, np.diag([7, 40, 10]), _BRIGHT),
        *block(grip + 105 * up, np.diag([56, 38, 34]), housing),
        rod(grip + 143 * up, grip + 210 * up, 66, housing),
        rod(grip + 210 * up, grip + 240 * up, 92, Finish(_COLOURS[0], grain=0.04, gloss=0.1)),
        rod(grip + 240 * up, np.add(grip, [0, -1100, 250]), 84, _BRIGHT),
    ]


def _loose_part(chance: np.random.Generator, x: float, z: float) -> list[Mesh]:
    finish = Finish(_COLOURS[chance.integers(len(_COLOURS))], grain=chance.uniform(0.02, 0.2))
    halves = chance.uniform(35, 75, 3)
    if chance.random() < 0.4:
        foot = np.array([x, _TABLE_Y, z])
        return [rod(foot, foot - [0, 3 * halves[1], 0], 1.4 * halves[0], finish)]
    turn = cv2.Rodrigues(np.array([0, chance.uniform(0, np.pi), 0]))[0]
    return block(np.array([x, _TABLE_Y - halves[1], z]), halves[:, None] * turn, finish)
