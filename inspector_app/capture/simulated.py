"""A camera that is not there. It looks at a board that someone moves about, then at a part."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from inspector_app.capture.device import Frame
from inspector_app.capture.setup import Control, Mode
from inspector_app.core.arrays import Array
from inspector_app.core.board import Board
from inspector_app.core.rig import Rig
from inspector_app.simulate.boards import ShownBoard, board_views
from inspector_app.simulate.defects import Defect
from inspector_app.simulate.part import Part
from inspector_app.simulate.rigs import make_rig
from inspector_app.simulate.scene import Light, Pose, Scene
from inspector_app.simulate.sensor import digitise

MODES = Mode(1280, 480, 15.0), Mode(2560, 720, 15.0)
MARKS_APART_MM = 100.0
PART = Part(
    (
        Defect("pit", (-14, -14), 32, 22, 2.6, 20, "corroded", 0.1, 2.6, seed=3),
        Defect("gouge", (42, -18), 38, 7, 1.5, 55, "bare", 0.06),
        *(Defect("stain", (x * MARKS_APART_MM / 2, 36), 3.5, 3.5) for x in (-1, 1)),
    ),
    "millscale",
    pose=Pose(300.0, (10.0, -8.0)),
)
_VIEWS_BEFORE_THE_PART = 24
_LIGHT = Light((-60.0, -120.0, 0.0), ambient=0.45)
_NOISE = 2.0
_NORMAL = 100  # the exposure and the gain that change nothing


@dataclass
class Performance:
    """What is held in front of the camera. Any thread may change it at any time."""

    subject: str = ""  # "board" or "part"; neither shows the one and then the other
    board: Board = field(default_factory=Board)
    hold_s: float = 2.0  # how long the board rests in each pose
    steps_between: int = 2  # frames on the way to the next pose
    seen_enough: bool = False  # ends the present rest early
    poses_shown: int = 0


def simulated_rig(mode: Mode | None = None) -> Rig:
    """Return the simulated camera's exact calibration."""
    width, height = _granted(mode).size
    return make_rig("parallel", (width // 2, height), 1.47 * height)


def part_scene(mode: Mode | None = None) -> Scene:
    return Scene(PART, simulated_rig(mode), _LIGHT)


def marks_xy(mode: Mode | None = None) -> Array:
    """Return where the part's two marks are in the left photo, (2, 2)."""
    rig = simulated_rig(mode)
    rotation, centre = PART.pose.left_from_subject(rig)
    marks = PART.surface(np.array([mark.at_mm for mark in PART.defects[-2:]]), 0.0, 0)
    return rig.left.project(marks @ rotation.T + centre)


class SimulatedCamera:
    def __init__(
        self, mode: Mode | None, controls: dict[str, int], performance: Performance
    ) -> None:
        self.modes: tuple[Mode, ...] = MODES
        self.mode = _granted(mode)
        self.controls = {
            name: Control(low, high, min(max(controls.get(name, _NORMAL), low), high))
            for name, low, high in (("exposure", 2, 800), ("gain", _NORMAL, 800))
        }
        self._performance, self._rig = performance, simulated_rig(self.mode)
        self._scenes = self._script()
        self._scene: Scene | None = None
        self._levels: list[Array] = []
        self._chance = np.random.default_rng(0)
        self._due = time.monotonic()

    def read(self) -> Frame | None:
        from inspector_app.simulate.render import expose
        from inspector_app.simulate.tracer import Tracer

        time.sleep(max(self._due - time.monotonic(), 0.001))
        now, scene = time.monotonic(), next(self._scenes)
        self._due = now + 1 / self.mode.fps
        if scene != self._scene:
            self._scene, self._levels = scene, expose(Tracer(scene))
            now = time.monotonic()
        exposure, gain = (control.value / _NORMAL for control in self.controls.values())
        brightness, noise = (exposure * gain) ** 0.5, _NOISE * gain**0.5
        eyes = (digitise(brightness * levels, noise, self._chance) for levels in self._levels)
        return Frame(tuple(eyes), now)

    def set_control(self, name: str, value: int) -> None:
        self.controls = self.controls | {name: replace(self.controls[name], value=value)}

    def close(self) -> None:
        self._levels = []

    def _script(self) -> Iterator[Scene]:
        """Yield what each frame shows."""
        show, last = self._performance, None

        def board_wanted() -> bool:
            opening = not show.subject and show.poses_shown < _VIEWS_BEFORE_THE_PART
            return opening or show.subject == "board"

        while True:
            while not board_wanted():
                yield part_scene(self.mode)
            board = show.board
            for view in islice(board_views(board, self._rig), show.poses_shown, None):
                for step in range(show.steps_between if last else 0):
                    yield self._holding(
                        _between(last or view, view, (step + 1) / (show.steps_between + 1))
                    )
                yield self._holding(view)
                last, show.seen_enough, until = view, False, time.monotonic() + show.hold_s
                while board_wanted() and not show.seen_enough and time.monotonic() < until:
                    yield self._holding(view)
                show.poses_shown += 1
                if not board_wanted() or show.board != board:
                    break

    def _holding(self, view: ShownBoard) -> Scene:
        return Scene(view, self._rig, _LIGHT)


def _granted(mode: Mode | None) -> Mode:
    return next((each for each in MODES if mode and each.size == mode.size), MODES[0])


def _between(start: ShownBoard, end: ShownBoard, share: float) -> ShownBoard:
    first, last = (
        np.hstack([pose.distance_mm, pose.spin_deg, pose.tilt_deg, pose.offset_mm])
        for pose in (start.pose, end.pose)
    )
    distance, spin, about_x, about_y, x, y = (first + share * (last - first)).tolist()
    return replace(end, pose=Pose(distance, (about_x, about_y), spin, (x, y)))
