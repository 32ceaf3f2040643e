"""The side panel of Capture: the numbers and the advice for the present view."""

from PySide6.QtWidgets import QWidget

from inspector_app.capture.hints import BARE, BLUR, DARK, GLARE, Hint
from inspector_app.capture.pairing import StereoFrame
from inspector_app.core.rig import Rig
from inspector_app.gui.widgets import Glyph, column, holder, label, row
from inspector_app.measure.planner import expected_u95_mm

_UNKNOWN = "–"


class Readout(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.distance, self.uncertainty, self.range = (label(_UNKNOWN, "value") for _ in range(3))
        self.motion, self.rig = label(_UNKNOWN), label(_UNKNOWN)
        self._hints = {
            hint: _advice("warning", hint.name, hint.remedy) for hint in (DARK, GLARE, BLUR, BARE)
        }
        self._fine = _advice("pass", "The picture is good", "Bright, sharp and textured.")
        figures = {
            "Distance to the middle": self.distance,
            "Expected U95 of one point's depth": self.uncertainty,
            "Range under the cursor": self.range,
            "Scene": self.motion,
            "This camera's rig": self.rig,
        }
        rows = [column(label(title, "small"), value, spacing=0) for title, value in figures.items()]
        self.setLayout(column(*rows, self._fine, *self._hints.values(), None, spacing=10))
        self.show_hints(None)

    @property
    def hints(self) -> list[Hint]:
        return [hint for hint, widget in self._hints.items() if not widget.isHidden()]

    def show_distance(self, distance_mm: float | None, rig: Rig | None) -> None:
        if distance_mm is None or rig is None:
            self.distance.setText(_UNKNOWN)
            self.uncertainty.setText(_UNKNOWN)
            return
        self.distance.setText(f"{distance_mm:.0f} mm")
        u95 = expected_u95_mm(rig, distance_mm)
        self.uncertainty.setText(f"± {u95:.2g} mm" if u95 < 99 else f"± {u95:.0f} mm")

    def show_rig(self, rig: Rig | None) -> None:
        size = " at {}×{}".format(*rig.image_size) if rig and rig.image_size else ""
        self.rig.setText(f"{rig.baseline_mm:.1f} mm baseline{size}" if rig else _UNKNOWN)

    def show_range(self, range_mm: float | None) -> None:
        self.range.setText(_UNKNOWN if range_mm is None else f"{range_mm:.0f} mm")

    def show_motion(self, frame: StereoFrame | None) -> None:
        text = _UNKNOWN if frame is None else "Still" if frame.still else "Moving"
        if frame and frame.skew_s is not None:
            text += f"; the eyes are {1000 * frame.skew_s:.0f} ms apart"
        self.motion.setText(text)

    def show_hints(self, hints: tuple[Hint, ...] | None) -> None:
        self._fine.setVisible(hints == ())
        for hint, widget in self._hints.items():
            widget.setVisible(hint in (hints or ()))


def _advice(icon: str, title: str, text: str) -> QWidget:
    words = column(label(title, "heading"), label(text, "small"), spacing=0)
    layout = row(column(Glyph(icon, "good" if icon == "pass" else icon), None), words)
    layout.setStretch(1, 1)
    return holder(layout)
