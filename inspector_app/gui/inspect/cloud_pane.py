"""The current pair in 3D, with its measurements."""

import weakref
from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QComboBox, QFrame

from inspector_app.core.arrays import Array
from inspector_app.gui.context import Context
from inspector_app.gui.inspect import shapes, wording
from inspector_app.gui.inspect.lighting import brightness, lit
from inspector_app.gui.inspect.marking import Marking
from inspector_app.gui.views.cloud_view import MOST_POINTS, CloudView, Mark
from inspector_app.gui.views.drawing import DEEPEST, SELECTED, UNSELECTED, Scale
from inspector_app.gui.widgets import column, icon_button, label, row
from inspector_app.inspection.colours import value_range
from inspector_app.stereo.cloud import Cloud, build_cloud
from inspector_app.stereo.reconstruction import Reconstruction

_CLAY = np.array([[150, 156, 166]], np.uint8)


class CloudPane(QFrame):
    def __init__(self, context: Context, marking: Marking) -> None:
        super().__init__()
        self._jobs, self._model, self._marking = context.jobs, context.model, marking
        self.cloud: Cloud | None = None
        self._light: Array = np.zeros(0)
        self._pair: Callable[[], object] = lambda: None
        self._in_focus: object = None  # the box that the view last closed in on
        self.view = CloudView()
        self.view.setAccessibleName("3D cloud")
        self.colouring = QComboBox()
        self.colouring.addItems(["Photo", "Shape", "Depth", "Uncertainty"])
        self.colouring.setAccessibleName("Colour the cloud by")
        tip = "Show the whole cloud. Drag to turn it, right-drag to pan, wheel to zoom."
        heading = label("3D cloud", "heading", wrap=False)
        head = row(heading, None, self.colouring, icon_button("fit", tip, self.view.fit), spacing=4)
        head.setContentsMargins(10, 4, 4, 4)
        self.setProperty("role", "pane")
        self.setLayout(column(head, self.view, spacing=0))
        self.colouring.currentIndexChanged.connect(self._colour)
        self.view.picked.connect(self._pick)
        self._model.reconstruction_changed.connect(self._rebuild)
        self._model.changed.connect(self._show_marks)
        marking.changed.connect(lambda: None if marking.dragging else self._show_marks())

    def _rebuild(self) -> None:
        reconstruction, self.cloud = self._model.reconstruction, None
        coming = self._model.shot and not self._model.refusal
        self.view.placeholder = "Computing depth…" if coming else "This pair has no depth."
        self.view.set_points(None, keep_view=True)
        self.view.set_scale(None)
        self._show_marks()
        if reconstruction is None:
            self._jobs.drop("cloud")
        else:
            self._jobs.start("cloud", lambda _: _prepare(reconstruction), self._show)

    def _show(self, prepared: tuple[Cloud, Array]) -> None:
        assert self._model.reconstruction
        (self.cloud, self._light), pair = prepared, self._model.reconstruction.pair
        same_pair = self._pair() is pair
        self._pair, self._in_focus = weakref.ref(pair), self._in_focus if same_pair else None
        self.view.placeholder = "Nothing was matched. Light the part evenly, or add texture to it."
        self.view.set_points(self.cloud.points_mm, self.cloud.colours, keep_view=same_pair)
        self._colour()
        self._show_marks()

    def _colour(self) -> None:
        if self.cloud:
            colours, scale = _coloured(self.cloud, self._light, self.colouring.currentText())
            self.view.set_colours(colours)
            self.view.set_scale(scale)

    def _show_marks(self) -> None:
        model, marks = self._model, []
        for entry in sorted(model.entries * bool(self.cloud), key=lambda e: e is model.entry):
            result, selected = entry.result, entry is model.entry
            points, colour = result.points_mm, SELECTED if selected else UNSELECTED
            if points is None or not len(points):
                continue
            if result.tool != "box":
                marks += [Mark(point[None], colour) for point in points]
            elif selected and result.deepest_mm:
                marks.append(Mark(np.array([result.deepest_mm]), DEEPEST))
            text = wording.headline(entry) if selected else ""
            marks.append(Mark(shapes.path(result.tool, points), colour, text))
        self.view.set_marks(marks + [Mark(point[None], "white") for point in self._draft_mm()])
        self._close_in()

    def _close_in(self) -> None:
        """Bring a newly selected defect near enough to show its relief."""
        entry = self._model.entry
        if self.cloud and entry and entry.measurement and entry.annotation is not self._in_focus:
            self._in_focus, outline_mm = entry.annotation, entry.measurement.points_mm
            if entry.annotation.tool == "box" and outline_mm is not None and len(outline_mm) > 2:
                self.view.look_across(outline_mm)

    def _draft_mm(self) -> list[Array]:
        """Return the cloud's nearest point to each point of the mark under way."""
        reconstruction, cloud = self._model.reconstruction, self.cloud
        if not (self._marking.draft and reconstruction and cloud and len(cloud.points_mm)):
            return []
        rectified = reconstruction.rectification.left.from_photo(np.array(self._marking.draft))
        columns, rows = cloud.rectified_xy.T
        found = []
        for x, y in rectified:
            first, last = np.searchsorted(
                rows, np.array([y - cloud.step, y + cloud.step + 1], rows.dtype)
            )
            misses = np.hypot(columns[first:last] - x, rows[first:last] - y)
            if len(misses) and misses.min() < 2 * cloud.step:
                found.append(cloud.points_mm[first + misses.argmin()])
        return found

    def _pick(self, index: int) -> None:
        reconstruction = self._model.reconstruction
        if self.cloud and reconstruction and self._marking.places_points:
            rectified_xy = self.cloud.rectified_xy[index : index + 1].astype(float)
            self._marking.add_point(reconstruction.rectification.left.to_photo(rectified_xy)[0])


def _prepare(reconstruction: Reconstruction) -> tuple[Cloud, Array]:
    cloud = build_cloud(reconstruction, most_points=MOST_POINTS)
    return cloud, brightness(cloud, reconstruction.rectification.focal_px)


def _coloured(cloud: Cloud, light: Array, by: str) -> tuple[Array, Scale | None]:
    if by == "Depth":
        values = cloud.points_mm[:, 2]
        scale = Scale("distance", *value_range(values), "Depth from camera, mm")
    elif by == "Uncertainty":
        values = cloud.sigma_z_mm
        scale = Scale("magnitude", 0, value_range(values)[1], "Depth uncertainty σZ, mm")
    else:
        return lit(cloud.colours if by == "Photo" else _CLAY, light), None
    return scale.colours(values), scale
