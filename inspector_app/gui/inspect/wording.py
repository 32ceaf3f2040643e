"""A measurement in a few words, for the list, the photo and the cloud."""

from collections.abc import Sequence

from inspector_app.inspection.document import Entry
from inspector_app.measure.annotation import TOOLS
from inspector_app.measure.measurement import Measurement
from inspector_app.measure.verdict import Verdict, overall

OUTCOME_ROLES = {"pass": "good", "fail": "bad", "undecided": "warning"}
_HEADLINES = {"point": ("range",), "profile": ("depth", "height", "length")}


def quantity_title(name: str) -> str:
    return {"circumferential": "Around pipe", "axial": "Along pipe"}.get(name, name.capitalize())


def main_quantity(result: Measurement, verdicts: Sequence[Verdict] = ()) -> str | None:
    """Return the quantity that decides the verdict, else the one that the tool is for."""
    deciding = (v.limit.quantity for v in verdicts if v.outcome == overall(verdicts))
    names = (*deciding, *_HEADLINES.get(result.tool, ()), *result.quantities)
    return next((name for name in names if name in result.quantities), None)


def headline(entry: Entry, verdicts: Sequence[Verdict] = ()) -> str:
    result = entry.measurement
    if result is None:
        return "measuring…"
    if result.kind == "none":
        return "no defect"
    name = main_quantity(result, verdicts)
    if name is None:
        return "refused"
    named = len(TOOLS[result.tool].quantities) > 1 and (name != "length" or bool(verdicts))
    return f"{name} " * named + str(result.quantities[name])


def tag(entry: Entry, selected: bool, verdicts: Sequence[Verdict] = ()) -> str:
    """What does not pass says why. Otherwise, the selected box also gives its depth."""
    result, outcome = entry.measurement, overall(verdicts)
    if outcome and outcome != "pass":
        return f"{outcome.capitalize()}\n{headline(entry, verdicts)}"
    if selected and result and result.kind in ("pit", "bump"):
        depth = result.quantities.get("depth")
        if depth and main_quantity(result) != "depth":
            return f"{headline(entry)}\ndepth {depth}"
    return headline(entry)
