"""A pyqtgraph plot in the theme's colours."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Signal

from inspector_app.gui import theme

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")


class Plot(pg.PlotWidget):
    restyled = Signal()  # the theme changed: draw again with its colours

    def __init__(self, bottom: str = "", left: str = "") -> None:
        super().__init__(enableMenu=False)
        self.setAntialiasing(True)
        self.hideButtons()
        self.showGrid(x=True, y=True, alpha=0.15)
        for side, title in (("bottom", bottom), ("left", left)):
            self.getAxis(side).enableAutoSIPrefix(False)
            self.getAxis(side).setLabel(title)
        self._restyle()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if vars(self).get("_theme", theme.current()) is not theme.current():
            self._restyle()
            self.restyled.emit()

    def _restyle(self) -> None:
        self._theme = colours = theme.current()
        self.setBackground(colours.panel)
        for side in ("bottom", "left", "right", "top"):
            self.getAxis(side).setPen(colours.muted)
            self.getAxis(side).setTextPen(colours.muted)
