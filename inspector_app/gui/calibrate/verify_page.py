"""Step 4, and the start of a shift: measure a known length with the current rig."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFormLayout, QStackedWidget, QWidget

from inspector_app.calibration.summary import baseline, verification_advice, verification_text
from inspector_app.capture.setup import SIMULATED
from inspector_app.capture.simulated import MARKS_APART_MM
from inspector_app.core.pair import Pair
from inspector_app.core.pair_names import find_pairs
from inspector_app.core.photo_files import read_pair
from inspector_app.core.progress import Progress
from inspector_app.core.rig import Rig
from inspector_app.core.rig_file import write_rig
from inspector_app.gui.amounts import parse_amount
from inspector_app.gui.calibrate.parts import length_field, page_layout
from inspector_app.gui.capture.panel import CameraPanel
from inspector_app.gui.context import Context
from inspector_app.gui.views.drawing import SELECTED, draw_dots, draw_line
from inspector_app.gui.views.image_view import ImageView
from inspector_app.gui.widgets import Banner, Part, button, label, row, rule

_STEPS = (
    "1. Hold something whose length you know, such as a steel rule, at the working distance. "
    "Do not use the board: it cannot show that it was printed to the wrong size.\n"
    "2. Take a picture, zoom in with the wheel, and click both ends.\n"
    "3. Enter the length, and check it."
)
_SHOWN_CHECKS = 4


class VerifyPage(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._pair: Pair | None = None
        self._ends: list[tuple[float, float]] = []
        self.camera, self.photo = CameraPanel(context, "part"), ImageView()
        self.photo.clicked.connect(self._mark)
        self.photo.overlays.append(self._draw)
        self._main = QStackedWidget()
        self._main.addWidget(self.camera)
        self._main.addWidget(self.photo)
        self.known = length_field(str(context.settings.value("known length", "")))
        self.known_u95 = length_field(str(context.settings.value("known length u95", "0.05")))
        form = QFormLayout()
        form.addRow("Known length, mm", self.known)
        form.addRow("Known to ±, mm", self.known_u95)
        self.outcome, self.history = Banner(closable=False), label(role="muted")
        marks = f"The simulated part has two small rust spots, {MARKS_APART_MM:g} mm apart."
        self._practice = label(marks, "muted")
        self._shutter = button("Take the picture", self._take_picture, "capture")
        self._check = button("Check the length", self._verify, primary=True)
        self._save = button("Save the rig…", lambda: save_rig(context), "save")
        self._leave = button("Go to Capture", lambda: context.show_workspace("Capture"))
        sources = row(self._shutter, button("Open a pair…", self._choose_pair, "open"))
        side: list[Part] = [
            label("Verify the rig", "title"),
            label(_STEPS),
            self._practice,
            sources,
            form,
            self._check,
        ]
        side += [self.outcome, rule(), self.history]
        self.setLayout(page_layout(self._main, [*side, None], [row(self._save, self._leave)]))
        context.model.rig_changed.connect(self._inputs_changed)
        self.camera.session.changed.connect(self._refresh)
        for field in (self.known, self.known_u95):
            field.textChanged.connect(self._inputs_changed)
        self._refresh()

    def open_pair(self, paths: Sequence[Path]) -> None:
        rig = self._context.model.rig

        def read(progress: Progress) -> Pair:
            named = find_pairs(paths).pairs[0].paths if len(paths) > 1 else ()
            files = named if len(named) == 2 else paths[:2]
            return read_pair(*files, eye_size=rig.image_size if rig else None)

        self._context.jobs.start("verification pair", read, self.show_pair, title="Opening")

    def show_pair(self, pair: Pair | None) -> None:
        self._pair, self._ends = pair, []
        self.photo.set_image(pair.left.rgb if pair else None)
        self.photo.fit()
        self._main.setCurrentIndex(pair is not None)
        self._inputs_changed()

    def _choose_pair(self) -> None:
        if paths := self._context.choose_files("Open a pair that shows the known length"):
            self.open_pair(paths)

    def _take_picture(self) -> None:
        if self._pair:
            self.show_pair(None)
        else:
            self.camera.capture(self.show_pair)

    def _mark(self, x: float, y: float) -> None:
        """Mark an end. A third click moves the nearer one."""
        if len(self._ends) == 2:
            del self._ends[int(np.linalg.norm(np.subtract(self._ends, (x, y)), axis=1).argmin())]
        self._ends.append((x, y))
        self.photo.update()
        self._inputs_changed()

    def _verify(self) -> None:
        known, known_u95 = (parse_amount(field.text()) for field in (self.known, self.known_u95))
        pair, rig, ends = self._pair, self._context.model.rig, tuple(self._ends)
        assert pair and rig
        self._context.settings.setValue("known length", self.known.text())
        self._context.settings.setValue("known length u95", self.known_u95.text())

        def work(progress: Progress) -> Rig:
            from inspector_app.measure.verification import verify
            from inspector_app.stereo.reconstruct import reconstruct

            return verify(reconstruct(pair, rig, progress=progress), ends, known, known_u95)

        self._context.jobs.start(
            "verify", work, self._keep, title="Verifying", failed=self.outcome.show_refusal
        )

    def _keep(self, rig: Rig) -> None:
        self._context.model.set_rig(rig)
        check = rig.verifications[-1]
        text = f"{verification_text(check)}. {verification_advice(check)}"
        self.outcome.show_message(text.strip(), "good" if check.passed else "bad")
        self._check.setEnabled(False)

    def _inputs_changed(self) -> None:
        self._context.jobs.drop("verify")
        self.outcome.hide()
        self._refresh()

    def _refresh(self) -> None:
        rig = self._context.model.rig
        self._shutter.setText("Take another" if self._pair else "Take the picture")
        self._practice.setVisible(SIMULATED.same_camera(self.camera.session.setup))
        self._shutter.setEnabled(bool(self._pair or self.camera.session.latest))
        ready = rig and len(self._ends) == 2 and self.known.text().strip()
        self._check.setEnabled(bool(ready) and self.outcome.isHidden())
        self._save.setEnabled(rig is not None)
        if rig:
            checks = [f"{verification_text(c)}." for c in rig.verifications[::-1][:_SHOWN_CHECKS]]
            lines = [f"The current rig has a baseline of {baseline(rig)}."]
            lines += ["Its checks:", *checks] if checks else ["It has not been verified."]
            self.history.setText("\n".join(lines))

    def _draw(self, painter: QPainter) -> None:
        if self._ends:
            ends = self.photo.to_screen(self._ends)
            draw_line(painter, ends, SELECTED)
            draw_dots(painter, ends, SELECTED, 3)


def save_rig(context: Context) -> None:
    rig = context.model.rig
    if rig and (path := context.choose_target("Save the rig", "rig.yaml", "Rig (*.yaml)")):
        write_rig(rig, path)
        context.notify(f"Saved {path.name}.")
