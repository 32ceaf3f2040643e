"""What Inspect shows before a pair is open: the ways to get one, and the samples."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QToolButton, QWidget

from inspector_app.gui.context import Context
from inspector_app.gui.widgets import EmptyState, button, column, label, plain_tip, row
from inspector_app.simulate.samples import list_samples


class Welcome(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        opening = context.window.opening
        start = EmptyState(
            "inspect",
            "Measure a defect",
            "Open a stereo pair or drop its photos here, then drag a box round the defect.",
            button("Open…", opening.choose, "open", primary=True),
            button("Capture a pair", partial(context.show_workspace, "Capture"), "capture"),
            button("Calibrate a camera", partial(context.show_workspace, "Calibrate"), "calibrate"),
        )
        self.tiles = []
        for sample in list_samples():
            tile = QToolButton()
            tile.setProperty("role", "tile")
            tile.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            tile.setIcon(QIcon(str(sample.thumbnail)))
            tile.setIconSize(QSize(176, 132))
            tile.setText(sample.title.replace("&", "&&"))
            tile.setToolTip(plain_tip(sample.description))
            tile.clicked.connect(lambda _=False, sample=sample: opening.open_sample(sample))
            self.tiles.append(tile)
        offer = row(None, label("Or try a rendered sample", "muted", wrap=False), None)
        samples = row(None, *self.tiles, None, spacing=12)
        self.setLayout(column(None, start, offer, samples, None, margin=16, spacing=12))
