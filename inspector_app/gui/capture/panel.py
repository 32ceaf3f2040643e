"""The camera chooser with both eyes live, for any workspace."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from inspector_app.capture.pairing import StereoFrame
from inspector_app.capture.setup import SIMULATED, Setup
from inspector_app.core.board import Board
from inspector_app.core.pair import Pair
from inspector_app.gui.capture.chooser import CameraChooser, CameraControls
from inspector_app.gui.capture.session import camera_session
from inspector_app.gui.context import Context
from inspector_app.gui.views.drawing import draw_tag
from inspector_app.gui.views.image_view import ImageView
from inspector_app.gui.widgets import Banner, EmptyState, button, column, holder, row


class CameraPanel(QWidget):
    """`subject`, "board" or "part", is what the simulated camera should be shown.

    With a view to put `beside` them, the eyes stand one above the other.
    """

    frame = Signal(object)  # each StereoFrame that is shown

    def __init__(self, context: Context, subject: str = "", beside: QWidget | None = None) -> None:
        super().__init__()
        self.session, self._subject = camera_session(context), subject
        self.chooser, self.controls = CameraChooser(context), CameraControls(context)
        self.banner = Banner(closable=False)
        self.eyes = ImageView(), ImageView()
        for eye, name in zip(self.eyes, ("Left", "Right"), strict=True):
            eye.overlays.append(partial(draw_caption, text=name))
        views = row(*self.eyes, spacing=4)
        if beside:
            views = row(column(*self.eyes, spacing=4), beside, spacing=4)
            views.setStretch(0, 3)
            views.setStretch(1, 5)
        self._first = button(
            "Use the camera", lambda: self.choose(self._first_camera()), "capture", primary=True
        )
        self.try_simulated = button("Try the simulated camera", lambda: self.choose(SIMULATED))
        self._empty = EmptyState(
            "capture",
            "Choose a camera",
            "",
            self._first,
            self.try_simulated,
            button("Open a video…", self.chooser.choose_video),
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self._empty)
        self._pages.addWidget(holder(views))
        layout = column(self.chooser, self.banner, self._pages, self.controls)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.session.changed.connect(self._refresh)
        self.session.frame.connect(self._show_frame)
        self._refresh()

    def choose(self, camera: Setup) -> None:
        self.session.choose(camera)

    def capture(self, done: Callable[[Pair], object]) -> None:
        """Call back with a fresh, still, averaged pair."""
        self.session.capture(lambda capture: done(capture.pair))

    def set_subject(self, subject: str) -> None:
        self._subject = self.session.performance.subject = subject

    def show_board(self, board: Board) -> None:
        self.session.performance.board = board

    def next_pose(self) -> None:
        """Tell whoever holds the simulated board that this view has been taken."""
        self.session.performance.seen_enough = True

    def showEvent(self, event: QShowEvent) -> None:
        self.set_subject(self._subject)
        self.session.show_in(self, True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.session.show_in(self, False)

    def _first_camera(self) -> Setup:
        return Setup("usb", (self.session.cameras[0].key,))

    def _show_frame(self, frame: StereoFrame) -> None:
        if self.isVisible():
            self.eyes[0].set_image(frame.left)
            self.eyes[1].set_image(frame.right)
            self.frame.emit(frame)

    def _refresh(self) -> None:
        session = self.session
        self._pages.setCurrentIndex(session.setup is not None)
        self._first.setVisible(len(session.cameras) == 1)
        self._empty.text.setText(
            "Pick one from the list above: a side-by-side stereo camera, or the left one of two."
            if session.cameras
            else "None is plugged in. It will appear in the list above as soon as it is."
        )
        if problem := session.problem:
            self.banner.show_refusal(problem)
        elif session.stream and (departures := session.stream.departures):
            self.banner.show_message(" ".join(departures), "warning")
        else:
            self.banner.hide()
        if session.latest is None:
            for eye in self.eyes:
                eye.placeholder = "No picture" if problem else "Starting the camera…"
                eye.set_image(None)


def draw_caption(painter: QPainter, text: str) -> None:
    draw_tag(painter, text, np.array([0.0, 0.0]))
