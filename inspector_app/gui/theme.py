"""The light and dark looks: colours, style sheet and icons."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QByteArray, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication, QMainWindow, QPushButton

from inspector_app.core.folders import shipped

CHOICES = ("system", "light", "dark")
_FONT_PX = 13


@dataclass(frozen=True)
class Theme:
    name: str
    window: str
    panel: str
    canvas: str  # behind photos and clouds
    hover: str
    border: str
    text: str
    muted: str
    disabled: str
    accent: str
    accent_soft: str
    on_accent: str
    good: str
    good_soft: str
    warning: str
    warning_soft: str
    bad: str
    bad_soft: str


# fmt: off
LIGHT = Theme(
    "light", window="#f1f3f6", panel="#ffffff", canvas="#dfe3e9", hover="#e4e8ee",
    border="#ccd2db", text="#1a2029", muted="#586372", disabled="#9aa3b0",
    accent="#0b63ce", accent_soft="#dceafb", on_accent="#ffffff",
    good="#13753a", good_soft="#dff3e5", warning="#8a5a00", warning_soft="#fdf1d3",
    bad="#bb2424", bad_soft="#fce4e2",
)
DARK = Theme(
    "dark", window="#1a1e24", panel="#232830", canvas="#111418", hover="#303742",
    border="#3a424e", text="#e6eaf0", muted="#9ca7b6", disabled="#626c7a",
    accent="#5aa7ff", accent_soft="#203a5a", on_accent="#08192e",
    good="#5ccf88", good_soft="#1c3828", warning="#f0bd52", warning_soft="#3e3319",
    bad="#ff8379", bad_soft="#462424",
)
# fmt: on


def current() -> Theme:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def apply(choice: str) -> None:
    """Restyle the whole application. Widgets that paint themselves get a PaletteChange event."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = DARK if choice == "dark" or (choice != "light" and system_is_dark) else LIGHT
    if application.font().pixelSize() != _FONT_PX:
        application.setStyle("Fusion")
        font = application.font()
        font.setPixelSize(_FONT_PX)
        application.setFont(font)
    application.setPalette(_palette(theme))
    folder = shipped("resources")
    template = Template((folder / "style.qss").read_text("utf-8"))
    sheet = template.substitute(asdict(theme), icons=(folder / "icons").as_posix())
    # On the window, not the application: a workspace is then styled once, when it is put in,
    # and not again at each level of its nesting.
    for window in application.topLevelWidgets():
        if isinstance(window, QMainWindow) and window.styleSheet() != sheet:
            window.setStyleSheet(sheet)
            for owner in window.findChildren(QAction) + window.findChildren(QAbstractButton):
                if owner.property("icon_name"):
                    set_icon(owner, owner.property("icon_name"))


def set_icon(owner: QAction | QAbstractButton, name: str) -> None:
    """Give a button or an action one of `resources/icons`, in the colour of its text."""
    owner.setProperty("icon_name", name)
    colour = current().on_accent if owner.property("primary") else current().text
    # A styled push button leaves no room between its icon and its text, so the icon brings some.
    gap = isinstance(owner, QPushButton) and bool(owner.text())
    owner.setIcon(icon(name, colour, 1.25 if gap else 1))
    if gap and isinstance(owner, QPushButton):
        owner.setIconSize(QSize(20, 16))


@cache
def icon(name: str, colour: str, aspect: float = 1) -> QIcon:
    drawing = (shipped("resources") / "icons" / f"{name}.svg").read_text("utf-8")
    renderer = QSvgRenderer(QByteArray(drawing.replace("currentColor", colour).encode()))
    result = QIcon()
    for side in (16, 18, 32, 36, 96):
        pixmap = QPixmap(round(side * aspect), side)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            renderer.render(painter, QRectF(0, 0, side, side))
        result.addPixmap(pixmap)
        result.addPixmap(pixmap, QIcon.Mode.Selected)
    return result


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.panel), QColor(theme.window))
    texts = role.WindowText, role.Text, role.ButtonText, role.ToolTipText
    colours = dict.fromkeys(texts, theme.text) | {
        role.Base: theme.panel,
        role.AlternateBase: theme.window,
        role.ToolTipBase: theme.panel,
        role.PlaceholderText: theme.disabled,
        role.Highlight: theme.accent,
        role.Accent: theme.accent,
        role.HighlightedText: theme.on_accent,
        role.Link: theme.accent,
    }
    for which, colour in colours.items():
        palette.setColor(which, QColor(colour))
    for which in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, which, QColor(theme.disabled))
    return palette
