"""The window's one camera. It runs while any panel shows it."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from inspector_app.capture.cameras import Camera, list_cameras
from inspector_app.capture.memory import Station, recall, remember
from inspector_app.capture.pairing import StereoFrame
from inspector_app.capture.setup import Setup
from inspector_app.capture.simulated import Performance
from inspector_app.capture.stream import Stream, open_stream
from inspector_app.capture.take import BURST, Capture, take_pair
from inspector_app.core.progress import Progress
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig
from inspector_app.gui.context import Context

_LOOK_MS, _LIST_MS, _REMEMBER_MS = 10, 1000, 500


class CameraSession(QObject):
    changed = Signal()  # the cameras, the set-up, its rig, the mode, the controls or the problem
    frame = Signal(object)  # a StereoFrame; those that come too fast are dropped

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context = context
        self.station: Station | None = recall()
        self.cameras: list[Camera] = []
        self.stream: Stream | None = None
        self.latest: StereoFrame | None = None
        self.performance = Performance()
        self._stopped: Stream | None = None
        self._viewers: set[QWidget] = set()
        self._seen: tuple[object, tuple[int, int]] | None = None  # where a frame last was; its size
        self._state: tuple[Any, ...] = ()
        self._looking, self._listing = (
            QTimer(self, interval=_LOOK_MS),
            QTimer(self, interval=_LIST_MS),
        )
        self._remembering = QTimer(self, interval=_REMEMBER_MS, singleShot=True)
        self._looking.timeout.connect(self._look)
        self._listing.timeout.connect(self._list)
        self._remembering.timeout.connect(self._remember)
        context.model.rig_changed.connect(self._adopt_rig)
        context.closing.connect(self._close)

    @property
    def setup(self) -> Setup | None:
        return self.station.setup if self.station else None

    @property
    def problem(self) -> Refusal | None:
        return self.stream.problem if self.stream else None

    def show_in(self, viewer: QWidget, shown: bool) -> None:
        was_shown = bool(self._viewers)
        self._viewers = self._viewers | {viewer} if shown else self._viewers - {viewer}
        if was_shown != bool(self._viewers):
            self._restart()

    def choose(self, camera: Setup) -> None:
        """Use a camera, as it was last set up and with its own rig."""
        if self._remembering.isActive():
            self._remember()
        self._seen = None
        station = recall(camera) or Station(camera)
        self._keep(station)
        self._restart()
        if station.own_rig:
            self._context.model.set_rig(station.own_rig)

    def change(self, **changes: Any) -> None:
        """Change the mode or the order of the eyes."""
        if self.station:
            self._keep(replace(self.station, setup=replace(self.station.setup, **changes)))
            self._restart()

    def swap(self) -> None:
        self.change(swapped=not (self.setup and self.setup.swapped))

    def set_control(self, name: str, value: int) -> None:
        if self.station and self.stream:
            self.stream.set_control(name, value)
            self._keep(replace(self.station, setup=self.stream.setup))

    def use_rig(self, rig: Rig) -> None:
        if self.station:
            self._keep(self.station.with_rig(rig))

    def capture(
        self,
        done: Callable[[Capture], object],
        failed: Callable[[Refusal], object] | None = None,
        burst: int = BURST,
        check: Callable[[Capture], object] = lambda capture: None,
    ) -> None:
        """Take a pair in the background, where `check` may still refuse it."""
        stream, pressed_s = self.stream, time.monotonic()
        if stream is None:
            raise Refusal("No camera is running.", "Choose one first.")

        def work(progress: Progress) -> Capture:
            capture = take_pair(stream, burst, progress, pressed_s)
            check(capture)
            return capture

        self._context.jobs.start("capture", work, done, title="Capturing", failed=failed)

    def _keep(self, station: Station) -> None:
        self.station = station
        self._remembering.start()
        self.changed.emit()

    def _remember(self) -> None:
        self._remembering.stop()
        if self.station:
            remember(self.station)

    def _adopt_rig(self) -> None:
        """A rig made or opened while looking through this camera is this camera's."""
        rig, workspace = self._context.model.rig, self._context.window.workspace
        if rig and self.station and self._seen and self._seen[0] is workspace:
            other_size = rig.image_size not in (None, self._seen[1])
            if not (other_size and self.station.own_rig):
                self.use_rig(rig)

    def _restart(self) -> None:
        self._context.jobs.drop("capture")
        if self.stream:
            self.stream.stop()
            self._stopped = self.stream
        self.stream = self.latest = None
        if self._viewers and self.setup:
            self.stream = open_stream(self.setup, self.performance, self._stopped)
        for timer in self._looking, self._listing:
            timer.start() if self._viewers else timer.stop()
        if self._viewers:
            self._list()
        self.changed.emit()

    def _look(self) -> None:
        stream = self.stream
        if stream is None:
            return
        frame, controls = stream.latest, stream.controls
        new, self.latest = frame is not self.latest, frame
        if "focus" in controls and "focus" not in stream.setup.controls:
            # So that it comes back to this focus after a restart, and both eyes share it.
            self.set_control("focus", controls["focus"].value)
        state = str(stream.problem), stream.mode, stream.modes, controls, frame is None
        if state != self._state:
            self._state = state
            self.changed.emit()
        if new and frame:
            self._seen = self._context.window.workspace, frame.size
            self.frame.emit(frame)

    def _list(self) -> None:
        def show(cameras: list[Camera]) -> None:
            if cameras != self.cameras:
                self.cameras = cameras
                self.changed.emit()

        self._context.jobs.start("cameras", lambda progress: list_cameras(), show, key="all")

    def _close(self) -> None:
        self._viewers.clear()
        self._restart()
        if self._stopped:
            self._stopped.close()
        if self._remembering.isActive():
            self._remember()


def camera_session(context: Context) -> CameraSession:
    return context.findChild(CameraSession) or CameraSession(context)
