"""The row above the photo: the tools, what to do with the chosen one, and the choice of pair."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QComboBox, QFrame, QMenu, QSizePolicy, QToolButton

from inspector_app.gui import theme
from inspector_app.gui.context import Context
from inspector_app.gui.inspect.marking import PAN, Marking
from inspector_app.gui.widgets import icon_button, label, plain_tip, row, set_role
from inspector_app.measure.annotation import TOOLS

_EVERYDAY = ("box", "length", "point")
_KEYS = {"box": "B", "length": "L", "point": "P", "profile": "R", "area": "A", PAN: "H"}


class Toolbar(QFrame):
    def __init__(self, context: Context, marking: Marking, active: Callable[[], object]) -> None:
        super().__init__()
        self._model, self._marking = context.model, marking
        self.tools: dict[str, QAction] = {}
        group = QActionGroup(self, exclusionPolicy=QActionGroup.ExclusionPolicy.ExclusiveOptional)
        for name in dict.fromkeys((*_EVERYDAY, *TOOLS, PAN)):
            title = TOOLS[name].title if name in TOOLS else "Pan"
            choose = partial(marking.choose, name)
            action = context.add_action("Measure", title, choose, _KEYS.get(name), active, group=0)
            hint = TOOLS[name].hint if name in TOOLS else "A drag with the right button pans too."
            action.setToolTip(plain_tip(hint + (f" ({_KEYS[name]})" if name in _KEYS else "")))
            action.setCheckable(True)
            theme.set_icon(action, name)
            self.tools[name] = group.addAction(action)
        self._more = _button(None, text=True)
        self._more.setCheckable(True)
        self._more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._more.setMenu(QMenu(self._more))
        self._more.menu().addActions([self.tools[name] for name in TOOLS if name not in _EVERYDAY])
        self.hint = label(role="muted", wrap=False)
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.hint.setIndent(12)
        self.shots = QComboBox()
        self.shots.setFixedWidth(220)
        self.shots.setAccessibleName("Pair")
        self.shots.activated.connect(self._model.show_shot)
        for name in ("undo", "redo"):
            theme.set_icon(context.commands[name], name)
        layout = row(
            *(_button(self.tools[name], text=True) for name in _EVERYDAY),
            self._more,
            *map(_button, (self.tools[PAN], context.commands["undo"], context.commands["redo"])),
            self.hint,
            label("Pair ", "muted", wrap=False),
            self.shots,
            icon_button("add", "Add a pair of this part", context.window.opening.choose_more),
            spacing=3,
        )
        layout.setContentsMargins(8, 4, 8, 4)
        layout.setStretchFactor(self.hint, 1)
        self.setProperty("role", "header")
        self.setLayout(layout)
        marking.changed.connect(self._show_tool)
        self._model.changed.connect(self._show_shots)
        self._show_tool()

    def _show_tool(self) -> None:
        tool = self._marking.tool
        for name, action in self.tools.items():
            action.setChecked(name == tool)
        unusual = tool in TOOLS and tool not in _EVERYDAY
        self._more.setChecked(unusual)
        self._more.setText(TOOLS[tool].title if unusual else "More")
        theme.set_icon(self._more, tool if unusual else "more")
        self.hint.setText(self._marking.hint)
        set_role(self.hint, "bad" if self._marking.strayed else "muted")

    def _show_shots(self) -> None:
        names = [shot.name for shot in self._model.inspection.shots]
        with QSignalBlocker(self.shots):
            if names != [self.shots.itemText(index) for index in range(self.shots.count())]:
                self.shots.clear()
                self.shots.addItems(names)
            self.shots.setCurrentIndex(self._model.shot_index)


def _button(action: QAction | None, text: bool = False) -> QToolButton:
    result = QToolButton()
    result.setIconSize(QSize(18, 18))
    if action:
        result.setDefaultAction(action)
    if text:
        result.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return result
