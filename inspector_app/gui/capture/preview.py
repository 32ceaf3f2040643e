"""Keeps depth, hints and the rig's fit up with the newest frame. Older frames are dropped."""

import time
from functools import lru_cache, partial

from PySide6.QtCore import QObject, QTimer, Signal

from inspector_app.capture.hints import Hint, picture_hints
from inspector_app.capture.memory import Station
from inspector_app.capture.pairing import StereoFrame
from inspector_app.core.arrays import Array
from inspector_app.core.pair import Pair, Photo
from inspector_app.core.progress import Progress
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig
from inspector_app.gui.capture.session import camera_session
from inspector_app.gui.context import Context
from inspector_app.gui.views.drawing import Scale
from inspector_app.inspection.colours import value_range
from inspector_app.inspection.warm_up import warm_up
from inspector_app.stereo.live import LiveDepth, LiveView
from inspector_app.stereo.rig_fit import check_pair

_LOOK_MS = 5
_HINTS_EVERY_S, _FIT_EVERY_S = 0.5, 2.0
_HINTS, _FIT, _DEPTH = "live hints", "live fit", "live depth"
_live_depth = lru_cache(1)(LiveDepth)


class Preview(QObject):
    changed = Signal()

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._session = context.jobs, camera_session(context)
        self._timer = QTimer(self, interval=_LOOK_MS)
        self._timer.timeout.connect(self._look)
        self._reset(())

    def set_running(self, running: bool) -> None:
        self._timer.start() if running else self._timer.stop()
        self._reset(())

    def _reset(self, inputs: tuple[object, ...]) -> None:
        """Forget all that was found for another camera, rig or focus."""
        for name in _HINTS, _FIT, _DEPTH:
            self._jobs.drop(name)
        self._inputs = inputs
        self.view: LiveView | None = None
        self.colours: Array | None = None
        self.scale: Scale | None = None
        self.hints: tuple[Hint, ...] | None = None
        self.misfit: Refusal | None = None
        self._matched: StereoFrame | None = None
        self._hints_due_s = self._fit_due_s = 0.0
        self.changed.emit()

    def _look(self) -> None:
        frame, station, now = self._session.latest, self._session.station, time.monotonic()
        inputs: tuple[object, ...] = ()
        if frame and station:
            inputs = (
                self._session.stream,
                frame.size,
                station.rig,
                station.setup.controls.get("focus"),
            )
        if inputs != self._inputs:
            self._reset(inputs)
        if not (frame and station):
            return
        if now > self._hints_due_s and not self._jobs.busy(_HINTS):
            self._hints_due_s = now + _HINTS_EVERY_S
            self._jobs.start(
                _HINTS, lambda _: picture_hints(frame.left, frame.right), self._set_hints
            )
        if station.rig:
            self._follow(frame, station, station.rig, now)

    def _follow(self, frame: StereoFrame, station: Station, rig: Rig, now: float) -> None:
        jobs, fits_size = self._jobs, rig.image_size in (None, frame.size)
        # A moving scene can put the rows of two cameras apart, so only a still one is judged.
        if now > self._fit_due_s and (frame.still or not fits_size) and not jobs.busy(_FIT):
            self._fit_due_s = now + _FIT_EVERY_S
            check = partial(_check, frame, station, rig)
            jobs.start(_FIT, check, self._set_misfit, failed=self._set_misfit)
        if fits_size and not self.misfit and frame is not self._matched and not jobs.busy(_DEPTH):
            self._matched = frame
            depth = partial(_depth, frame, rig, self.scale, jobs.busy("preload"))
            jobs.start(_DEPTH, depth, self._set_depth, failed=self._set_misfit)

    def _set_hints(self, hints: tuple[Hint, ...]) -> None:
        self.hints = hints
        self.changed.emit()

    def _set_misfit(self, misfit: Refusal | None) -> None:
        self.misfit = misfit
        if misfit:
            self._jobs.drop(_DEPTH)
            self.view = self.colours = self.scale = None
        self.changed.emit()

    def _set_depth(self, result: tuple[LiveView, Array, Scale]) -> None:
        self.view, self.colours, self.scale = result
        self.changed.emit()


def _check(frame: StereoFrame, station: Station, rig: Rig, progress: Progress) -> None:
    station.check_focus()
    check_pair(Pair(Photo(frame.left), Photo(frame.right)), rig)


def _depth(
    frame: StereoFrame, rig: Rig, scale: Scale | None, preloading: bool, progress: Progress
) -> tuple[LiveView, Array, Scale]:
    if preloading:
        warm_up(progress)  # compiling here instead would stall the window
    view = _live_depth(rig, frame.size).view(frame.left, frame.right)
    low, high = value_range(view.depth_mm[::4, ::4])
    # The colours keep their meaning until the scene has changed a good deal.
    if scale is None or max(abs(low - scale.low), abs(high - scale.high)) > 0.25 * (high - low):
        scale = Scale("distance", low, high, "Distance, mm")
    return view, scale.colours(view.depth_mm), scale
