"""Step 2: views, taken live when the board is still and its pose is new, or read from photos."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGridLayout, QProgressBar, QWidget

from inspector_app.calibration.finding import identify_board, to_grey
from inspector_app.calibration.guidance import (
    ENOUGH_VIEWS,
    WISHES,
    RoughPose,
    coverage,
    missing,
    next_instruction,
    rough_pose,
    why_not_take,
)
from inspector_app.calibration.trust import FEWEST_PAIRS
from inspector_app.calibration.views import View, view_of
from inspector_app.capture.pairing import StereoFrame
from inspector_app.core.board import Board
from inspector_app.core.pair import Pair, Photo
from inspector_app.core.progress import Progress
from inspector_app.gui.calibrate.overlays import draw_coverage, draw_points, draw_wish
from inspector_app.gui.calibrate.parts import page_layout
from inspector_app.gui.calibrate.wizard import Wizard
from inspector_app.gui.capture.panel import CameraPanel
from inspector_app.gui.widgets import Banner, Glyph, Part, button, label, row, rule

# After so many frames with no board, search harder: for a small board, or a miscounted one.
_PATIENCE = 8


@dataclass(frozen=True)
class _Look:
    board: Board
    view: View
    pose: RoughPose | None
    pair: Pair
    still: bool
    camera: object


class CollectPage(QWidget):
    def __init__(self, wizard: Wizard, go_on: Callable[[], object]) -> None:
        super().__init__()
        self._wizard, self._go_on = wizard, go_on
        self._look: _Look | None = None
        self._misses, self._thorough = 0, False
        self._coverage = [np.zeros((1, 1), int)] * 2
        self.camera = CameraPanel(wizard.context, "board")
        self.camera.frame.connect(self._examine)
        self.camera.session.changed.connect(self._camera_changed)
        for number, eye in enumerate(self.camera.eyes):
            eye.overlays.insert(0, partial(self._draw, number))
        self.count, self.instruction = label(role="title"), label(role="heading")
        self.status, self.notes = label(role="muted"), label(role="muted")
        self.banner = Banner(closable=False)
        self._bar = QProgressBar(maximum=ENOUGH_VIEWS, textVisible=False)
        self._ticks, wishes = [Glyph("undecided") for _ in WISHES], QGridLayout()
        for number, (tick, wish) in enumerate(zip(self._ticks, WISHES, strict=True)):
            line = row(tick, label(wish.title.capitalize(), wrap=False), None, spacing=6)
            wishes.addLayout(line, number % 4, number // 4)
        self._take = button("Take this view", self._take_now, "capture")
        self._again = button("Start again", wizard.start_again, "delete")
        self._solve = button("Next: solve", go_on, primary=True)
        self._go = button("Add more views", self._adopt)
        side = [self.count, self._bar, self.banner, self._go, self.instruction, self.status, None]
        photos = button("Use a folder of photos…", self._choose_folder, "open")
        foot: list[Part] = [
            self.notes,
            rule(),
            wishes,
            rule(),
            row(self._take, self._again),
            photos,
            self._solve,
        ]
        self.setLayout(page_layout(self.camera, side, foot))
        wizard.changed.connect(self._refresh)
        self._refresh()

    def _choose_folder(self) -> None:
        if folder := self._wizard.context.choose_folder("Choose the folder with both eyes' photos"):
            self._wizard.add_files([folder], self._go_on)

    def _identity(self) -> object:
        """Return what must stay the same from the first view to the last."""
        setup, frame = self.camera.session.setup, self.camera.session.latest
        if setup is None or frame is None:
            return None
        return setup.kind, setup.devices, setup.swapped, setup.controls.get("focus"), frame.size

    @property
    def _held_back(self) -> bool:
        return bool(self._wizard.views) and self._identity() not in (None, self._wizard.camera)

    def _adopt(self) -> None:
        self._wizard.camera = self._identity()
        self._show_guidance()

    def _examine(self, frame: StereoFrame) -> None:
        jobs, board, camera = self._wizard.context.jobs, self._wizard.board, self._identity()
        if jobs.busy("find board") or jobs.busy("calibration photos"):
            return
        search = self._misses % _PATIENCE == _PATIENCE - 1
        identify, quick = search and not self._wizard.views, not (search or self._thorough)

        def look(progress: Progress) -> _Look:
            pair = Pair(Photo(frame.left), Photo(frame.right))
            found = (identify and identify_board(to_grey(frame.left), board, quick=True)) or board
            view = view_of(pair, found, quick=quick)
            return _Look(found, view, rough_pose(view, found), pair, frame.still, camera)

        jobs.start("find board", look, partial(self._consider, board, quick))

    def _consider(self, described: Board, quick: bool, look: _Look) -> None:
        wizard = self._wizard
        if described != wizard.board or not self.isVisible():
            return
        if look.board != described and look.pose and not wizard.views:
            wizard.found_board(look.board)
        self._look = look if look.board == wizard.board else None
        self._misses = 0 if look.pose else self._misses + 1
        self._thorough = bool(look.pose) and not quick
        obstacle = why_not_take(look.pose, wizard.poses, look.still)
        self.status.setText(obstacle)
        if not (obstacle or self._held_back):
            self._take_now()
        elif look.pose and look.still and not self._held_back:
            self.camera.next_pose()
        self._show_guidance()

    def _take_now(self) -> None:
        look, self._look = self._look, None
        if look and look.pose:
            self._wizard.add_live(look.view, look.pair, look.camera)
            self.status.setText("Taken.")
            self.camera.next_pose()

    def _camera_changed(self) -> None:
        if self.camera.session.latest is None:
            self._look = None
            self.status.clear()
        self._show_guidance()

    def _refresh(self) -> None:
        wizard = self._wizard
        count, lacking = len(wizard.poses), missing(wizard.poses)
        self.camera.show_board(wizard.board)
        self.count.setText(f"{count} of about {ENOUGH_VIEWS} views")
        self._bar.setValue(min(count, ENOUGH_VIEWS))
        self._coverage = [coverage(wizard.views, eye) for eye in range(2)]
        self._wish = next(iter(lacking), None) if count else None
        self._instruction = next_instruction(wizard.poses)
        for tick, wish in zip(self._ticks, WISHES, strict=True):
            tick.show_icon(*(("undecided", "disabled") if wish in lacking else ("pass", "good")))
        self.notes.setText(" ".join(wizard.collection.notes))
        self.notes.setVisible(bool(wizard.collection.notes))
        self._again.setEnabled(bool(wizard.views))
        self._solve.setEnabled(count >= FEWEST_PAIRS)
        self._look = None
        self._show_guidance()

    def _show_guidance(self) -> None:
        held_back, live = self._held_back, self.camera.session.latest is not None
        if held_back and self.banner.isHidden():
            self.banner.show_message(
                "These views are from earlier. Add to them only if the cameras, their mode and "
                "their focus are as they were; if not, start again.",
                "warning",
            )
        self.banner.setVisible(held_back)
        self._go.setVisible(held_back)
        idle = "Choose a camera, or use a folder of photos."
        self.instruction.setText(self._instruction if live else idle)
        for words in (self.instruction, self.status):
            words.setVisible(not held_back)
        self._take.setEnabled(bool(self._look and self._look.pose) and not held_back)

    def _draw(self, eye: int, painter: QPainter) -> None:
        view = self.camera.eyes[eye]
        draw_coverage(painter, view, self._coverage[eye])
        if self._wish and not self._held_back:
            draw_wish(painter, view, self._wish)
        if self._look and (sighting := self._look.view.eyes[eye]):
            draw_points(painter, view, sighting.xy)
