"""Depth along a line, with its 95 % band. Loss points down."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem

from inspector_app.gui import theme
from inspector_app.gui.views.drawing import polygon
from inspector_app.gui.views.plot import Plot
from inspector_app.measure.measurement import Profile


class ProfilePlot(Plot):
    def __init__(self) -> None:
        super().__init__("Along, mm", "Depth, mm")
        self.profile: Profile | None = None
        self.setMinimumHeight(110)
        self.invertY(True)
        self.setMouseEnabled(x=False, y=False)
        self._band, self._line = QGraphicsPathItem(), pg.PlotCurveItem()
        self._band.setPen(pg.mkPen(None))
        self.addItem(self._band)
        self.addItem(self._line)
        self.restyled.connect(lambda: self.set_profile(self.profile))

    def set_profile(self, profile: Profile | None) -> None:
        self.profile = profile
        colour = QColor(theme.current().accent)
        along, depth, u95 = (
            (profile.along_mm, profile.depth_mm, profile.u95_mm) if profile else np.zeros((3, 0))
        )
        self._line.setData(along, depth, connect="finite", pen=pg.mkPen(colour, width=1.6))
        colour.setAlpha(70)
        band = QPainterPath()
        for seen in np.ma.clump_unmasked(np.ma.masked_invalid(depth + u95)) if profile else ():
            edges = [np.column_stack([along, depth + side * u95])[seen] for side in (-1, 1)]
            band.addPolygon(polygon(np.vstack([edges[0], edges[1][::-1]])))
        self._band.setPath(band)
        self._band.setBrush(colour)
