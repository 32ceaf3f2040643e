"""A calibration board as a true-to-scale PDF, with a ruler along each of two edges."""

from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen

from inspector_app.core.board import Board
from inspector_app.core.refusal import Refusal
from inspector_app.inspection.pdf.writer import DOTS_PER_MM, font, painting_pdf

_PAPERS_MM = {
    "A4": (297, 210),
    "A3": (420, 297),
    "A2": (594, 420),
    "A1": (841, 594),
    "A0": (1189, 841),
}
# Room round the pattern for white, the rulers and the printer's own margin.
_BORDER_MM = 15
_RULER_FROM_EDGE_MM = 6


def write_board_pdf(board: Board, path: Path | str) -> str:
    """Write the board on the smallest paper that holds it, and return that paper's name."""
    if Path(path).suffix.lower() != ".pdf":
        raise Refusal("A board is written as a PDF file.", "Give a name that ends in .pdf.")
    left, top, width, height = board.extent_mm()
    paper, page = _paper_for(width, height)
    with painting_pdf(Path(path), f"Calibration board: {board}", page) as (painter, _):
        painter.setFont(font(2.6))
        caption = f"{board}. Print at 100 %, check both rulers, and glue it to something flat."
        line = QRectF(0, 5.5 * DOTS_PER_MM, page[0] * DOTS_PER_MM, 4 * DOTS_PER_MM)
        painter.drawText(line, Qt.AlignmentFlag.AlignCenter, caption)
        # One path, so that no hairline shows between a marker's cells.
        ink = QPainterPath()
        ink.setFillRule(Qt.FillRule.WindingFill)
        for x, y, side in (board.black_squares_mm() * DOTS_PER_MM).tolist():
            ink.addRect(x, y, side, side)
        if board.pattern == "circles":
            radius = board.dot_diameter_mm / 2 * DOTS_PER_MM
            for x, y, _ in (board.points_mm * DOTS_PER_MM).tolist():
                ink.addEllipse(QPointF(x, y), radius, radius)
        corner = QPointF((page[0] - width) / 2 - left, (page[1] - height) / 2 - top)
        painter.fillPath(ink.translated(corner * DOTS_PER_MM), Qt.GlobalColor.black)
        _draw_ruler(painter, QPointF(page[0] / 2, page[1] - _RULER_FROM_EDGE_MM), 0, page[0])
        _draw_ruler(painter, QPointF(page[0] - _RULER_FROM_EDGE_MM, page[1] / 2), -90, page[1])
    return paper


def _paper_for(width: float, height: float) -> tuple[str, tuple[float, float]]:
    for name, sides in _PAPERS_MM.items():
        page = sides if width >= height else sides[::-1]
        if width + 2 * _BORDER_MM <= page[0] and height + 2 * _BORDER_MM <= page[1]:
            return name, page
    raise Refusal(
        f"A board of {width:g} × {height:g} mm does not fit on A0 paper.",
        "Use fewer or smaller squares.",
    )


def _draw_ruler(painter: QPainter, middle_mm: QPointF, turn_deg: float, room_mm: float) -> None:
    length = int(room_mm - 2 * _BORDER_MM) // 50 * 50
    painter.save()
    painter.translate(middle_mm * DOTS_PER_MM)
    painter.rotate(turn_deg)
    painter.setPen(QPen(Qt.GlobalColor.black, 0.12 * DOTS_PER_MM))
    for mm in range(length + 1):
        x, tick = (mm - length / 2) * DOTS_PER_MM, 1 + (mm % 5 == 0) / 2 + (mm % 10 == 0) / 2
        painter.drawLine(QPointF(x, 0), QPointF(x, -tick * DOTS_PER_MM))
        if mm % 50 == 0:
            text = QRectF(
                x - 10 * DOTS_PER_MM, -5.2 * DOTS_PER_MM, 20 * DOTS_PER_MM, 3 * DOTS_PER_MM
            )
            painter.drawText(text, Qt.AlignmentFlag.AlignCenter, f"{mm}{' mm' * (mm == length)}")
    painter.restore()
