"""Capture: both eyes and the depth live, and one key that takes a pair into Inspect."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from inspector_app.capture.memory import Refocused
from inspector_app.capture.setup import Setup
from inspector_app.capture.take import BURST, Capture
from inspector_app.capture.video import VIDEO_SUFFIXES
from inspector_app.core.refusal import Refusal
from inspector_app.gui.capture.panel import CameraPanel, draw_caption
from inspector_app.gui.capture.preview import Preview
from inspector_app.gui.capture.readout import Readout
from inspector_app.gui.context import Context
from inspector_app.gui.views.image_view import ImageView
from inspector_app.gui.widgets import Banner, Slot, button, column, holder, row, scrolling
from inspector_app.stereo.rig_fit import EyesExchanged, RigMisfit, check_pair

_SIDE_WIDTH = 290


class CaptureWorkspace(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.depth_view = ImageView()
        self.depth_view.overlays.append(partial(draw_caption, text="Live depth"))
        self.panel = CameraPanel(context, "part", beside=self.depth_view)
        self.session = self.panel.session
        self.preview = Preview(context, self)
        self.banner, self.readout = Banner(closable=False), Readout()
        self.shutter = button("Capture  (Space)", self.capture, "capture", primary=True)
        self.shutter.setMinimumHeight(40)
        self.average = QCheckBox(f"Average {BURST} frames while still")
        self.average.setChecked(True)
        self._cursor_xy: tuple[float, float] | None = None
        self._shown: tuple[object, ...] = ()

        side = holder(
            column(self.shutter, self.average, scrolling(self.readout), margin=12, spacing=12),
            "side",
        )
        side.setFixedWidth(_SIDE_WIDTH)
        main = column(self.banner, self.panel, margin=10)
        main.setStretch(1, 1)
        self.setLayout(row(main, side, spacing=0))
        self._key = QShortcut(QKeySequence("Space"), self, self.capture, autoRepeat=False)
        self.panel.frame.connect(self.readout.show_motion)
        self.panel.eyes[0].hovered.connect(lambda xy: self._point_at(xy, 1))
        self.depth_view.hovered.connect(
            lambda xy: self._point_at(xy, self.preview.view.shrink if self.preview.view else 1)
        )
        self.preview.changed.connect(self._show_preview)
        for signal in self.session.changed, self.preview.changed, context.model.rig_changed:
            signal.connect(self._refresh)
        self._refresh()

    def capture(self) -> None:
        """Take a pair and open it in Inspect, unless it is shown not to fit the camera's rig."""
        station = self.session.station
        if not (station and self.shutter.isEnabled()):
            return
        rig = station.rig

        def check(capture: Capture) -> None:
            station.check_focus()
            if rig:
                check_pair(capture.pair, rig)

        def show(capture: Capture) -> None:
            self._context.window.banner.hide()
            self._context.show_workspace("Inspect")
            self._context.model.add_pair(time.strftime("Capture %H.%M.%S"), capture.pair, rig)
            self._context.notify(f"Captured: {capture}.")

        def refuse(refusal: Refusal) -> None:
            self._context.refuse(refusal, self._remedies(refusal))

        self.session.capture(show, refuse, BURST if self.average.isChecked() else 1, check)

    def open_files(self, paths: list[Path]) -> bool:
        is_video = len(paths) == 1 and paths[0].suffix.lower() in VIDEO_SUFFIXES
        if is_video:
            self.session.choose(Setup("video", (str(paths[0]),)))
        return is_video

    def showEvent(self, event: QShowEvent) -> None:
        self.preview.set_running(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.preview.set_running(False)

    def _refresh(self) -> None:
        station, live = self.session.station, self.session.latest is not None
        rig, misfit = station.rig if station else None, self.preview.misfit
        for trigger in self.shutter, self._key:
            trigger.setEnabled(live and rig is not None)
        if not live:
            self.readout.show_motion(None)
        state = live, rig, str(misfit), self._context.model.rig
        if state == self._shown:
            return  # new buttons would take the place of those being pressed
        self._shown = state
        self.readout.show_rig(rig)
        if live and rig is None:
            text = "This camera has no rig yet. Depth and measurements need one."
            self.banner.show_message(text, "info", self._remedies(None))
        elif live and misfit:
            self.banner.show_refusal(misfit, self._remedies(misfit))
        else:
            self.banner.hide()
        reason = "Depth needs a rig that fits." if misfit or not rig else "Preparing the depth…"
        self.depth_view.placeholder = reason if live else ""
        self.depth_view.update()

    def _remedies(self, refusal: Refusal | None) -> dict[str, Slot]:
        station, remedies = self.session.station, dict[str, Slot]()
        if isinstance(refusal, EyesExchanged):
            return {"Swap the eyes": self._swap}
        if isinstance(refusal, Refocused) and station and station.rig_focus is not None:
            remedies["Set it back"] = partial(self.session.set_control, "focus", station.rig_focus)
        if refusal is None or isinstance(refusal, RigMisfit | Refocused):
            remedies["Calibrate"] = partial(self._context.show_workspace, "Calibrate")
            remedies["Open a rig…"] = self._context.window.opening.choose_rig
        if refusal is None and (rig := self._context.model.rig):
            remedies["Use the current rig"] = partial(self.session.use_rig, rig)
        return remedies

    def _swap(self) -> None:
        self._context.window.banner.hide()
        self.session.swap()

    def _point_at(self, xy: tuple[float, float] | None, shrink: int) -> None:
        self._cursor_xy = xy and ((xy[0] + 0.5) * shrink - 0.5, (xy[1] + 0.5) * shrink - 0.5)
        self._show_range()

    def _show_range(self) -> None:
        view = self.preview.view
        self.readout.show_range(
            view.range_at(self._cursor_xy) if view and self._cursor_xy else None
        )

    def _show_preview(self) -> None:
        preview, station = self.preview, self.session.station
        self.depth_view.set_image(preview.colours)
        self.depth_view.set_scale(preview.scale)
        distance_mm = preview.view.distance_mm if preview.view else None
        self.readout.show_distance(distance_mm, station.rig if station else None)
        self.readout.show_hints(preview.hints)
        self._show_range()
