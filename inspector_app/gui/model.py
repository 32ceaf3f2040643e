"""The one owner of the open inspection. Views send it edits and redraw from it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from inspector_app.core.pair import Pair
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig
from inspector_app.core.version import __version__
from inspector_app.gui.computing import Computing
from inspector_app.gui.jobs import Jobs
from inspector_app.inspection.document import Entry, Inspection, Shot, now
from inspector_app.measure.annotation import Annotation
from inspector_app.measure.measurement import Measurement
from inspector_app.stereo.reconstruction import Reconstruction

_UNDO_STEPS = 500
_DECIDE_THE_NUMBERS = {"pair", "rig", "settings", "rig_uncertainty", "imported_disparity"}


@dataclass(frozen=True)
class _State:
    inspection: Inspection
    shot_index: int = 0
    selection: int | None = None


class _Edit(QUndoCommand):
    """Holds the state on the other side of an edit.

    Undo and redo both exchange it for the model's, so results that arrived meanwhile are kept.
    """

    def __init__(self, text: str, model: Model, state: _State, merge: object) -> None:
        super().__init__(text)
        self._model, self._state, self._merge = model, state, merge
        self._place = model._state

    def redo(self) -> None:
        # Come back to where the edit was made, wherever the user has looked since.
        left = replace(self._place, inspection=self._model.inspection)
        self._model._state, self._place, self._state = self._state, self._state, left

    undo = redo

    def id(self) -> int:
        return -1 if self._merge is None else 1

    def mergeWith(self, later: QUndoCommand) -> bool:
        return isinstance(later, _Edit) and later._merge == self._merge


class Model(QObject):
    changed = Signal()  # the inspection, the current shot, the selection or the saved state
    reconstruction_changed = Signal()  # it, or the reason why there is none
    rig_changed = Signal()

    def __init__(self, jobs: Jobs, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._state = _State(Inspection())
        self.path: Path | None = None
        self.rig: Rig | None = None  # for the next pair; each shot keeps its own
        self.waiting: tuple[tuple[str, Pair], ...] = ()  # named pairs that have no rig yet
        self.undo_stack = QUndoStack(self, undoLimit=_UNDO_STEPS)
        self.computing = Computing(self, jobs)
        self.undo_stack.indexChanged.connect(self._announce)

    @property
    def inspection(self) -> Inspection:
        return self._state.inspection

    @property
    def shot_index(self) -> int:
        return self._state.shot_index

    @property
    def shot(self) -> Shot | None:
        return self.inspection.shots[self.shot_index] if self.inspection.shots else None

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.shot.entries if self.shot else ()

    @property
    def selection(self) -> int | None:
        return self._state.selection

    @property
    def entry(self) -> Entry | None:
        return None if self.selection is None else self.entries[self.selection]

    @property
    def reconstruction(self) -> Reconstruction | None:
        """The current shot's, for its present inputs; never an older one."""
        return self.computing.reconstruction

    @property
    def refusal(self) -> Refusal | None:
        """Why the current shot has no reconstruction, unless one is on its way."""
        return self.computing.refusal

    @property
    def modified(self) -> bool:
        return not self.undo_stack.isClean()

    @property
    def settled(self) -> bool:
        """Whether every entry of every shot has its result."""
        return all(entry.measurement for shot in self.inspection.shots for entry in shot.entries)

    def load(
        self, inspection: Inspection, path: Path | None = None, modified: bool = False
    ) -> None:
        """Replace the open inspection. Its stored results stay as they are."""
        first = 0 if inspection.shots and inspection.shots[0].entries else None
        self._state, self.path, self.waiting = _State(inspection, 0, first), path, ()
        self.undo_stack.clear()
        if modified:
            self.undo_stack.resetClean()
        self._announce()

    def mark_saved(self, path: Path, inspection: Inspection) -> None:
        """Record a save. Edits made while it was being written still count as unsaved."""
        self.path = path
        if inspection is self.inspection:
            self.undo_stack.setClean()
        else:
            self.undo_stack.resetClean()
        self.changed.emit()

    def set_rig(self, rig: Rig) -> None:
        """Choose the rig for the pairs to come. Open shots keep theirs until it is applied."""
        self.rig = rig
        self.rig_changed.emit()
        waiting, self.waiting = self.waiting, ()
        for name, pair in waiting:
            self.add_pair(name, pair, keep=True)

    def select(self, index: int | None) -> None:
        if index != self.selection:
            self._state = replace(self._state, selection=index)
            self.changed.emit()

    def show_shot(self, index: int) -> None:
        if index != self.shot_index:
            first = 0 if self.inspection.shots[index].entries else None
            self._state = _State(self.inspection, index, first)
            self._announce()

    def edit(self, text: str, inspection: Inspection, merge: object = None, **place: Any) -> None:
        """Make one undoable change. Successive edits with an equal `merge` undo as one."""
        state = replace(self._state, inspection=inspection, **place)
        index = max(min(state.shot_index, len(inspection.shots) - 1), 0)
        count = len(inspection.shots[index].entries) if inspection.shots else 0
        kept = state.selection if state.selection in range(count) else None
        self.undo_stack.push(_Edit(text, self, _State(inspection, index, kept), merge))

    def edit_shot(self, text: str, **changes: Any) -> None:
        """Change the current shot. Results that the change outdates go, and are computed anew."""
        if self.shot:
            if changes.keys() & _DECIDE_THE_NUMBERS:
                changes["entries"] = self.shot.without_results().entries
            self.edit(text, self._with_shot(self.shot_index, **changes))

    def compute_again(self) -> None:
        if self.shot:
            self.edit_shot("Compute again", settings=replace(self.shot.settings))

    def add_pair(self, name: str, pair: Pair, rig: Rig | None = None, keep: bool = False) -> None:
        """Add a pair to the inspection and show it. With no rig at all, it waits for one.

        Pairs that were only looked at, such as a sample, make way unless told to `keep` them.
        """
        rig = rig or self.rig
        if rig is None:
            self.waiting += ((name, pair),)
            self.changed.emit()
            return
        worked_on = self.inspection.shots and (keep or self.modified or self.path)
        base = self.inspection if worked_on else replace(self.inspection, shots=(), time=now())
        shots = (*base.shots, Shot(_unused(name, {shot.name for shot in base.shots}), pair, rig))
        self.edit("Add pair", replace(base, shots=shots), shot_index=len(shots) - 1, selection=None)

    def apply_rig(self, rig: Rig, every_shot: bool = False) -> None:
        shots = tuple(
            replace(shot.without_results(), rig=rig) if every_shot or shot is self.shot else shot
            for shot in self.inspection.shots
        )
        self.edit("Apply rig", replace(self.inspection, shots=shots))

    def drop_waiting(self) -> None:
        self.waiting = ()
        self.changed.emit()

    def remove_shot(self) -> None:
        shots = tuple(shot for shot in self.inspection.shots if shot is not self.shot)
        self.edit("Remove pair", replace(self.inspection, shots=shots), selection=None)

    def add_entry(self, annotation: Annotation) -> None:
        if self.shot:
            entries = self.shot.with_annotations(annotation).entries
            added = self._with_shot(self.shot_index, entries=entries)
            self.edit(f"Add {entries[-1].name}", added, selection=len(entries) - 1)

    def edit_entry(self, text: str, merge: object = None, **changes: Any) -> None:
        """Change the selected entry. A new annotation is measured anew."""
        if "annotation" in changes:
            changes["measurement"] = None
        entries = tuple(replace(e, **changes) if e is self.entry else e for e in self.entries)
        place = None if merge is None else (merge, self.shot_index, self.selection)
        self.edit(text, self._with_shot(self.shot_index, entries=entries), place)

    def remove_entry(self) -> None:
        if self.entry and self.selection is not None:
            entries = tuple(entry for entry in self.entries if entry is not self.entry)
            fewer = self._with_shot(self.shot_index, entries=entries)
            self.edit("Delete measurement", fewer, selection=min(self.selection, len(entries) - 1))

    def store_result(self, shot_index: int, entry: Entry, measurement: Measurement) -> None:
        """Fill in a result. That is no edit: it follows from the inputs."""
        old = self.inspection.shots[shot_index].entries
        entries = tuple(replace(e, measurement=measurement) if e is entry else e for e in old)
        filled = replace(self._with_shot(shot_index, entries=entries), software_version=__version__)
        self._state = replace(self._state, inspection=filled)
        self._announce()

    def _with_shot(self, index: int, **changes: Any) -> Inspection:
        shots = list(self.inspection.shots)
        shots[index] = replace(shots[index], **changes)
        return replace(self.inspection, shots=tuple(shots))

    def _announce(self) -> None:
        self.computing.catch_up()
        self.changed.emit()


def _unused(name: str, taken: set[str]) -> str:
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 2))
    return next(candidate for candidate in (name, *numbered) if candidate not in taken)
