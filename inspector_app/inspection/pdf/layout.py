"""Blocks of plain text and tables, flowed onto pages. Every length here is in millimetres."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTextLayout, QTextOption

from inspector_app.inspection.colours import Colour
from inspector_app.inspection.pdf.writer import DOTS_PER_MM, font

INK: Colour = (28, 32, 38)
MUTED: Colour = (96, 104, 114)
RULE: Colour = (205, 210, 216)
WHITE: Colour = (255, 255, 255)
BODY_MM = 2.9
SMALL_MM = 2.4
_CELL_PADDING = 0.8
_LINE_BREAK = "\u2028"


@dataclass(frozen=True)
class Block:
    """Something that is never split. `draw` has the origin at its top left corner."""

    height: float
    draw: Callable[[QPainter], object] = lambda painter: None

    def draw_at(self, painter: QPainter, x: float, y: float) -> None:
        painter.save()
        painter.translate(point(x, y))
        self.draw(painter)
        painter.restore()


def point(x: float, y: float) -> QPointF:
    return QPointF(x * DOTS_PER_MM, y * DOTS_PER_MM)


def area(x: float, y: float, width: float, height: float) -> QRectF:
    return QRectF(point(x, y), point(x + width, y + height))


def pen(colour: Colour, width: float, *, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    ends, joins = Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin
    return QPen(QColor(*colour), width * DOTS_PER_MM, style, ends, joins)


def lines(
    words: str,
    width: float,
    size: float = BODY_MM,
    *,
    bold: bool = False,
    colour: Colour = INK,
    align: float = 0,
) -> list[Block]:
    """Wrap plain text. `align` is 0 for left, 0.5 for centred and 1 for right."""
    whole = words.encode(errors="replace").decode()  # A file's name may hold stray bytes.
    layout = QTextLayout(_LINE_BREAK.join(whole.splitlines()), font(size, bold=bold))
    option = QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.setCacheEnabled(True)
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width * DOTS_PER_MM)
    layout.endLayout()

    def block(index: int) -> Block:
        def draw(painter: QPainter) -> None:
            line = layout.lineAt(index)
            painter.setPen(QColor(*colour))
            indent = align * (line.width() - line.naturalTextWidth())
            line.draw(painter, QPointF(indent, 1.03 * size * DOTS_PER_MM - line.ascent()))

        return Block(1.36 * size, draw)

    return [block(index) for index in range(layout.lineCount())]


def stack(blocks: Iterable[Block]) -> Block:
    blocks = list(blocks)
    tops = [0.0, *accumulate(block.height for block in blocks)]
    return _placed([(0, top, block) for top, block in zip(tops, blocks, strict=False)])


def beside(*columns: tuple[float, Block]) -> Block:
    """Set blocks side by side, each at its own distance from the left."""
    return _placed([(x, 0, block) for x, block in columns])


def _placed(places: Sequence[tuple[float, float, Block]]) -> Block:
    def draw(painter: QPainter) -> None:
        for x, y, block in places:
            block.draw_at(painter, x, y)

    return Block(max((y + block.height for _, y, block in places), default=0), draw)


def rule(width: float, colour: Colour = RULE, thickness: float = 0.15) -> Block:
    strip = area(0, 0, width, thickness)
    return Block(thickness, lambda painter: painter.fillRect(strip, QColor(*colour)))


def table(
    widths: Sequence[float], headings: Sequence[str], rows: Iterable[Sequence[str | Block]]
) -> list[Block]:
    """Return a block for each row. The headings stay with the first."""
    lefts = [0.0, *accumulate(widths)]

    def row(cells: Sequence[str | Block]) -> Block:
        blocks = (
            stack(lines(cell, width - 2)) if isinstance(cell, str) else cell
            for cell, width in zip(cells, widths, strict=True)
        )
        gap = Block(_CELL_PADDING)
        return stack([gap, beside(*zip(lefts, blocks, strict=False)), gap, rule(lefts[-1])])

    titles = [stack(lines(title, lefts[-1], SMALL_MM, colour=MUTED)) for title in headings]
    blocks = [row(cells) for cells in rows]
    return [stack([row(titles), blocks[0]]), *blocks[1:]] if blocks and headings else blocks


def paginate(sections: Iterable[Sequence[Block]], height: float, gap: float) -> list[Block]:
    """Fill pages. A section moves whole to the next page, unless it is long."""
    pages: list[list[Block]] = [[]]
    used = 0.0
    for section in sections:
        whole = sum(block.height for block in section)
        for index, block in enumerate(section):
            lead = gap if index == 0 and used else 0
            needed = whole if index == 0 and whole < height / 2 else block.height
            if used and used + lead + needed > height:
                pages.append([])
                used = lead = 0
            pages[-1] += [Block(lead), block]
            used += lead + block.height
    return [stack(page) for page in pages]
