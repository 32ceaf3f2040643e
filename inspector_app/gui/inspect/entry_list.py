"""The current pair's measurements, each with its main number and its verdict."""

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QIcon
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from inspector_app.gui import theme
from inspector_app.gui.inspect import wording
from inspector_app.gui.model import Model
from inspector_app.gui.widgets import plain_tip
from inspector_app.measure.verdict import overall

_MOST_ROWS = 5  # more than this scroll
_WIDEST_NAME = 100


class EntryList(QTreeWidget):
    def __init__(self, model: Model) -> None:
        super().__init__(columnCount=3)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self._model = model
        self.setHeaderHidden(True)
        self.setProperty("role", "flat")
        self.setAccessibleName("Measurements")
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().setStretchLastSection(False)
        self.header().setMinimumSectionSize(0)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(2, QHeaderView.ResizeMode.ResizeToContents)
        self.setTextElideMode(Qt.TextElideMode.ElideLeft)  # a quantity's name goes, not its digits
        self.currentItemChanged.connect(self._select)
        self.itemChanged.connect(self._rename)
        model.changed.connect(self._refresh)
        self._refresh()

    def start_renaming(self) -> None:
        self.edit(self.currentIndex().siblingAtColumn(0))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.topLevelItemCount():
            self._refresh()

    def _refresh(self) -> None:
        model = self._model
        with QSignalBlocker(self):
            while self.topLevelItemCount() > len(model.entries):
                self.takeTopLevelItem(self.topLevelItemCount() - 1)
            for index, entry in enumerate(model.entries):
                item = self.topLevelItem(index) or QTreeWidgetItem(self)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                verdicts = model.inspection.verdicts(entry) if entry.measurement else ()
                outcome, number = overall(verdicts), wording.headline(entry, verdicts)
                for place, text in enumerate((entry.name, number, outcome or "")):
                    item.setText(place, text)
                colour = getattr(theme.current(), wording.OUTCOME_ROLES.get(outcome or "", "text"))
                item.setIcon(2, theme.icon(outcome, colour) if outcome else QIcon())
                item.setForeground(2, QColor(colour))
                item.setToolTip(0, plain_tip(entry.name))
                item.setTextAlignment(
                    1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                )
            self.setColumnWidth(0, min(self.sizeHintForColumn(0), _WIDEST_NAME))
            rows = min(len(model.entries), _MOST_ROWS)
            self.setFixedHeight(rows * self.sizeHintForRow(0) + 2 if rows else 0)
            self.setCurrentIndex(
                self.model().index(-1 if model.selection is None else model.selection, 0)
            )

    def _select(self, item: QTreeWidgetItem | None) -> None:
        if item is not None:
            self._model.select(self.indexOfTopLevelItem(item))

    def _rename(self, item: QTreeWidgetItem) -> None:
        name, entry = item.text(0).strip(), self._model.entry
        if name and entry and item is self.currentItem() and name != entry.name:
            self._model.edit_entry("Rename", name=name)
        else:
            self._refresh()
