"""The Inspect workspace."""

from PySide6.QtWidgets import QWidget

from inspector_app.gui.context import Context
from inspector_app.gui.widgets import EmptyState, column


class InspectWorkspace(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setLayout(column(EmptyState("inspect", "No pair is open", "Drop a pair here.")))
