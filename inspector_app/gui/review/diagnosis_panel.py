"""The four classes with their counts and meanings, and the largest regions."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QWidget

from inspector_app.gui.review.wording import EXPLANATIONS, TITLES
from inspector_app.gui.widgets import column, label, row, rule
from inspector_app.inspection.colours import CLASS_COLOURS
from inspector_app.stereo.disparity_map import Deviation
from inspector_app.stereo.refine.review import Region, Review


def swatch(colour: QColor) -> QIcon:
    pixmap = QPixmap(12, 12)
    pixmap.fill(colour)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


class DiagnosisPanel(QWidget):
    toggled = Signal()
    chosen = Signal(object)  # a Region

    def __init__(self) -> None:
        super().__init__()
        self._review: Review | None = None
        self._listed: list[Region] = []
        self._icons = {kind: swatch(QColor(*CLASS_COLOURS[kind])) for kind in TITLES}
        self.toggles = {kind: QCheckBox(title) for kind, title in TITLES.items()}
        self.counts = {kind: label(role="muted", wrap=False) for kind in TITLES}
        layout = column(margin=10)
        for kind, toggle in self.toggles.items():
            toggle.setIcon(self._icons[kind])
            toggle.setChecked(True)
            toggle.toggled.connect(self._toggle)
            head = row(toggle, None, self.counts[kind], spacing=4)
            layout.addLayout(column(head, label(EXPLANATIONS[kind], "small"), spacing=2))
        self.regions = QListWidget()
        self.regions.setAccessibleName("Largest regions")
        self.regions.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.regions.currentRowChanged.connect(self._choose)
        self.regions.clicked.connect(lambda index: self._choose(index.row()))
        for part in (rule(), label("Largest regions", "heading")):
            layout.addWidget(part)
        layout.addWidget(self.regions, 1)
        self.setLayout(layout)

    @property
    def kinds(self) -> list[Deviation]:
        return [kind for kind, toggle in self.toggles.items() if toggle.isChecked()]

    def show_review(self, review: Review | None) -> None:
        self._review = review
        for kind, count in self.counts.items():
            count.setText(f"{review.counts[kind]:,} px" if review else "")
        self._listed = []
        self.regions.clear()
        self._listed = [r for r in review.regions if r.kind in self.kinds] if review else []
        for region in self._listed:
            name, (x, y) = region.kind.name.replace("_", " ").capitalize(), region.middle_xy
            text = f"{name}, {region.pixels:,} px at ({x}, {y})"
            QListWidgetItem(self._icons[region.kind], text, self.regions)

    def _toggle(self) -> None:
        self.show_review(self._review)
        self.toggled.emit()

    def _choose(self, index: int) -> None:
        if 0 <= index < len(self._listed):
            self.chosen.emit(self._listed[index])
