"""The Inspect workspace: the photo, the cloud and the numbers side by side."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSplitter, QStackedLayout, QWidget

from inspector_app.gui.computing import Stopped
from inspector_app.gui.context import Context
from inspector_app.gui.inspect.cloud_pane import CloudPane
from inspector_app.gui.inspect.depth_pane import DepthPane
from inspector_app.gui.inspect.marking import Marking
from inspector_app.gui.inspect.photo import PhotoEditor
from inspector_app.gui.inspect.side_panel import SidePanel
from inspector_app.gui.inspect.toolbar import Toolbar
from inspector_app.gui.inspect.welcome import Welcome
from inspector_app.gui.widgets import Banner, Slot, column, holder
from inspector_app.stereo.rig_fit import EyesExchanged, RigMisfit


class InspectWorkspace(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._model = context, context.model
        self._obstacle: object = None
        self.marking = Marking(context.model, self)
        self.welcome, self.banner = Welcome(context), Banner(closable=False)
        self.toolbar = Toolbar(context, self.marking, self._has_pair)
        self.photo = PhotoEditor(context.model, self.marking)
        self.cloud, self.relief = CloudPane(context, self.marking), DepthPane(context.model)
        self.panel = SidePanel(context, self.marking, self._review)
        self._middle = _split(Qt.Orientation.Vertical, {self.cloud: 310, self.relief: 330})
        body = _split(
            Qt.Orientation.Horizontal, {self.photo: 650, self._middle: 364, self.panel: 346}
        )
        body.setStretchFactor(2, 0)
        work = column(self.toolbar, self.banner, body, spacing=0)
        work.setStretch(2, 1)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(holder(work))
        self.setFocusProxy(self.photo)
        self._add_actions()
        self.panel.entries.itemDoubleClicked.connect(self._zoom_to_entry)
        # The keys belong to the photo, so that an arrow nudges a point and changes no choice.
        choices = self.toolbar.shots, self.cloud.colouring, self.panel.details.reference
        for signal in (self.cloud.view.picked, *(choice.activated for choice in choices)):
            signal.connect(lambda: self.photo.setFocus())
        for signal in (
            self._model.changed,
            self._model.reconstruction_changed,
            self._model.rig_changed,
        ):
            signal.connect(self._refresh)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(event.key() == Qt.Key.Key_Escape and self.marking.cancel())

    def _has_pair(self) -> bool:
        on_show = self._context.window.workspace is self
        return bool(on_show and self._model.shot and not self._model.waiting)

    def _has_entry(self) -> bool:
        return self._has_pair() and bool(self._model.entry)

    def _add_actions(self) -> None:
        add, model, panel = self._context.add_action, self._model, self.panel
        pair, entry = self._has_pair, self._has_entry
        rename = add("Edit", "Re&name measurement", self._rename, "F2", entry, group=5)
        delete = add("Edit", "&Delete measurement", model.remove_entry, "Del", entry, group=5)
        add("Edit", "Remove this &pair", model.remove_shot, None, pair, group=5)
        add("Measure", "&Limits…", panel.edit_limits, "Ctrl+L", pair)
        add("Measure", "Compute a&gain", model.compute_again, "F5", pair)
        add("View", "Zoom &in", partial(self.photo.zoom_by, 1.5), "Ctrl++", pair)
        add("View", "Zoom &out", partial(self.photo.zoom_by, 1 / 1.5), "Ctrl+-", pair)
        zoom = add("View", "&Zoom to measurement", self._zoom_to_entry, "Z", entry)
        add("View", "&Whole photo and cloud", self._fit, "Ctrl+0", pair)
        panel.entries.addActions([zoom, rename, delete])
        panel.entries.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def _refresh(self) -> None:
        model = self._model
        was_empty = self._pages.currentIndex() == 0
        self._pages.setCurrentIndex(bool(model.shot or model.waiting))
        if was_empty and self.isVisible():
            self.photo.setFocus()
        for part in (self.toolbar, self._middle, self.panel):
            part.setVisible(not model.waiting)
        obstacle = model.waiting, model.refusal, model.rig
        if obstacle != self._obstacle:
            self._obstacle = obstacle
            self._show_obstacle()

    def _show_obstacle(self) -> None:
        """Say why this pair cannot be measured, and offer the ways out."""
        model, opening = self._model, self._context.window.opening
        ways: dict[str, Slot] = {
            "Open a calibration…": partial(opening.choose_rig, apply=not model.waiting),
            "Calibrate": partial(self._context.show_workspace, "Calibrate"),
        }
        if model.waiting:
            text = "Measuring needs the calibration of the camera that took these photos."
            self.banner.show_message(text, "warning", ways | {"Cancel": model.drop_waiting})
        elif model.refusal is None:
            self.banner.hide()
        elif isinstance(model.refusal, EyesExchanged):
            self.banner.show_refusal(model.refusal, {"Swap left and right": opening.swap_eyes})
        elif isinstance(model.refusal, RigMisfit):
            if self._context.commands["apply rig"].isEnabled():
                ways = {"Apply the current rig": opening.apply_current_rig, **ways}
            self.banner.show_refusal(model.refusal, ways)
        elif isinstance(model.refusal, Stopped):
            self.banner.show_message(str(model.refusal), "info", {"Resume": model.computing.resume})
        else:
            self.banner.show_refusal(model.refusal, {"Open another pair…": opening.choose})

    def _entry_region(self) -> tuple[float, float, float, float]:
        assert self._model.entry
        points = np.array(self._model.entry.annotation.points)
        (x, y), (width, height) = points.min(axis=0), np.ptp(points, axis=0)
        return float(x), float(y), float(width), float(height)

    def _zoom_to_entry(self) -> None:
        if entry := self._model.entry:
            self.photo.zoom_to(self._entry_region())
            if entry.result.points_mm is not None and len(entry.result.points_mm) > 1:
                self.cloud.view.look_at(entry.result.points_mm)

    def _fit(self) -> None:
        self.photo.fit()
        self.cloud.view.fit()

    def _rename(self) -> None:
        self.panel.tabs.setCurrentIndex(0)
        self.panel.entries.start_renaming()

    def _review(self) -> None:
        self._context.show_workspace("Review").show_region(self._entry_region())


def _split(orientation: Qt.Orientation, sizes: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=3)
    for index, part in enumerate(sizes):
        splitter.addWidget(part)
        splitter.setStretchFactor(index, 1)
    splitter.setSizes(list(sizes.values()))
    return splitter
