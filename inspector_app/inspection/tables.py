"""Results as rows of cells, and rows as text that a spreadsheet reads safely."""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from inspector_app.core.files import write_bytes
from inspector_app.core.quantity import Quantity
from inspector_app.inspection.document import Entry, Inspection
from inspector_app.inspection.results import remarks
from inspector_app.measure.measurement import DepthGrid, Profile
from inspector_app.measure.verdict import overall

Cell = str | float | None
Row = Sequence[Cell]

_ENTRY_COLUMNS = ("part", "operator", "time", "pair", "name", "tool", "kind")
_QUANTITY_COLUMNS = ("quantity", "value", "U95", "at_least", "unit", "minimum", "maximum")


def measurement_rows(inspection: Inspection) -> Iterator[Row]:
    """Yield the headings, then a row for each quantity that was measured, withheld or limited."""
    yield (*_ENTRY_COLUMNS, *_QUANTITY_COLUMNS, "verdict", "remarks")
    whole = inspection.part, inspection.operator, inspection.time
    for shot in inspection.shots:
        for entry in shot.entries:
            result = entry.result
            start = (*whole, shot.name, entry.name, result.tool, result.kind)
            for name in quantity_names(inspection, entry) or [""]:
                judged = [v for v in inspection.verdicts(entry) if v.limit.quantity == name]
                quantity = result.quantities.get(name)
                yield (
                    *start,
                    name,
                    *quantity_cells(quantity),
                    quantity.unit if quantity else None,
                    max((v.limit.value for v in judged if v.limit.lower), default=None),
                    min((v.limit.value for v in judged if not v.limit.lower), default=None),
                    overall(judged),
                    " ".join(remarks(result)),
                )


def quantity_names(inspection: Inspection, entry: Entry) -> list[str]:
    limited = (verdict.limit.quantity for verdict in inspection.verdicts(entry))
    return list(dict.fromkeys([*entry.result.quantities, *entry.result.withheld, *limited]))


def quantity_cells(quantity: Quantity | None) -> tuple[Cell, Cell, Cell]:
    """Return value, U95 and lower bound: a bound is never in the column of values."""
    if quantity is None:
        return None, None, None
    if quantity.at_least:
        return None, None, quantity.value
    return quantity.value, quantity.u95, None


def grid_rows(grid: DepthGrid) -> Iterator[Row]:
    """Yield depths under a row, and beside a column, of positions: all in millimetres."""
    yield ["y_mm \\ x_mm", *(column * grid.pitch_mm for column in range(grid.depth_mm.shape[1]))]
    for row, depths in enumerate(grid.depth_mm.tolist()):
        yield [row * grid.pitch_mm, *depths]


def profile_rows(profile: Profile) -> Iterator[Row]:
    yield "along_mm", "depth_mm", "U95_mm"
    columns = profile.along_mm, profile.depth_mm, profile.u95_mm
    yield from zip(*(column.tolist() for column in columns), strict=True)


def table_text(rows: Iterable[Row], delimiter: str = ",", decimal_point: str = ".") -> str:
    text = io.StringIO()
    cells = ([_cell_text(cell, decimal_point) for cell in row] for row in rows)
    csv.writer(text, delimiter=delimiter).writerows(cells)
    return text.getvalue()


def write_csv(rows: Iterable[Row], path: Path, *, for_people: bool = True) -> None:
    """Write UTF-8. Excel needs a byte-order mark for names; programs that read numbers do not."""
    write_bytes(path, table_text(rows).encode("utf-8-sig" if for_people else "utf-8", "replace"))


def _cell_text(cell: Cell, decimal_point: str) -> str:
    if isinstance(cell, str):
        # The apostrophe stops a spreadsheet from running a name as a formula. Where lists are
        # split at semicolons, what follows one would start a cell too.
        return ";".join(
            f"'{part}" if part.lstrip(' \t\r\n"').startswith(tuple("=+-@")) else part
            for part in " ".join(cell.splitlines()).replace("\t", " ").split(";")
        )
    if cell is None or not math.isfinite(cell):
        return ""
    return f"{round(cell, 6) + 0.0:.6f}".rstrip("0").rstrip(".").replace(".", decimal_point)
