"""What a batch found: one row for each pair."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from inspector_app.inspection.document import Inspection
from inspector_app.inspection.tables import Cell, Row, quantity_cells
from inspector_app.measure.annotation import TOOLS
from inspector_app.measure.verdict import Outcome, overall

SUMMARY_NAME = "summary.csv"


@dataclass(frozen=True)
class BatchRow:
    """One pair's outcome: a few numbers, and nothing that grows with the photos."""

    name: str
    files: tuple[Path, ...]
    record: Path | None = None  # None where the pair was refused
    verdict: Outcome | None = None
    problem: str = ""
    cells: Mapping[str, Cell] = field(default_factory=dict)  # by column
    resumed: bool = False

    @property
    def status(self) -> str:
        if self.record is None:
            return "refused"
        return self.verdict or ("incomplete" if self.problem else "measured")

    @property
    def passed(self) -> bool:
        return self.status in ("pass", "measured")


def result_cells(inspection: Inspection) -> dict[str, Cell]:
    cells: dict[str, Cell] = {}
    entries = inspection.shots[0].entries
    for number, entry in enumerate(entries, 1):
        twice = sum(other.name == entry.name for other in entries) > 1
        title = f"{entry.name} ({number})" if twice else entry.name
        cells[f"{title} kind"] = entry.result.kind
        for name in TOOLS[entry.annotation.tool].quantities:
            quantity = entry.result.quantities.get(name)
            for suffix, cell in zip(
                ("", " U95", " at least"), quantity_cells(quantity), strict=True
            ):
                cells[f"{title} {name}{suffix}"] = cell
        cells[f"{title} verdict"] = overall(inspection.verdicts(entry))
    return cells


def result_problems(inspection: Inspection) -> str:
    """Say what was refused, and what did not pass."""
    said = []
    for entry in inspection.shots[0].entries:
        unmet = [v for v in inspection.verdicts(entry) if v.outcome != "pass"]
        reasons = [f"{entry.name}, {verdict.limit.quantity}: {verdict.reason}" for verdict in unmet]
        said += [f"{entry.name}: {entry.result.refused}"] if entry.result.refused else reasons
    return " ".join(said)


def summary_rows(rows: Sequence[BatchRow]) -> Iterator[Row]:
    """Yield the headings, then one row for each pair."""
    given = {column for row in rows for column, cell in row.cells.items() if cell is not None}
    columns = [c for c in dict.fromkeys(c for row in rows for c in row.cells) if c in given]
    yield "pair", "status", *columns, "problem", "files"
    for row in rows:
        files = " | ".join(map(str, row.files))
        yield row.name, row.status, *map(row.cells.get, columns), row.problem, files


def tally_text(rows: Sequence[BatchRow]) -> str:
    counts = Counter(row.status for row in rows)
    return ", ".join(f"{count} {status}" for status, count in counts.most_common())
