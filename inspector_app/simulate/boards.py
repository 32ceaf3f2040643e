"""A calibration board held in front of the rig."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.board import Board
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig
from inspector_app.simulate.finishes import CONCRETE, Finish
from inspector_app.simulate.mesh import Stage, backdrop, rectangle
from inspector_app.simulate.scene import Pose

_PAPER = Finish((0.62, 0.62, 0.6), patch_colour=(0.025, 0.025, 0.028), gloss=0.01)
_PIXEL_SIGMA = 0.55  # the blur, in photo pixels, that keeps the print from aliasing
_drawing = lru_cache(4)(Board.image)


@dataclass(frozen=True)
class ShownBoard:
    """The pose is that of the board's centre. `scale` is the printer's: 0.97 prints it small."""

    board: Board = Board()  # noqa: RUF009
    pose: Pose = Pose(520.0)  # noqa: RUF009
    scale: float = 1.0

    def points_mm(self, rig: Rig) -> Array:
        """Return the board's points (N, 3) in the left camera's frame."""
        rotation, centre = self.pose.left_from_subject(rig)
        points = self.board.points_mm
        return (points - points.mean(axis=0)) * self.scale @ rotation.T + centre

    def stage(self, rig: Rig, seed: int) -> Stage:
        rotation, centre = self.pose.left_from_subject(rig)
        pitch_px = self.board.pitch_mm * self.scale * rig.left.matrix[0, 0] / self.pose.distance_mm
        drawn_pitch = 24 * int(np.clip(np.ceil(pitch_px / 12), 2, 16))
        picture = _drawing(self.board, drawn_pitch).astype(np.float32) / 255
        picture = cv2.GaussianBlur(picture, (0, 0), _PIXEL_SIGMA * drawn_pitch / pitch_px)
        halves = rotation.T[:2] * np.array(self.board.extent_mm(1)[2:])[:, None] * self.scale / 2
        corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * picture.shape[::-1] - 0.5
        sheet = replace(
            rectangle(centre, halves[0], halves[1], _PAPER), texture_mm=corners, printed=True
        )
        return Stage([sheet, backdrop(1.6 * centre[2], CONCRETE)], picture=picture)


def board_views(board: Board, rig: Rig, seed: int = 0) -> Iterator[ShownBoard]:
    """Yield views without end, as a careful person takes them: tilted, all round the frame."""
    assert rig.image_size
    chance, size = np.random.default_rng([seed, 3]), np.array(rig.image_size)
    focal = rig.left.matrix[0, 0]
    filling_mm = focal * np.max((np.array(board.extent_mm()[2:]) + rig.baseline_mm) / size)
    turns = 0.0
    while True:
        turns += 0.382  # the golden angle spreads any number of views evenly
        place, lean = np.exp(2j * np.pi * np.array([turns, 2.3 * turns + 0.1]))
        distance, tilt = filling_mm * chance.uniform(1.15, 1.6), lean * chance.uniform(15, 38)
        spin = chance.uniform(-14, 14)
        towards = np.array([place.real, place.imag]) / max(abs(place.real), abs(place.imag))
        # Start beyond the frame's edge, then come inwards and step back until both eyes see it all.
        for step in range(120):
            offset = towards * size / focal * distance * max(0.4 - 0.012 * step, 0)
            away = distance * 1.03 ** max(step - 33, 0)
            view = ShownBoard(
                board, Pose(away, (tilt.real, tilt.imag), spin, tuple(offset.tolist()))
            )
            rim = replace(view, scale=1 + 2.6 / (min(board.grid) - 1)).points_mm(rig)
            pixels = np.array(rig.project(rim))
            if np.all((pixels > 0) & (pixels < size - 1)):
                yield view
                break
        else:
            raise Refusal("This rig's cameras cannot both see the board.", "Use a smaller board.")
