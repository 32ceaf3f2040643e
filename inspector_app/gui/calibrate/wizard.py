"""The wizard's state. Pages send it edits and redraw from it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from inspector_app.calibration.guidance import RoughPose, rough_pose
from inspector_app.calibration.outcome import Calibration
from inspector_app.calibration.solve import solve
from inspector_app.calibration.view_store import ViewStore
from inspector_app.calibration.views import Collection, View, board_note, collect_views
from inspector_app.core.board import Board
from inspector_app.core.files import make_folder
from inspector_app.core.folders import state_folder
from inspector_app.core.pair import Pair
from inspector_app.core.progress import Progress
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig_file import write_rig
from inspector_app.gui.context import Context
from inspector_app.gui.widgets import ask


class Wizard(QObject):
    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.context = context
        self.collection = Collection(Board())
        self.left_out: frozenset[int] = frozenset()
        self.outcome: Calibration | Refusal | None = None  # for the present views and board
        # What took the live views. Others join them only once the user says that nothing changed.
        self.camera: object = None
        self._poses: dict[View, RoughPose | None] = {}
        self._store = ViewStore(state_folder() / "calibration")
        try:
            self.collection = self._store.load() or self.collection
        except Refusal as refusal:
            context.refuse(refusal)

    @property
    def board(self) -> Board:
        return self.collection.board

    @property
    def views(self) -> tuple[View, ...]:
        return self.collection.views

    @property
    def poses(self) -> list[RoughPose]:
        for view in set(self.views) - set(self._poses):
            self._poses[view] = rough_pose(view, self.board)
        return [pose for view in self.views if (pose := self._poses[view])]

    @property
    def calibration(self) -> Calibration | None:
        return self.outcome if isinstance(self.outcome, Calibration) else None

    def set_board(self, board: Board) -> bool:
        """A new pitch keeps the views; another pattern or count needs new ones."""
        layouts = [(b.pattern, b.grid, b.dictionary, b.legacy) for b in (board, self.board)]
        if layouts[0] != layouts[1] and not self.start_again():
            return False
        if board != self.board:
            self._change(replace(self.collection, board=board))
        return True

    def found_board(self, board: Board) -> None:
        self._change(Collection(board, (), board_note(self.board, board)))

    def start_again(self) -> bool:
        text = f"Discard the {len(self.views)} views that have been collected?"
        if self.views and not ask(self.context.window, "Start again", text, "Discard them"):
            return False
        self._replace(Collection(self.board))
        return True

    def add_live(self, view: View, pair: Pair, camera: object) -> None:
        name = f"View {len(self.views) + 1}"
        view = self._store.place_photos(replace(view, name=name))
        self._write(lambda progress: self._store.write_photos(view, pair))
        self.camera = camera
        self._change(replace(self.collection, views=(*self.views, view)))

    def add_files(self, paths: Sequence[Path], then: Callable[[], object]) -> None:
        """Collect views from photos, in place of the present ones once that has worked."""
        text = f"These photos will replace the {len(self.views)} views that have been collected."
        if self.views and not ask(self.context.window, "Use photos", text, "Replace them"):
            return

        def take(collection: Collection) -> None:
            self._replace(collection)
            then()

        board = self.board
        self.context.jobs.start(
            "calibration photos",
            lambda progress: collect_views(paths, board, progress),
            take,
            title="Finding the board",
        )

    def leave_out(self, number: int, out: bool) -> None:
        self.left_out = self.left_out | {number} if out else self.left_out - {number}
        self.outcome = None
        self.solve()

    def solve(self) -> None:
        if self.outcome is None:
            collection, left_out = self.collection, self.left_out
            self.context.jobs.start(
                "solve",
                lambda progress: solve(collection, left_out, progress),
                self._solved,
                key=(collection, left_out),
                title="Solving",
                failed=self._solved,
                cancelled=lambda: self._solved(Refusal("Solving was cancelled.", "Solve again.")),
            )
        self.changed.emit()

    def solve_again(self) -> None:
        self.outcome = None
        self.solve()

    def use_rig(self) -> None:
        """Make it the current rig, and keep a copy that no later calibration replaces."""
        if self.calibration:
            folder = state_folder() / "rigs"
            make_folder(folder)
            write_rig(self.calibration.rig, folder / time.strftime("rig %Y-%m-%d %H.%M.%S.yaml"))
            self.camera = None
            self.context.model.set_rig(self.calibration.rig)

    def _solved(self, outcome: Calibration | Refusal) -> None:
        self.outcome = outcome
        self.changed.emit()

    def _replace(self, collection: Collection) -> None:
        self.left_out, self.camera, self._poses = frozenset(), None, {}
        self._change(collection)
        self._write(lambda progress: self._store.remove_other_photos(collection))

    def _change(self, collection: Collection) -> None:
        self.context.jobs.drop("solve")
        self.context.jobs.drop("calibration photos")
        self.collection, self.outcome = collection, None
        self._write(lambda progress: self._store.save(collection))
        self.changed.emit()

    def _write(self, work: Callable[[Progress], object]) -> None:
        self.context.jobs.start("keep views", work, finish=True)
