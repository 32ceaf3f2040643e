"""The left photo, where the operator marks what to measure."""

import numpy as np
from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter

from inspector_app.core.arrays import Array
from inspector_app.core.pair import Pair
from inspector_app.gui.inspect import photo_marks, shapes, wording
from inspector_app.gui.inspect.loupe import draw_loupe, find_match
from inspector_app.gui.inspect.marking import OUTLINE, PAN, Marking
from inspector_app.gui.model import Model
from inspector_app.gui.views.drawing import SELECTED, UNSELECTED, above, draw_line, draw_tag
from inspector_app.gui.views.image_view import CLICK_REACH, ImageView, cursor_xy
from inspector_app.measure.verdict import overall

_GRIP_REACH = 8
_ALARMS = {"fail": "#ff7a70", "undecided": "#e0a8ff"}
_Key, _Cursor = Qt.Key, Qt.CursorShape
_ARROWS = {
    _Key.Key_Left: (-1, 0),
    _Key.Key_Right: (1, 0),
    _Key.Key_Up: (0, -1),
    _Key.Key_Down: (0, 1),
}
_BOX_CURSORS = (
    *(_Cursor.SizeFDiagCursor, _Cursor.SizeBDiagCursor) * 2,
    *(_Cursor.SizeVerCursor, _Cursor.SizeHorCursor) * 2,
)


class PhotoEditor(ImageView):
    """The left button marks. Any other button pans, and so does the left one with Space held."""

    def __init__(self, model: Model, marking: Marking) -> None:
        super().__init__()
        self._model, self._marking = model, marking
        self._pair: Pair | None = None
        self._press_xy: Array | None = None  # on the screen, until it proves a click or a drag
        self._hover_xy: Array | None = None
        self._space = self._nudging = False
        self.overlays += [self._draw_entries, self._draw_gesture, self._draw_loupe]
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Left photo")
        model.changed.connect(self._follow_model)
        model.reconstruction_changed.connect(self.update)
        marking.changed.connect(self.update)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        marks = event.button() == Qt.MouseButton.LeftButton and not self._space
        self._press_xy = cursor_xy(event) if marks and self._markable else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        marking, xy = self._marking, self.to_image(cursor_xy(event))
        self._hover_xy, self._nudging = xy, False
        if (
            self._press_xy is not None
            and np.hypot(*(cursor_xy(event) - self._press_xy)) > CLICK_REACH
        ):
            start_xy, self._press_xy = self.to_image(self._press_xy), None
            if marking.start_drag(start_xy, self._reach):
                self._pressed_xy = None
        if marking.dragging:
            marking.drag(xy)
            return
        super().mouseMoveEvent(event)
        self.setCursor(self._cursor_at(xy))
        if marking.places_points or marking.draft:
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        pressed_xy, self._press_xy = self._press_xy, None
        if self._marking.dragging and event.button() == Qt.MouseButton.LeftButton:
            self._marking.drag(self.to_image(cursor_xy(event)))
            self._marking.end_drag()
        elif pressed_xy is not None:
            self._marking.click(self.to_image(pressed_xy), self._reach)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._marking.places_points:
            self._marking.finish()
        else:
            self.fit()

    def leaveEvent(self, event: QEvent) -> None:
        self._hover_xy, self._nudging = None, False
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = _Key(event.key())
        if key in _ARROWS:
            fine = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._nudging = True
            self._marking.nudge(np.array(_ARROWS[key]) * (0.1 if fine else 1))
        elif key in (_Key.Key_Return, _Key.Key_Enter):
            self._marking.finish()
        elif key == _Key.Key_Backspace:
            self._marking.remove_point()
        elif key == _Key.Key_Space:
            self._space = True
            self.setCursor(_Cursor.OpenHandCursor)
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._space &= event.key() != _Key.Key_Space or event.isAutoRepeat()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._space = self._nudging = False
        self.update()

    @property
    def _reach(self) -> float:
        return _GRIP_REACH / self.zoom

    @property
    def _markable(self) -> bool:
        return bool(self._model.shot and not self._model.waiting)

    def _follow_model(self) -> None:
        model = self._model
        pair = model.waiting[-1][1] if model.waiting else model.shot.pair if model.shot else None
        if pair is not self._pair:
            self._pair, self._press_xy = pair, None
            self.set_image(pair.left.rgb if pair else None)
            self.fit()
        self.update()

    def _cursor_at(self, xy: Array) -> Qt.CursorShape:
        if self._space or not self._markable:
            return _Cursor.OpenHandCursor
        grip = self._marking.grip(xy, self._reach)
        if grip is None:
            return _Cursor.OpenHandCursor if self._marking.tool == PAN else _Cursor.CrossCursor
        on_box = self._model.entries[grip.index].annotation.tool == "box"
        return (
            _BOX_CURSORS[grip.handle]
            if on_box and grip.handle is not None
            else _Cursor.SizeAllCursor
        )

    def _draw_entries(self, painter: QPainter) -> None:
        model, marking, labels = self._model, self._marking, []
        for entry in sorted(model.entries * self._markable, key=lambda e: e is model.entry):
            selected = entry is model.entry
            mark = marking.moved if selected and marking.moved else entry.annotation
            verdicts = model.inspection.verdicts(entry) if entry.measurement else ()
            alarm = _ALARMS.get(overall(verdicts) or "")
            screen_xy = self.to_screen(mark.points)
            colour = SELECTED if selected else alarm or UNSELECTED
            if mark is entry.annotation:
                photo_marks.draw_findings(painter, self, entry.result, colour, selected)
                tag = wording.tag(entry, selected, verdicts), above(screen_xy), alarm or colour
                labels.append(((selected, bool(alarm)), tag))
            photo_marks.draw_shape(painter, mark.tool, screen_xy, colour)
            if selected and marking.tool != OUTLINE:
                handles = shapes.handles(mark.tool, screen_xy)
                photo_marks.draw_handles(painter, handles, marking.active_handle)
        taken: list[QRectF] = []
        for _, tag in sorted(labels, key=lambda label: label[0], reverse=True):
            draw_tag(painter, *tag, taken)

    def _draw_gesture(self, painter: QPainter) -> None:
        marking = self._marking
        ahead = [self._hover_xy] if marking.draft and self._hover_xy is not None else []
        points = marking.stroke or marking.draft + ahead
        if points and marking.tool == OUTLINE:
            draw_line(painter, self.to_screen(points), "white")
        elif points:
            photo_marks.draw_shape(painter, marking.tool, self.to_screen(points), "white")

    def _draw_loupe(self, painter: QPainter) -> None:
        xy, point_mm = self._magnified_point()
        if xy is None or not (
            self._pair and self._model.shot and self._markable and self.holds(xy)
        ):
            return
        if point_mm is None:
            match = find_match(self._model.reconstruction, xy)
        else:
            match = self._model.shot.rig.project(point_mm[None])[1][0]
        draw_loupe(painter, self._pair, xy, match, self.to_screen(xy))

    def _magnified_point(self) -> tuple[Array | None, Array | None]:
        """Return the point that is being placed, with its position where that is measured."""
        marking, entry, handle = self._marking, self._model.entry, self._marking.active_handle
        if marking.draft and self._nudging:
            return marking.draft[-1], None
        if entry and entry.annotation.tool != "box" and handle is not None:
            if marking.moved:
                return np.array(marking.moved.points[handle]), None
            if self._nudging:
                measured = entry.result.points_mm
                known = measured is not None and len(measured) == len(entry.annotation.points)
                point_mm = measured[handle] if known and measured is not None else None
                return np.array(entry.annotation.points[handle]), point_mm
        return self._hover_xy if marking.places_points else None, None
