"""The selected measurement's depth map and profile."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from inspector_app.gui import theme
from inspector_app.gui.model import Model
from inspector_app.gui.views.drawing import Scale, draw_colour_bar, polygon, to_qimage
from inspector_app.gui.widgets import column, label
from inspector_app.inspection.colours import depth_range
from inspector_app.measure.measurement import DepthGrid, Measurement

if TYPE_CHECKING:
    from inspector_app.gui.inspect.profile_plot import ProfilePlot

_LEGEND_WIDTH = 124


class DepthMap(QWidget):
    """The depth grid, true to scale, with its outline."""

    def __init__(self) -> None:
        super().__init__()
        self.grid: DepthGrid | None = None
        self.setMinimumHeight(96)

    def show_result(self, result: Measurement | None) -> None:
        self.grid = grid = result.depth_grid if result else None
        if result and grid:
            self._scale = Scale(
                "depth", *depth_range(grid.depth_mm, result.detection_limit_mm), "Depth, mm"
            )
            self._image = to_qimage(self._scale.colours(grid.depth_mm))
            on_pipe = bool(result.reference and result.reference.shape == "cylinder")
            unseen = bool(np.isnan(grid.depth_mm).any())
            self._remarks = ["Pipe axis upright"] * on_pipe + ["Grey: not seen"] * unseen
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.grid is None:
            return
        cells, line = np.array(self.grid.depth_mm.shape[::-1]), self.fontMetrics().height()
        room = np.array([self.width() - _LEGEND_WIDTH - 12, self.height()])
        zoom = np.min(room / cells)
        corner = (room - cells * zoom) / 2
        top = (room[1] - (3 + len(self._remarks)) * line - 26) / 2
        legend = QRectF(room[0] + 12, max(top, 0), _LEGEND_WIDTH, 2 * line + 12)
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.drawImage(QRectF(*corner, *cells * zoom), self._image)
            painter.setPen(QColor(0, 0, 0, 170))
            outline = self.grid.outline_mm.reshape(-1, 2) / self.grid.pitch_mm + 0.5
            painter.drawPolygon(polygon(corner + outline * zoom))
            painter.setPen(QColor(theme.current().muted))
            draw_colour_bar(painter, self._scale, legend)
            _draw_ruler(
                painter, legend.translated(0, legend.height() + 10), zoom / self.grid.pitch_mm
            )
            for place, remark in enumerate(self._remarks, 1):
                painter.drawText(legend.translated(0, legend.height() + place * line + 14), remark)


def _draw_ruler(painter: QPainter, area: QRectF, pixels_per_mm: float) -> None:
    longest_mm = 0.5 * area.width() / pixels_per_mm
    decade = 10 ** np.floor(np.log10(longest_mm))
    length_mm = max(step * decade for step in (1, 2, 5) if step == 1 or step * decade <= longest_mm)
    length, middle = length_mm * pixels_per_mm, area.top() + painter.fontMetrics().height() / 2
    painter.fillRect(QRectF(area.left(), middle - 1, length, 3), painter.pen().color())
    painter.drawText(area.translated(length + 6, 0), f"{length_mm:g} mm")


class DepthPane(QFrame):
    """It shows only while the selection has something for it, or is being measured again."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model = model
        self._result: Measurement | None = None
        self.map = DepthMap()
        self.plot: ProfilePlot | None = None  # pyqtgraph is slow to import
        self._title = label(role="heading", wrap=False)
        self._column = column(self.map, self._title, margin=10, spacing=6)
        self._column.setStretch(0, 4)
        self.setProperty("role", "pane")
        self.setLayout(self._column)
        self.hide()
        model.changed.connect(self._refresh)

    def _refresh(self) -> None:
        entry = self._model.entry
        result = entry.measurement if entry else None
        if entry is None or result:
            self.setVisible(bool(result and (result.depth_grid or result.profile)))
        if result is self._result:
            return
        self._result, profile = result, result.profile if result else None
        self.map.show_result(result)
        self._title.setText(profile.title if profile else "")
        if profile and self.plot is None:
            from inspector_app.gui.inspect.profile_plot import ProfilePlot

            self.plot = ProfilePlot()
            self._column.addWidget(self.plot, 5)
        if self.plot is not None:
            self.plot.set_profile(profile)
        if result:
            self.map.setVisible(bool(result.depth_grid))
            if self.plot is not None:
                self.plot.setVisible(bool(profile))
