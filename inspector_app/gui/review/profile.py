"""One row or column of the photo's intensity, with the disparity before and after."""

import numpy as np
import pyqtgraph as pg

from inspector_app.core.arrays import Array
from inspector_app.gui import theme
from inspector_app.gui.views.plot import Plot
from inspector_app.gui.widgets import label
from inspector_app.inspection.colours import CLASS_COLOURS
from inspector_app.stereo.refine.review import Review

DIRECTIONS = ROW, COLUMN = "Row", "Column"
# Each curve's colour in the theme.
_ROLES = {"Before": "bad", "After": "accent", "True": "text", "Intensity": "muted"}


class ProfilePlot(Plot):
    def __init__(self) -> None:
        super().__init__(left="Disparity, px")
        self.setAccessibleName("Profile")
        self.setMouseEnabled(x=True, y=False)
        self.getViewBox().setAutoVisible(y=True)
        self.showGrid(x=False, y=False)
        self.showAxis("right")
        self.getAxis("right").setLabel("Intensity")
        self._tones = pg.ViewBox(enableMouse=False, enableMenu=False)
        self._tones.setZValue(-200)
        self.scene().addItem(self._tones)
        self.getAxis("right").linkToView(self._tones)
        self._tones.setXLink(self.getViewBox())
        self._tones.setYRange(0, 255, padding=0.04)
        self.getViewBox().sigResized.connect(self._follow)
        self.legend = {name: label(f"— {name}", wrap=False) for name in _ROLES}
        # Antialiased wide pens take seconds on a long, jagged curve.
        self.curves = {name: pg.PlotDataItem(connect="finite", antialias=False) for name in _ROLES}
        for name, curve in self.curves.items():
            (self._tones if name == "Intensity" else self).addItem(curve)
        self._marks = pg.ScatterPlotItem(size=6, symbol="s", pen=None)
        self._tones.addItem(self._marks)
        self._cursor = pg.InfiniteLine()
        self.addItem(self._cursor, ignoreBounds=True)
        self.restyled.connect(self._colour)
        self._colour()

    def show_nothing(self) -> None:
        for item in (*self.curves.values(), self._marks):
            item.clear()

    def show_profile(
        self, review: Review, stage: int, truth: Array | None, xy: tuple[int, int], direction: str
    ) -> None:
        line = np.s_[xy[1], :] if direction == ROW else np.s_[:, xy[0]]
        values = {
            "Intensity": review.reconstruction.left_rgb[line].mean(axis=1),
            "Before": review.stages[0].disparity[line],
            "After": review.stages[stage].disparity[line],
            "True": np.empty(0) if truth is None else truth[line],
        }
        for name, curve in values.items():
            # Each pixel is a short step, so that a needle one pixel wide shows between two voids.
            ends = (np.arange(len(curve))[:, None] + [-0.3, 0.3]).ravel()
            self.curves[name].setData(ends, curve.repeat(2))
        self.legend["True"].setVisible(truth is not None)
        classes = review.classes[line]
        places = np.flatnonzero(classes)
        brushes = {kind: pg.mkBrush(colour) for kind, colour in CLASS_COLOURS.items()}
        self._marks.setData(places, 0 * places, brush=[brushes[kind] for kind in classes[places]])
        self._cursor.setValue(xy[direction == COLUMN])

    def show_span(self, start: float, end: float) -> None:
        self.setXRange(start, end, padding=0)
        self.enableAutoRange(axis="y")

    def _follow(self) -> None:
        self._tones.setGeometry(self.getViewBox().sceneBoundingRect())

    def _colour(self) -> None:
        colours = theme.current()
        for name, role in _ROLES.items():
            self.legend[name].setStyleSheet(f"color: {getattr(colours, role)}; margin-left: 8px")
            self.curves[name].setPen(getattr(colours, role), width=2 if name == "After" else 1)
        self._cursor.setPen(colours.muted, dash=[4, 4])
