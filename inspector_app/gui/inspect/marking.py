"""Turning presses, drags and keys on the photo into edits. Positions are photo pixels."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from inspector_app.core.arrays import Array
from inspector_app.gui.inspect import shapes
from inspector_app.gui.model import Model
from inspector_app.measure.annotation import TOOLS, Annotation

PAN, OUTLINE = "pan", "outline"  # beside the measuring tools
_DRAWN_BY_DRAGGING = ("box", "length", "profile")
_HINTS = {
    PAN: "Drag to move the photo; the wheel zooms.",
    OUTLINE: "Draw along the true edge where the outline is wrong, or right round the defect.",
}


@dataclass(frozen=True)
class Grip:
    """An entry under the cursor, by one of its handles or as a whole."""

    index: int
    handle: int | None = None


class Marking(QObject):
    """The chosen tool and the gesture under way. The model hears of a gesture when it ends."""

    changed = Signal()
    added = Signal()

    def __init__(self, model: Model, parent: QObject) -> None:
        super().__init__(parent)
        self._model = model
        self.tool = "box"
        self.draft: list[Array] = []  # the points of a mark that is not complete
        self.stroke: list[Array] = []  # the drag that draws a box, a line or an outline
        self.moved: Annotation | None = None  # the selected one, as it is being dragged
        self.active_handle: int | None = None  # what the arrow keys move
        self.strayed = False  # the last gesture missed the photo
        self._gripped_xy: Array | None = None
        self._subject: tuple[object, ...] = (None, None, None)
        model.changed.connect(self._follow_model)

    @property
    def hint(self) -> str:
        if self.strayed:
            return "That lies outside the photo. Mark it on the photo."
        if self.tool in _HINTS:
            return _HINTS[self.tool]
        tool = TOOLS[self.tool]
        if not self.draft:
            return tool.hint
        if tool.fewest_points == tool.most_points:
            return f"{tool.hint} {len(self.draft)} of {tool.most_points} are marked."
        return f"{tool.hint} Enter or a double click ends it."

    @property
    def places_points(self) -> bool:
        return self.tool in TOOLS and self.tool != "box"

    @property
    def dragging(self) -> bool:
        return bool(self.stroke) or self._gripped_xy is not None

    def choose(self, tool: str) -> None:
        self.tool = tool
        self._reset()

    def cancel(self) -> bool:
        """Give up the gesture, else go back to the box tool. Return whether there was anything."""
        if self.draft or self.dragging:
            self._reset()
        elif self.tool != "box":
            self.choose("box")
        else:
            return False
        return True

    def grip(self, xy: Array, reach: float) -> Grip | None:
        """Return what a drag from here would move."""
        model = self._model
        if self.draft or self.tool == OUTLINE:
            return None
        marks = [(e.annotation.tool, np.array(e.annotation.points)) for e in model.entries]
        if model.selection is not None:
            misses = np.hypot(*(shapes.handles(*marks[model.selection]) - xy).T)
            if misses.min() <= reach:
                return Grip(model.selection, int(misses.argmin()))
        for index, (tool, points) in reversed(list(enumerate(marks))):
            if self.places_points and (index != model.selection or tool == "box"):
                continue
            misses = np.hypot(*(points - xy).T)
            if tool != "box" and misses.min() <= reach:
                return Grip(index, int(misses.argmin()))
            if shapes.distance_to_path(shapes.path(tool, points), xy) <= reach:
                return Grip(index)
        inside_selected = self.tool == "box" and model.selection in self._boxes_round(xy)
        return Grip(model.selection) if inside_selected and model.selection is not None else None

    def click(self, xy: Array, reach: float) -> None:
        grip = self.grip(xy, reach)
        if self.places_points and not (grip and grip.handle is not None):
            self.add_point(xy)
        elif self.tool != OUTLINE:
            self._model.select(grip.index if grip else next(iter(self._boxes_round(xy)), None))
            self.active_handle = grip.handle if grip else None
            self.changed.emit()

    def add_point(self, xy: Array) -> None:
        """Mark a point, on the photo or through the cloud."""
        if self._off_photo(xy[None]):
            return
        self.draft.append(shapes.snapped(self.tool, np.clip(xy, 0, self._photo_size - 1)))
        if len(self.draft) == TOOLS[self.tool].most_points:
            self.finish()
        self.changed.emit()

    def remove_point(self) -> None:
        del self.draft[-1:]
        self.changed.emit()

    def finish(self) -> None:
        if self.draft and len(self.draft) >= TOOLS[self.tool].fewest_points:
            self._add(np.array(self.draft))

    def start_drag(self, xy: Array, reach: float) -> bool:
        """Return whether the drag is a gesture; if not, it pans."""
        if grip := self.grip(xy, reach):
            self._model.select(grip.index)
            self.active_handle, self._gripped_xy = grip.handle, xy
        elif self.tool in (*_DRAWN_BY_DRAGGING, OUTLINE) and not self.draft:
            self.stroke = [xy]
        return self.dragging

    def drag(self, xy: Array) -> None:
        if self.stroke:
            self.stroke[len(self.stroke) if self.tool == OUTLINE else 1 :] = [xy]
        elif self._gripped_xy is not None and (entry := self._model.entry):
            shift, size = xy - self._gripped_xy, self._photo_size
            self.moved = shapes.shifted(entry.annotation, self.active_handle, shift, size)
        self.changed.emit()

    def end_drag(self) -> None:
        stroke, moved, entry = np.array(self.stroke), self.moved, self._model.entry
        self._reset()
        if moved and entry and moved != entry.annotation:
            self._model.edit_entry("Move measurement", annotation=moved)
        elif len(stroke) > 1 and self.tool == OUTLINE:
            self._correct_outline(stroke)
        elif len(stroke) > 1 and not self._off_photo(stroke):
            self._add(shapes.snapped(self.tool, np.clip(stroke, 0, self._photo_size - 1)))

    def nudge(self, step: Array) -> None:
        """Move the newest point of a draft, else the active handle, else the selected mark."""
        if self.draft:
            moved_xy = np.clip(self.draft[-1] + step, 0, self._photo_size - 1)
            self.draft[-1] = shapes.snapped(self.tool, moved_xy)
        elif (entry := self._model.entry) and not self.dragging:
            moved = shapes.shifted(entry.annotation, self.active_handle, step, self._photo_size)
            if moved != entry.annotation:
                self._model.edit_entry("Nudge", merge="nudge", annotation=moved)
        self.changed.emit()

    @property
    def _photo_size(self) -> Array:
        return np.array(self._model.shot.pair.left.size if self._model.shot else (1, 1))

    def _off_photo(self, points: Array) -> bool:
        off = (points.max(axis=0) < -0.5).any() or (points.min(axis=0) > self._photo_size).any()
        self.strayed = bool(off)
        self.changed.emit()
        return self.strayed

    def _boxes_round(self, xy: Array) -> list[int]:
        """Return the boxes that hold a point, the smallest first."""
        marks = enumerate(entry.annotation for entry in self._model.entries)
        boxes = {index: np.sort(mark.points, axis=0) for index, mark in marks if mark.tool == "box"}
        round_it = [i for i, (low, high) in boxes.items() if ((low <= xy) & (xy <= high)).all()]
        return sorted(round_it, key=lambda index: np.ptp(boxes[index], axis=0).prod())

    def _add(self, points: Array) -> None:
        box = self.tool == "box"
        self._reset()
        points = np.sort(points, axis=0) if box else points
        self._model.add_entry(Annotation(self.tool, shapes.as_points(points)))
        self.active_handle = None if box else len(points) - 1
        self.added.emit()

    def _correct_outline(self, stroke: Array) -> None:
        entry = self._model.entry
        assert entry
        mark = entry.annotation
        old = np.array(mark.outline) if mark.outline else entry.result.outline_xy
        if outline := shapes.redrawn(old, np.clip(stroke, *np.sort(mark.points, axis=0))):
            self._model.edit_entry("Correct outline", annotation=replace(mark, outline=outline))

    def _reset(self) -> None:
        self.draft, self.stroke, self.moved, self._gripped_xy = [], [], None, None
        self.strayed = False
        self.changed.emit()

    def _follow_model(self) -> None:
        """End a gesture whose subject has changed under it, as by an undo."""
        model, (old_pair, old_selection, old_mark) = self._model, self._subject
        pair, mark = model.shot and model.shot.pair, model.entry and model.entry.annotation
        self._subject = pair, model.selection, mark
        elsewhere = pair is not old_pair or model.selection != old_selection
        alike = isinstance(old_mark, Annotation) and mark and mark.tool == old_mark.tool
        if elsewhere or not (mark and alike and (self.active_handle or 0) < _handle_count(mark)):
            self.active_handle = None
        if self.tool == OUTLINE and (elsewhere or not alike):
            self.choose("box")
        elif pair is not old_pair or (self._gripped_xy is not None and mark is not old_mark):
            self._reset()


def _handle_count(mark: Annotation) -> int:
    return len(shapes.handles(mark.tool, np.array(mark.points)))
