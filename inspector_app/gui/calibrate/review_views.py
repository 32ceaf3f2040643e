"""The pictures by which a calibration is judged: residuals, coverage, poses and rows."""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QTabWidget

from inspector_app.calibration.guidance import coverage
from inspector_app.calibration.outcome import Calibration, ViewResult
from inspector_app.core.arrays import Array
from inspector_app.core.photo_files import read_pair
from inspector_app.core.progress import Progress
from inspector_app.core.refusal import Refusal
from inspector_app.gui import theme
from inspector_app.gui.calibrate.overlays import (
    draw_coverage,
    draw_points,
    draw_residuals,
    draw_rows,
)
from inspector_app.gui.context import Context
from inspector_app.gui.views.cloud_view import CloudView, Mark
from inspector_app.gui.views.drawing import SELECTED, draw_line
from inspector_app.gui.views.image_view import ImageView
from inspector_app.gui.views.orbit import Orbit
from inspector_app.gui.views.plot import Plot
from inspector_app.gui.widgets import Part, column, holder, label, row
from inspector_app.stereo.rectify import rectify

_MOST_DOTS = 3000
_FROM_ABOVE = cv2.Rodrigues(np.array([0.9, 0.4, 0.2]))[0]


@dataclass(frozen=True)
class _Pictures:
    photos: tuple[Array, Array]
    rectified: Array


class ReviewViews(QTabWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._calibration: Calibration | None = None
        self._result: ViewResult | None = None
        self.photos, self.covered = (ImageView(), ImageView()), (ImageView(), ImageView())
        self.rectified, self.poses = ImageView(), CloudView()
        self.bars, self.scatter = Plot("View", "Error, px"), Plot("Across, px", "Down, px")
        self.scatter.setAspectLocked()
        self.bars.restyled.connect(self._plot)
        for eye in range(2):
            self.photos[eye].overlays.append(partial(self._draw_residuals, eye))
            self.covered[eye].overlays.append(partial(self._draw_coverage, eye))
        self.rectified.overlays.append(partial(draw_rows, view=self.rectified))
        self._caption = label(role="muted")
        residuals = column(row(*self.photos, spacing=4), row(self.bars, self.scatter))
        for place, share in enumerate((3, 2)):
            residuals.setStretch(place, share)
        self.addTab(holder(column(residuals, self._caption, margin=6)), "Residuals")
        self._add(
            "Coverage",
            row(*self.covered, spacing=4),
            "Every corner that was found. Outside the outline the lenses are not known so well, "
            "and measurements get a wider uncertainty.",
        )
        self._add("Poses", self.poses, "The cameras and each board. Drag to turn them.")
        self._add(
            "Rectified rows",
            self.rectified,
            "Each corner should lie on the same line in both eyes. The wheel zooms.",
        )

    def show_result(self, calibration: Calibration, number: int) -> None:
        """Show a calibration, and in it the view at this place."""
        result, new = calibration.results[number], calibration is not self._calibration
        self._calibration, self._result = calibration, result
        assert calibration.rig.image_size
        if new:
            self._counts = [coverage([r.view for r in calibration.used], eye) for eye in range(2)]
            self._xy = np.concatenate([r.xy for r in calibration.used], axis=1)
            for view in self.covered:
                view.set_image(np.full(calibration.rig.image_size[::-1], 48, np.uint8))
        self._gain = float(f"{0.012 * calibration.rig.image_size[0] / calibration.error_px:.1g}")
        self._caption.setText(
            f"{result.view.name}: how far each corner lies from where the rig puts it, magnified "
            f"{self._gain:.0f} times. A pattern means a bent board or an unsuitable lens model."
        )
        self._plot()
        marks = _pose_marks(calibration, result)
        if new:
            everything = np.vstack([mark.points_mm for mark in marks])
            self.poses.orbit = Orbit.around(everything, _FROM_ABOVE)
        self.poses.set_marks(marks)
        self._show_pictures(None, "Loading…")
        self._context.jobs.start(
            "calibration pictures",
            partial(_load, calibration, result),
            self._show_pictures,
            failed=lambda refusal: self._show_pictures(None, refusal.cause),
        )

    def _add(self, title: str, content: Part, caption: str) -> None:
        self.addTab(holder(column(content, label(caption, "muted"), margin=6)), title)

    def _show_pictures(self, pictures: _Pictures | None, why_not: str = "") -> None:
        images = (*pictures.photos, pictures.rectified) if pictures else (None,) * 3
        for view, image in zip((*self.photos, self.rectified), images, strict=True):
            view.placeholder = why_not
            view.set_image(image)

    def _plot(self) -> None:
        if not (self._calibration and self._result):
            return
        results, colours = self._calibration.results, theme.current()
        self.bars.clear()
        self.bars.addItem(
            pg.BarGraphItem(
                x=np.arange(len(results)) + 1,
                height=np.nan_to_num([result.error_px for result in results]),
                width=0.7,
                pen=pg.mkPen(None),
                brushes=[
                    colours.accent if r is self._result else colours.disabled for r in results
                ],
            )
        )
        self.scatter.clear()
        everything = np.array([result.residuals_px for result in self._calibration.used])
        for residuals, colour in (
            (everything, colours.disabled),
            (self._result.residuals_px, colours.accent),
        ):
            if residuals is not None:
                xy = np.reshape(residuals, (-1, 2))
                xy = xy[np.isfinite(xy[:, 0])]
                xy = xy[:: len(xy) // _MOST_DOTS + 1]
                self.scatter.addItem(pg.ScatterPlotItem(pos=xy, size=3, pen=None, brush=colour))

    def _draw_residuals(self, eye: int, painter: QPainter) -> None:
        result = self._result
        if result and result.xy is not None and result.residuals_px is not None:
            arrows = self._gain * result.residuals_px[eye]
            draw_residuals(painter, self.photos[eye], result.xy[eye], arrows)

    def _draw_coverage(self, eye: int, painter: QPainter) -> None:
        assert self._calibration
        view, outline = self.covered[eye], self._calibration.rig.covered_xy
        draw_coverage(painter, view, self._counts[eye])
        draw_points(painter, view, self._xy[eye, :: self._xy.shape[1] // 20_000 + 1], 2)
        if eye == 0 and outline is not None:
            draw_line(painter, view.to_screen(outline), SELECTED, closed=True)


def _load(calibration: Calibration, result: ViewResult, progress: Progress) -> _Pictures:
    files = result.view.files
    if files is None:
        raise Refusal("This view has no photos.", "Choose another.")
    pair = read_pair(*files.paths, eye_size=result.view.size)
    frame = rectify(calibration.rig, pair.left.size)
    eyes = (frame.left, pair.left), (frame.right, pair.right)
    rectified = np.hstack([eye.warp(photo.rgb) * eye.seen()[..., None] for eye, photo in eyes])
    return _Pictures((pair.left.rgb, pair.right.rgb), rectified)


def _pose_marks(calibration: Calibration, chosen: ViewResult) -> list[Mark]:
    rig, (columns, rows), colours = calibration.rig, calibration.board.grid, theme.current()
    corners = [0, columns - 1, columns * rows - 1, columns * (rows - 1)]
    marks = [
        Mark(result.points_mm[corners], colours.muted, closed=True)
        for result in calibration.used
        if result.points_mm is not None
    ]
    if chosen.points_mm is not None:
        marks.append(Mark(chosen.points_mm[corners], SELECTED, chosen.view.name, closed=True))
    # One path that runs along each edge of a small pyramid.
    base = np.array([[-0.4, -0.3, 1], [0.4, -0.3, 1], [0.4, 0.3, 1], [-0.4, 0.3, 1], [0, 0, 0]])
    pyramid = base[[4, 0, 1, 4, 2, 1, 2, 3, 4, 0, 3]] * 0.08 * calibration.accuracy.distance_mm
    right = pyramid @ rig.rotation + rig.right_centre_mm
    return [*marks, Mark(pyramid, colours.accent, "Left"), Mark(right, colours.accent, "Right")]
