"""Where the map comes from, which corrections run, and how it scores against a true disparity."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from inspector_app.core.arrays import Array
from inspector_app.core.disparity_files import DISPARITY_SUFFIXES, read_disparity
from inspector_app.gui.context import Context
from inspector_app.gui.review.panes import choice
from inspector_app.gui.review.wording import TITLES
from inspector_app.gui.widgets import button, clear, column, label, rule
from inspector_app.stereo.evaluate import Evaluation
from inspector_app.stereo.reconstruction import Reconstruction
from inspector_app.stereo.refine import CLASS_OF, check_fit
from inspector_app.stereo.settings import METHODS

IMPORTED = "imported map"
_FILTER = f"Disparity maps ({' '.join('*' + suffix for suffix in DISPARITY_SUFFIXES)})"


class SourcePanel(QWidget):
    truth_changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._model = context, context.model
        self.truth: Array | None = None
        self._frame: tuple[object, object] | None = None  # the pair and rig that files are for
        self.method = choice("Matcher", METHODS)
        self.method.textActivated.connect(self._choose_method)
        self.corrections = {name: QCheckBox(TITLES[kind]) for name, kind in CLASS_OF.items()}
        for box in self.corrections.values():
            box.clicked.connect(self._choose_corrections)
        self.import_button = button("Import a disparity map…", self._choose_map, "open")
        self.truth_button = button("Load the true disparity…", self._choose_truth, "open")
        self.scores = QGridLayout()
        self.scores.setVerticalSpacing(2)
        self.scores.setColumnStretch(0, 1)
        self.setLayout(
            column(
                *(label("Matcher", "heading"), self.method, self.import_button, rule()),
                label("Corrections", "heading"),
                column(*self.corrections.values(), spacing=3),
                label("These choices also decide this pair's measurements.", "small"),
                *(rule(), self.truth_button, self.scores, None),
                margin=10,
            )
        )
        self._model.changed.connect(self._show_settings)
        self._model.reconstruction_changed.connect(self._show_settings)
        self._show_settings()

    def import_map(self, path: Path) -> None:
        """Measure on a map from elsewhere. One that does not fit changes nothing."""
        if reconstruction := self._model.reconstruction:
            self._context.jobs.start(
                "review import",
                lambda _: _read_fitting(path, reconstruction),
                lambda found: self._model.edit_shot("Import map", imported_disparity=found),
                title="Reading the map",
            )

    def show_scores(self, scores: tuple[Evaluation, Evaluation] | None) -> None:
        clear(self.scores)
        if scores is None:
            return
        columns = [_score_texts(evaluation) for evaluation in scores]
        lines: list[tuple[str, ...]] = [("", "Before", "After")]
        lines += [(name, *(texts.get(name, "–") for texts in columns)) for name in columns[1]]
        for index, line in enumerate(lines):
            for place, text in enumerate(line):
                cell = label(text, "heading" if index == 0 else "" if place else "muted", False)
                side = Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
                self.scores.addWidget(cell, index, place, side)

    def _show_settings(self) -> None:
        shot = self._model.shot
        frame = (shot.pair, shot.rig) if shot else None
        if frame != self._frame:
            self._frame = frame
            self._context.jobs.drop("review import")
            self._context.jobs.drop("review truth")
            self._set_truth(None)
        for control in (self.import_button, self.truth_button):
            control.setEnabled(self._model.reconstruction is not None)
        if shot:
            imported = shot.imported_disparity is not None
            self.method.removeItem(len(METHODS))
            self.method.addItems([IMPORTED] * imported)
            self.method.setCurrentText(IMPORTED if imported else shot.settings.method)
            for name, box in self.corrections.items():
                box.setChecked(name in shot.settings.corrections)

    def _choose_method(self, method: str) -> None:
        shot = self._model.shot
        if not shot or method == IMPORTED:
            return
        if method != shot.settings.method or shot.imported_disparity is not None:
            settings = replace(shot.settings, method=method)
            self._model.edit_shot("Choose matcher", settings=settings, imported_disparity=None)

    def _choose_corrections(self) -> None:
        if shot := self._model.shot:
            chosen = tuple(name for name, box in self.corrections.items() if box.isChecked())
            settings = replace(shot.settings, corrections=chosen)
            self._model.edit_shot("Choose corrections", settings=settings)

    def _choose_map(self) -> None:
        for path in self._context.choose_files("Import a disparity map", _FILTER)[:1]:
            self.import_map(path)

    def _choose_truth(self) -> None:
        paths = self._context.choose_files("Load the true disparity", _FILTER)
        if paths and (reconstruction := self._model.reconstruction):
            self._context.jobs.start(
                "review truth",
                lambda _: _read_fitting(paths[0], reconstruction),
                self._set_truth,
                title="Reading the true disparity",
            )

    def _set_truth(self, truth: Array | None) -> None:
        if truth is not self.truth:
            self.truth = truth
            self.truth_changed.emit()


def _read_fitting(path: Path, reconstruction: Reconstruction) -> Array:
    disparity = read_disparity(path)
    check_fit(reconstruction.left_rgb, reconstruction.right_rgb, disparity)
    return disparity


def _score_texts(evaluation: Evaluation) -> dict[str, str]:
    names = {
        "non-occluded": "Bad, seen by both",
        "all": "Bad, all",
        "discontinuities": "Bad, edges",
    }
    texts = {names[r]: f"{errors.bad_percent:.2f} %" for r, errors in evaluation.regions.items()}
    whole = evaluation.regions["all"]
    texts |= {"D1": f"{whole.d1_percent:.2f} %", "No value": f"{whole.missing_percent:.2f} %"}
    if whole.end_point_px is not None:
        texts["End-point error"] = f"{whole.end_point_px:.2f} px"
    if type_a := evaluation.type_a:
        texts |= {"Scatter σ": f"{type_a.sigma_px:.2f} px", "Bias": f"{type_a.bias_px:+z.2f} px"}
    return texts
