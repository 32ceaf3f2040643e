"""The inspection report: what it says, and in which order."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from inspector_app.calibration.summary import describe_rig
from inspector_app.core.progress import Progress, silent
from inspector_app.core.quantity import Quantity
from inspector_app.inspection.colours import OUTCOME_COLOURS, Colour
from inspector_app.inspection.document import Entry, Inspection, Shot
from inspector_app.inspection.pdf import figures
from inspector_app.inspection.pdf.layout import (
    BODY_MM,
    INK,
    MUTED,
    SMALL_MM,
    Block,
    beside,
    lines,
    paginate,
    rule,
    stack,
    table,
)
from inspector_app.inspection.pdf.writer import A4_MM, painting_pdf
from inspector_app.inspection.results import finding_text, limit_text, remarks
from inspector_app.inspection.tables import quantity_names
from inspector_app.measure.annotation import TOOLS
from inspector_app.measure.verdict import DECISION_RULE, Outcome, overall

Section = Sequence[Block]

_MARGIN = 16.0
_WIDTH = A4_MM[0] - 2 * _MARGIN
_HEIGHT = A4_MM[1] - 2 * _MARGIN - 4
_FIGURE_HEIGHT = 40.0
_TITLE_WIDTH = 44.0
_SIGNS = {"pass": "✓", "fail": "✗", "undecided": "?"}
_UNCERTAINTY = (
    "Every ± is U95, the half-width of the 95 % interval (coverage factor 2, after the GUM). "
    "Depth is measured from the undamaged surface and is positive for loss. "
    "A limit applies to a value's magnitude."
)
_KEY = (
    "Yellow: what was marked, dashed where it was refused. Cyan: the defect's outline. "
    "Cross: its deepest point."
)


def write_report(inspection: Inspection, path: Path | str, progress: Progress = silent) -> None:
    title = ": ".join(filter(None, ("Inspection report", _short(inspection.part))))
    with painting_pdf(Path(path), title) as (painter, writer):
        pages = paginate(_sections(inspection), _HEIGHT, gap=6)
        for number, page in enumerate(pages, 1):
            progress((number - 1) / len(pages), "Writing the report")
            if number > 1:
                writer.newPage()
            page.draw_at(painter, _MARGIN, _MARGIN)
            footer = _footer(inspection, f"Page {number} of {len(pages)}")
            footer.draw_at(painter, _MARGIN, _MARGIN + _HEIGHT + 4)


def _sections(inspection: Inspection) -> Iterator[Section]:
    yield _opening(inspection)
    for shot in inspection.shots:
        photo = figures.annotated_photo(shot.pair.left, shot.entries, _WIDTH, 105)
        key = _small(_KEY) if shot.entries else _small("Nothing was marked on this pair.")
        yield [stack([_heading(f"Pair: {_short(shot.name)}"), photo, Block(1), *key])]
        if len(shot.entries) > 1:
            yield _summary(inspection, shot)
        for number, entry in enumerate(shot.entries, 1):
            yield _details(inspection, shot, number, entry)
    yield from _instruments(inspection.shots)
    fields = [stack([rule(54, INK), *_small(title)]) for title in ("Name", "Date", "Signature")]
    yield [Block(9), beside(*zip((0, 62, 124), fields, strict=True))]


def _opening(inspection: Inspection) -> Section:
    title = stack(lines("Inspection report", _WIDTH, 7, bold=True))
    outcomes = [overall(inspection.verdicts(e)) for shot in inspection.shots for e in shot.entries]
    counts = [f"{n} {outcome or 'with no limit'}" for outcome, n in Counter(outcomes).most_common()]
    facts = [
        ("Part", inspection.part or "not stated"),
        ("Operator", inspection.operator or "not stated"),
        ("Time", _time(inspection)),
        ("Measurements", ", ".join(counts) or "none"),
        ("Notes", inspection.notes),
    ]
    rules = [f"Decision rule. {DECISION_RULE}"] * bool(inspection.outcome) + [_UNCERTAINTY]
    return [
        beside((0, title), (0, _verdict(inspection.outcome, _WIDTH, 7, align=1))),
        rule(_WIDTH, INK, 0.5),
        Block(2),
        *_facts(facts, 28),
        Block(2),
        *_small("\n".join(rules)),
    ]


def _summary(inspection: Inspection, shot: Shot) -> Section:
    def row(number: int, entry: Entry) -> list[str | Block]:
        result = entry.result
        names = ("length", "width", "depth") if result.tool == "box" else result.quantities
        values = (f"{n} {result.quantities[n]}" for n in names if n in result.quantities)
        unbroken = ", ".join(value.replace(" ", "\N{NO-BREAK SPACE}") for value in values)
        found = {"none": "no defect"}.get(result.kind or "", result.kind)
        return [
            str(number),
            _short(entry.name),
            "refused" if result.refused else found or TOOLS[result.tool].title.lower(),
            _cell(unbroken or "–", 100, 2.6, INK),
            _verdict(overall(inspection.verdicts(entry)), 24),
        ]

    rows = (row(number, entry) for number, entry in enumerate(shot.entries, 1))
    return table((7, 26, 19, 102, 24), ("No.", "Name", "Finding", "Values", "Verdict"), rows)


def _details(inspection: Inspection, shot: Shot, number: int, entry: Entry) -> Section:
    result, verdicts = entry.result, inspection.verdicts(entry)
    title = ": ".join(filter(None, (_short(entry.name), finding_text(result))))
    rows: list[list[str | Block]] = []
    for name in quantity_names(inspection, entry):
        quantity = result.quantities.get(name)
        judged = [verdict for verdict in verdicts if verdict.limit.quantity == name]
        limits = "\n".join(limit_text(verdict.limit) for verdict in judged)
        shown = str(quantity or ("none found" if result.kind == "none" else "not given"))
        budget = _cell(_main_contributions(quantity), 64, 2.2, MUTED)
        rows.append([name.capitalize(), shown, limits, _verdict(overall(judged), 24), budget])
    if result.normal:
        direction = ", ".join(f"{part:.3f}" for part in result.normal.direction)
        rows.append(["Normal", f"({direction}) ± {result.normal.u95_deg:.1f}°", "", "", ""])
    headings = ("Quantity", "Value ± U95", "Limit", "Verdict", "Main contributions (of variance)")
    return [
        stack(
            [
                _heading(
                    title if entry.name.endswith(f" {number}") else f"{number}. {title}",
                    overall(verdicts),
                ),
                *_figures(shot, entry),
            ]
        ),
        *table((26, 35, 30, 23, 64), headings, rows),
        Block(1),
        *(line for remark in remarks(result) for line in lines(remark, _WIDTH, 2.6)),
    ]


def _figures(shot: Shot, entry: Entry) -> list[Block]:
    def captioned(figure: Block, words: str, width: float) -> Block:
        return stack([figure, Block(0.6), *lines(words, width, 2.2, colour=MUTED)])

    result, height = entry.result, _FIGURE_HEIGHT
    middle = np.mean(entry.annotation.points, axis=0)
    on_photo = np.all((middle >= 0) & (middle < shot.pair.left.size))
    if not (on_photo and (result.tool == "box" or result.profile)):
        return []
    close_up = figures.close_up(shot.pair.left, entry, 50, height)
    columns = [(0.0, captioned(close_up, "Photo", 50))]
    if result.depth_grid and result.depth_grid.depth_mm.size:
        depths = figures.depth_map(result.depth_grid, result.detection_limit_mm, 60, height)
        on_pipe = result.reference and result.reference.shape == "cylinder"
        caption = f"Depth, mm{', axis upright' if on_pipe else ''}; grey: not measured"
        columns.append((54, captioned(depths, caption, 60)))
    if result.profile and result.profile.along_mm.size:
        left = 116 if len(columns) == 2 else 54
        plot = figures.profile_plot(result.profile, _WIDTH - left, height)
        caption = f"{result.profile.title}, mm; band: ± U95"
        columns.append((left, captioned(plot, caption, _WIDTH - left)))
    return [beside(*columns), Block(1.5)]


def _main_contributions(quantity: Quantity | None) -> str:
    if quantity is None or quantity.at_least or not quantity.u95 > 0:
        return ""
    variance = sum(part.standard**2 for part in quantity.budget)
    shares = sorted(((p.standard**2 / variance, p.label) for p in quantity.budget), reverse=True)
    return "; ".join(
        f"{label} {100 * share:.0f}\N{NO-BREAK SPACE}%"
        for share, label in shares[:2]
        if share > 0.05
    )


def _instruments(shots: Sequence[Shot]) -> Iterator[Section]:
    """Describe each rig and method once, with the pairs that used it."""
    users: dict[tuple[tuple[str, str], ...], list[Shot]] = {}
    for shot in shots:
        facts = dict(describe_rig(shot.rig))
        if shot.rig.covariance is None:
            facts["Uncertainty"] = (
                f"none from the calibration; {shot.rig_uncertainty:g} % (standard) is assumed"
            )
        imported = shot.imported_disparity is not None
        facts["Matcher"] = "an imported disparity map" if imported else shot.settings.method
        facts["Corrections"] = ", ".join(shot.settings.corrections) or "none"
        users.setdefault(tuple(facts.items()), []).append(shot)
    for described, group in users.items():
        files = (f"{s.name}: {', '.join(file.name for file in s.pair.files)}" for s in group)
        used = ("Pairs and their files", "\n".join(line.rstrip(": ") for line in files))
        yield [_heading("Rig and method"), *_facts([*described, used], _TITLE_WIDTH)]


def _facts(facts: Iterable[tuple[str, str]], title_width: float) -> list[Block]:
    """Set titled text line by line, so that long notes run on to the next page."""
    blocks: list[Block] = []
    for title, words in (fact for fact in facts if fact[1].strip()):
        first, *rest = lines(words, _WIDTH - title_width)
        heading = stack(lines(title, title_width, colour=MUTED))
        blocks += [beside((0, heading), (title_width, first))]
        blocks += [*(beside((title_width, line)) for line in rest), Block(0.6)]
    return blocks


def _heading(words: str, outcome: Outcome | None = None) -> Block:
    title = stack(lines(words, _WIDTH - 36, 3.7, bold=True))
    verdict = _verdict(outcome, _WIDTH, 3.7, align=1)
    return stack([beside((0, title), (0, verdict)), rule(_WIDTH, INK, 0.25), Block(2)])


def _verdict(
    outcome: Outcome | None, width: float, size: float = BODY_MM, align: float = 0
) -> Block:
    if outcome is None:
        return Block(0)
    words = f"{_SIGNS[outcome]} {outcome.capitalize()}"
    return stack(lines(words, width, size, bold=True, colour=OUTCOME_COLOURS[outcome], align=align))


def _footer(inspection: Inspection, page: str) -> Block:
    part, software = _short(inspection.part, 40), f"Stereo Inspector {inspection.software_version}"
    about = _small("  ·  ".join(filter(None, (part, _time(inspection), software))))[0]
    number = stack(lines(page, _WIDTH, SMALL_MM, colour=MUTED, align=1))
    return stack([rule(_WIDTH), Block(1), beside((0, about), (0, number))])


def _cell(words: str, width: float, size: float, colour: Colour) -> Block:
    """Set smaller text on the same baseline as the rest of its row."""
    return stack([Block(BODY_MM - size), *lines(words, width, size, colour=colour)])


def _small(words: str) -> list[Block]:
    return lines(words, _WIDTH, SMALL_MM, colour=MUTED)


def _time(inspection: Inspection) -> str:
    """2026-03-01T09:30:00+01:00 reads 2026-03-01 09:30 UTC+01:00."""
    time = inspection.time
    return f"{time[:10]} {time[11:16]} UTC{time[19:]}" if len(time) == 25 else time


def _short(words: str, most: int = 120) -> str:
    return "".join(textwrap.wrap(words, most, max_lines=1, placeholder="…"))
