"""The Review workspace: it joins the views, and keeps them in step with the model."""

import weakref
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget, QTabWidget, QWidget

from inspector_app.core.arrays import Array
from inspector_app.core.progress import Progress
from inspector_app.gui.context import Context
from inspector_app.gui.review import pictures, wording
from inspector_app.gui.review.diagnosis_panel import DiagnosisPanel
from inspector_app.gui.review.panes import WipeView, choice, pane
from inspector_app.gui.review.profile import DIRECTIONS, ROW, ProfilePlot
from inspector_app.gui.review.source_panel import SourcePanel
from inspector_app.gui.views.cloud_view import MOST_POINTS, CloudView
from inspector_app.gui.views.drawing import draw_line
from inspector_app.gui.widgets import EmptyState, button, column, holder, label, row, scrolling
from inspector_app.stereo.cloud import Cloud, build_cloud
from inspector_app.stereo.evaluate import evaluate
from inspector_app.stereo.refine.review import Region, Review, review

_Box = tuple[float, float, float, float]
_JOBS = "review", "review diagnosis", "review comparison", "review scores"


class ReviewWorkspace(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._model, self._jobs = context, context.model, context.jobs
        self.review: Review | None = None
        self.cursor_xy: tuple[int, int] | None = None  # where the profile runs
        self._cloud: Cloud | None = None
        self._wanted_box: _Box | None = None  # on the photo, until there is a review to show it in
        self._viewed: Callable[[], object] = lambda: None  # the pair that the zoom is for
        self.classes, self.source = DiagnosisPanel(), SourcePanel(context)
        self.diagnosis, self.comparison, self.cloud = WipeView(), WipeView(), CloudView()
        self.profile = ProfilePlot()
        self.backdrop = choice("What the classes are drawn over", pictures.BACKDROPS)
        self.mode = choice("What to compare", pictures.COMPARISONS)
        self.stage = choice("The stage that is compared with the map as matched", wording.STAGES)
        self.stage.setCurrentIndex(len(wording.STAGES) - 1)
        self.direction = choice("The profile's direction", DIRECTIONS)
        self.read_out = label(role="small", wrap=False)
        self._lay_out()

        self.diagnosis.link(self.comparison)
        for view, name in ((self.diagnosis, "Diagnosis"), (self.comparison, "Comparison")):
            view.setAccessibleName(name)
            view.overlays.append(partial(self._draw_cursor, view))
            view.hovered.connect(self._read)
            view.clicked.connect(self._place_cursor)
        self.cloud.setAccessibleName("3D cloud")
        self.cloud.picked.connect(self._pick)
        for signal in (self.backdrop.currentIndexChanged, self.classes.toggled):
            signal.connect(self._show_diagnosis)
        for signal in (self.mode.currentIndexChanged, self.classes.toggled):
            signal.connect(self._show_comparison)
        self.stage.currentIndexChanged.connect(self._show_stage)
        self.source.truth_changed.connect(self._show_truth)
        self.direction.currentIndexChanged.connect(self._turn_profile)
        self.classes.chosen.connect(self._go_to)
        self._model.reconstruction_changed.connect(self._start)
        self._start()

    def show_region(self, box: _Box) -> None:
        """Close in on (x, y, width, height) of the left photo as it was taken."""
        self._wanted_box = box
        if self.review and self.diagnosis.picture:
            self._wanted_box, (x, y, width, height) = None, box
            corners = np.array([[x, y], [x + width, y], [x, y + height], [x + width, y + height]])
            placed = self.review.reconstruction.rectification.left.from_photo(corners.astype(float))
            low, high = placed.min(axis=0), placed.max(axis=0)
            self._close_in((*low, *(high - low)), (low + high) / 2)

    def open_files(self, paths: Sequence[Path]) -> bool:
        """Take a dropped map. A PNG or TIFF may be a photo, so those go through the button."""
        is_map = len(paths) == 1 and paths[0].suffix.lower() in (".pfm", ".npy")
        if is_map and self._model.reconstruction:
            self.source.import_map(paths[0])
            return True
        return False

    def showEvent(self, event: QShowEvent) -> None:
        if self.review is None:
            self._start()

    def _lay_out(self) -> None:
        context, self._right = self._context, QStackedWidget()
        self._right.addWidget(self.comparison)
        self._right.addWidget(self.cloud)
        self._notes = [label(role="small", wrap=False) for _ in range(2)]
        for line in (self.read_out, *self._notes):
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            line.setContentsMargins(10, 3, 4, 3)
        left_head: list[QWidget] = [label("Diagnosis", "heading", wrap=False), self.backdrop]
        panes = (
            pane(context, left_head, self.diagnosis, self._fit, lambda: "Diagnosis"),
            pane(context, [self.mode, self.stage], self._right, self._fit, self.mode.currentText),
        )
        across = QSplitter(childrenCollapsible=False)
        for frame, note in zip(panes, self._notes, strict=True):
            across.addWidget(holder(column(frame, note, spacing=0), "pane"))
        across.setSizes([1000, 1000])
        heading: list[QWidget] = [label("Profile", "heading", wrap=False), self.direction]
        heading += self.profile.legend.values()
        down = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        down.addWidget(across)
        down.addWidget(pane(context, heading, self.profile, self._fit, lambda: "Profile"))
        down.setSizes([690, 310])
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(scrolling(self.classes), "Classes")
        self.tabs.addTab(scrolling(self.source), "Matcher and truth")
        side = holder(column(self.tabs), "side")
        side.setFixedWidth(330)
        views = column(down, holder(row(self.read_out), "pane"), spacing=1)
        views.setStretch(0, 1)
        to_inspect = button("Go to Inspect", lambda: context.show_workspace("Inspect"), "inspect")
        text = "Open a pair, and this page shows where its matching went wrong and what was mended."
        self._pages = QStackedWidget()
        self._pages.addWidget(EmptyState("review", "No pair to review", text, to_inspect))
        self._pages.addWidget(holder(row(views, side, spacing=0)))
        self.setLayout(column(self._pages))

    def _start(self) -> None:
        """Drop all that belongs to other inputs and, if this page is on show, review anew."""
        shot, reconstruction = self._model.shot, self._model.reconstruction
        for job in _JOBS:
            self._jobs.drop(job)
        self._pages.setCurrentIndex(int(shot is not None))
        for view in (self.diagnosis, self.comparison, self.cloud):
            view.placeholder = str(self._model.refusal or "Computing…")
        self._show(None, None)
        if shot and reconstruction and self.isVisible():
            corrections = shot.settings.corrections

            def work(progress: Progress) -> tuple[Review, Cloud]:
                cloud = build_cloud(reconstruction, most_points=MOST_POINTS, filled=True)
                return review(reconstruction, corrections, progress), cloud

            self._jobs.start(
                "review",
                work,
                lambda result: self._show(*result),
                title="Reviewing",
                cancelled=lambda: self._context.show_workspace("Inspect"),
            )

    def _show(self, found: Review | None, cloud: Cloud | None) -> None:
        self.review, self._cloud = found, cloud
        self.classes.show_review(found)
        self._show_diagnosis()
        self._show_stage()
        if not (found and cloud):
            self.cloud.set_points(None, keep_view=True)
            return
        pair = found.reconstruction.pair
        same_view, self._viewed = self._viewed() is pair, weakref.ref(pair)
        self.cloud.placeholder = "Nothing was matched."
        self.cloud.set_points(cloud.points_mm, cloud.colours, keep_view=same_view)
        if not same_view:
            self._place_cursor(*np.divide(found.classes.shape[::-1], 2))
            self._fit()

    def _show_diagnosis(self) -> None:
        found, backdrop, kinds = self.review, self.backdrop.currentText(), self.classes.kinds
        if found is None:
            self._show_picture(0, None)
            return
        self._jobs.start(
            "review diagnosis",
            lambda _: pictures.diagnosis_picture(found, backdrop, kinds),
            lambda shown: self._show_picture(0, shown),
        )

    def _show_comparison(self) -> None:
        found, cloud, truth, kinds = self.review, self._cloud, self.source.truth, self.classes.kinds
        mode, stage = self.mode.currentText(), self.stage.currentIndex()
        self._right.setCurrentWidget(self.cloud if mode == pictures.CLOUD else self.comparison)
        self._jobs.drop("review comparison")
        if found is None or cloud is None:
            self._show_picture(1, None)
        elif mode == pictures.CLOUD:
            self._notes[1].setText("The final map, with its filled points. Drag to turn it.")
            self._jobs.start(
                "review comparison",
                lambda _: pictures.cloud_colours(found, cloud, kinds),
                self.cloud.set_colours,
            )
        elif mode == pictures.ERROR and truth is None:
            self.comparison.placeholder = "Load the true disparity, under Matcher and truth."
            self._show_picture(1, None)
            self.tabs.setCurrentIndex(1)
        else:
            self._jobs.start(
                "review comparison",
                lambda _: pictures.comparison_picture(found, mode, stage, truth),
                lambda shown: self._show_picture(1, shown),
            )

    def _show_picture(self, side: int, shown: pictures.Shown | None) -> None:
        (self.diagnosis, self.comparison)[side].show_picture(shown)
        self._notes[side].setText(shown.note if shown else "")
        if self._wanted_box:
            self.show_region(self._wanted_box)

    def _show_truth(self) -> None:
        if self.source.truth is not None:
            self.mode.setCurrentText(pictures.ERROR)
        self._show_stage()

    def _show_stage(self) -> None:
        self._show_comparison()
        self._show_profile()
        self._read(None)
        self._jobs.drop("review scores")
        self.source.show_scores(None)
        if self.review and (truth := self.source.truth) is not None:
            maps = [self.review.stages[index] for index in (0, self.stage.currentIndex())]
            self._jobs.start(
                "review scores",
                lambda _: tuple(evaluate(found.disparity, truth) for found in maps),
                self.source.show_scores,
            )

    def _show_profile(self) -> None:
        if self.review and self.cursor_xy:
            stage, direction = self.stage.currentIndex(), self.direction.currentText()
            xy = self._inside(self.cursor_xy)
            self.profile.show_profile(self.review, stage, self.source.truth, xy, direction)
        else:
            self.profile.show_nothing()
        self.diagnosis.update()
        self.comparison.update()

    def _turn_profile(self) -> None:
        """Draw the profile, over the stretch that the pictures show."""
        self._show_profile()
        if self.review:
            axis, view = int(self.direction.currentText() != ROW), self.diagnosis
            size = self.review.classes.shape[1 - axis]
            ends = view.to_image([(0, 0), (view.width(), view.height())])[:, axis]
            self.profile.show_span(*(ends.clip(0, size) if view.picture else (0, size)))

    def _inside(self, xy: Sequence[float] | Array) -> tuple[int, int]:
        assert self.review
        height, width = self.review.classes.shape
        return min(max(round(xy[0]), 0), width - 1), min(max(round(xy[1]), 0), height - 1)

    def _place_cursor(self, x: float, y: float) -> None:
        if self.review:
            self.cursor_xy = self._inside((x, y))
            self._turn_profile()
            self._read(None)

    def _read(self, xy: tuple[float, float] | None) -> None:
        """Describe the pixel under the mouse, or else the one last clicked."""
        place, text = xy or self.cursor_xy, ""
        if self.review and place:
            stage, truth = self.stage.currentIndex(), self.source.truth
            text = wording.read_out(self.review, stage, truth, *self._inside(place))
        self.read_out.setText(text)

    def _pick(self, index: int) -> None:
        if self._cloud:
            self._place_cursor(*self._cloud.rectified_xy[index].tolist())

    def _go_to(self, region: Region) -> None:
        # A profile across a long region shows it against both its sides.
        self.direction.setCurrentIndex(int(region.box[2] > 2 * region.box[3]))
        self._close_in(region.box, region.middle_xy)

    def _close_in(self, box: _Box, middle_xy: Sequence[float] | Array) -> None:
        self.diagnosis.zoom_to(box)
        self._place_cursor(*middle_xy)
        if self._cloud:
            offsets = self._cloud.rectified_xy - box[:2]
            inside = ((offsets >= 0) & (offsets <= box[2:])).all(axis=1)
            if np.count_nonzero(inside) > 2:
                self.cloud.look_at(self._cloud.points_mm[inside])

    def _fit(self) -> None:
        self.diagnosis.fit()
        self.cloud.fit()
        self._turn_profile()

    def _draw_cursor(self, view: WipeView, painter: QPainter) -> None:
        if self.cursor_xy:
            x, y = view.to_screen(self.cursor_xy)
            along_row = self.direction.currentText() == ROW
            ends = [[0, y], [view.width(), y]] if along_row else [[x, 0], [x, view.height()]]
            draw_line(painter, np.array(ends), "white", width=1, dashed=True)
