"""A measurement in a few words, for the list, the photo and the cloud."""

from inspector_app.inspection.document import Entry
from inspector_app.measure.measurement import Measurement

OUTCOME_ROLES = {"pass": "good", "fail": "bad", "undecided": "warning"}
_HEADLINES = {"point": ("range",), "profile": ("depth", "height", "length")}


def quantity_title(name: str) -> str:
    return {"circumferential": "Around pipe", "axial": "Along pipe"}.get(name, name.capitalize())


def main_quantity(result: Measurement) -> str | None:
    names = (*_HEADLINES.get(result.tool, ()), *result.quantities)
    return next((name for name in names if name in result.quantities), None)


def headline(entry: Entry) -> str:
    result = entry.measurement
    if result is None:
        return "measuring…"
    if result.kind == "none":
        return "no defect"
    name = main_quantity(result)
    if name is None:
        return "refused"
    named = result.tool in ("box", *_HEADLINES) and name != "length"
    return f"{name} " * named + str(result.quantities[name])


def tag(entry: Entry, selected: bool) -> str:
    """The selected box also gives its depth."""
    result = entry.measurement
    if selected and result and result.kind in ("pit", "bump"):
        depth = result.quantities.get("depth")
        if depth and main_quantity(result) != "depth":
            return f"{headline(entry)}\ndepth {depth}"
    return headline(entry)
