"""Painting a PDF file with Qt, with or without a window or a display."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF
from PySide6.QtGui import QFont, QGuiApplication, QPageSize, QPainter, QPdfWriter

from inspector_app.core.files import write_bytes
from inspector_app.core.version import __version__

# A whole number of dots to the millimetre keeps a drawing exactly to scale.
DOTS_PER_MM = 50
A4_MM = (210.0, 297.0)


@cache
def _application() -> object:
    """Fonts need an application. Only Linux's usual one needs a display."""
    platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
    return QGuiApplication.instance() or QGuiApplication(["stereo-inspector", *platform])


def font(size_mm: float, *, bold: bool = False) -> QFont:
    """Return the system's sans-serif font; call this inside `painting_pdf`."""
    chosen = QFont()
    chosen.setStyleHint(QFont.StyleHint.SansSerif)
    chosen.setPixelSize(round(size_mm * DOTS_PER_MM))
    chosen.setBold(bold)
    chosen.setFeature(QFont.Tag("liga"), 0)  # Ligatures hide words from a search.
    return chosen


@contextmanager
def painting_pdf(
    path: Path, title: str, page_mm: tuple[float, float] = A4_MM
) -> Iterator[tuple[QPainter, QPdfWriter]]:
    """Yield a painter in dots from the paper's corner, and the writer for `newPage()`.

    The file appears only once it is whole.
    """
    _application()
    content = QBuffer()
    content.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(content)
    writer.setTitle(title)
    writer.setCreator(f"Stereo Inspector {__version__}")
    writer.setResolution(round(25.4 * DOTS_PER_MM))
    exactly = QPageSize.SizeMatchPolicy.ExactMatch
    writer.setPageSize(QPageSize(QSizeF(*page_mm), QPageSize.Unit.Millimeter, "", exactly))
    writer.setPageMargins(QMarginsF())
    painter = QPainter(writer)
    try:
        yield painter, writer
    finally:
        painter.end()
    write_bytes(path, bytes(content.data().data()))
