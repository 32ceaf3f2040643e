"""The rig planner: depth uncertainty against distance, for a rig or for typed figures."""

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLineEdit, QWidget

from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig
from inspector_app.gui import theme
from inspector_app.gui.amounts import parse_amount
from inspector_app.gui.views.plot import Plot
from inspector_app.gui.widgets import Banner, button, card, column, label, row
from inspector_app.measure import planner
from inspector_app.measure.planner import Prospect, Resolution, RigPlan, length_text

_OF_THE_RIG = {
    "Focal length, px": 1400,
    "Baseline, mm": 60,
    "Photo width, px": planner.USUAL_SIZE[0],
    "Photo height, px": planner.USUAL_SIZE[1],
}
_OF_THE_JOB = {
    "Matcher noise, px": planner.USUAL_NOISE_PX,
    "Depth to resolve, mm": planner.USUAL_TARGET_MM,
    "Working distance, mm": 300,
}
_FIGURES = ("Depth U95", "Pixel footprint", "Overlap", "Nearest distance")
_ASSUMED = (
    f"Matte metal gives about {planner.USUAL_NOISE_PX} px of noise in a window "
    f"{planner.USUAL_WINDOW_PX} px wide; paint and gloss give more. Focus and the calibration's "
    "own error are left out. At the nearest distance the cameras share half of the view."
)


class PlannerDialog(QDialog):
    def __init__(self, rig: Rig | None, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Plan a rig")
        self._rig = rig
        self.use_rig = QCheckBox("Use the loaded rig")
        self.use_rig.setEnabled(rig is not None)
        self.use_rig.setChecked(rig is not None)
        self.fields = {
            title: QLineEdit(f"{value:g}") for title, value in (_OF_THE_RIG | _OF_THE_JOB).items()
        }
        self.figures = {title: label("", "value", wrap=False) for title in _FIGURES}
        self.answer, self.plot = Banner(closable=False), Plot("Distance, mm", "Depth U95, mm")
        self.plot.setMouseEnabled(x=False, y=False)
        self._lay_out()
        for field in self.fields.values():
            field.textEdited.connect(self._update)
        self.use_rig.toggled.connect(self._update)
        self.plot.restyled.connect(self._update)
        self._update()

    def _lay_out(self) -> None:
        form = QFormLayout()
        for title, field in self.fields.items():
            field.setAccessibleName(title)
            form.addRow(label(title, wrap=False), field)
        inputs = card(self.use_rig, form, label(_ASSUMED, "small"), None)
        inputs.setFixedWidth(290)
        figures = [
            column(label(title, "small", wrap=False), value, spacing=0)
            for title, value in self.figures.items()
        ]
        results = column(self.answer, self.plot, card(row(*figures)))
        results.setStretch(1, 1)
        close = button("Close", self.accept)
        close.setAutoDefault(False)  # Enter in a field must not close the dialog
        self.setLayout(column(row(inputs, results, spacing=12), row(None, close), margin=16))
        self.resize(940, 560)

    def _update(self) -> None:
        self.plot.clear()
        for title in _OF_THE_RIG:
            self.fields[title].setEnabled(not self.use_rig.isChecked())
        try:
            noise_px, target_mm, distance_mm = map(self._typed, _OF_THE_JOB)
            plan = self._plan(noise_px)
            answer, here = plan.resolve(target_mm), plan.at(distance_mm)
        except Refusal as refusal:
            self.answer.show_refusal(refusal)
            for figure in self.figures.values():
                figure.setText("–")
            return
        self.answer.show_message(answer.text, "good" if answer.possible else "warning")
        texts = (
            f"± {length_text(here.u95_mm)}" if here.overlap else "Not seen",
            length_text(here.pixel_mm),
            f"{100 * here.overlap:.0f} %",
            length_text(plan.nearest_mm),
        )
        for figure, text in zip(self.figures.values(), texts, strict=True):
            figure.setText(text)
        self._draw(plan.curve(target_mm, 80, through_mm=distance_mm), answer, here)

    def _typed(self, title: str) -> float:
        try:
            return parse_amount(self.fields[title].text())
        except Refusal as refusal:
            raise Refusal(f"{title}: {refusal.cause}", refusal.remedy) from refusal

    def _plan(self, noise_px: float) -> RigPlan:
        if self._rig is None or not self.use_rig.isChecked():
            focal_px, baseline_mm, width, height = map(self._typed, _OF_THE_RIG)
            size = round(width), round(height)
            return planner.plan_rig(planner.ideal_rig(focal_px, baseline_mm, size), noise_px)
        plan = planner.plan_rig(self._rig, noise_px)
        values = plan.focal_px, plan.baseline_mm, *plan.size
        for title, value in zip(_OF_THE_RIG, values, strict=True):
            self.fields[title].setText(f"{round(value, 1):g}")
        return plan

    def _draw(self, curve: list[Prospect], answer: Resolution, here: Prospect) -> None:
        colours, plot = theme.current(), self.plot
        if answer.farthest_mm is not None:
            shade = QColor(colours.good)
            shade.setAlpha(40)
            span = answer.nearest_mm, answer.farthest_mm
            plot.addItem(pg.LinearRegionItem(span, brush=shade, pen=pg.mkPen(None), movable=False))
        dashed = pg.mkPen(colours.muted, style=Qt.PenStyle.DashLine)
        for place, angle, text, position in (
            (answer.target_mm, 0, f"To resolve: {length_text(answer.target_mm)}", 0.88),
            (answer.nearest_mm, 90, "Nearest", 0.94),
        ):
            words = {"color": colours.text, "position": position, "anchors": [(0.5, 1)] * 2}
            if angle:
                words["anchors"] = [(0, 0.5)] * 2
            plot.addItem(pg.InfiniteLine(place, angle, dashed, label=text, labelOpts=words))
        distances, u95s = [p.distance_mm for p in curve], [p.u95_mm for p in curve]
        plot.addItem(pg.PlotCurveItem(distances, u95s, pen=pg.mkPen(colours.accent, width=2)))
        dot = {"brush": colours.accent, "pen": colours.panel, "size": 11}
        plot.addItem(pg.ScatterPlotItem([here.distance_mm], [here.u95_mm], **dot))
        top_mm = 1.05 * max(u95s[-1], answer.target_mm)
        plot.setRange(xRange=(0, 1.02 * distances[-1]), yRange=(0, top_mm), padding=0)
