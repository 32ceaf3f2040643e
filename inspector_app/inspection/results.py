"""An inspection's results as JSON and as lines of text."""

from typing import Any

from inspector_app.core.quantity import Quantity
from inspector_app.inspection.document import Entry, Inspection, Shot
from inspector_app.measure.annotation import Limit
from inspector_app.measure.measurement import Measurement
from inspector_app.measure.verdict import DECISION_RULE, overall

_DIAGNOSES = {
    "EDGE": "edge deviation",
    "EXPANSION": "expansion",
    "SMALL_OBJECT": "small-object loss",
    "UNIFORM_REGION": "uniform-region distortion",
}


def results_json(inspection: Inspection) -> dict[str, Any]:
    """Return what `measure --json` prints."""
    return {
        "part": inspection.part,
        "operator": inspection.operator,
        "notes": inspection.notes,
        "time": inspection.time,
        "software_version": inspection.software_version,
        "verdict": inspection.outcome,
        "decision_rule": DECISION_RULE,
        "measurements": [
            _entry_json(inspection, shot, entry)
            for shot in inspection.shots
            for entry in shot.entries
        ],
    }


def _entry_json(inspection: Inspection, shot: Shot, entry: Entry) -> dict[str, Any]:
    result, verdicts = entry.result, inspection.verdicts(entry)
    return {
        "name": entry.name,
        "pair": shot.name,
        "tool": result.tool,
        "marked_xy": [_floats(point) for point in entry.annotation.points],
        "refused": result.refused,
        "quantities": {name: _quantity_json(value) for name, value in result.quantities.items()},
        **(_box_json(result) if result.tool == "box" else {}),
        **({"normal": _normal_json(result)} if result.tool == "point" or result.normal else {}),
        "withheld": dict(result.withheld),
        "notes": list(result.notes),
        "diagnosed": {name: float(share) for name, share in result.diagnosed.items()},
        "verdict": overall(verdicts),
        "verdicts": [
            {
                "quantity": verdict.limit.quantity,
                "at_least" if verdict.limit.lower else "at_most": float(verdict.limit.value),
                "outcome": verdict.outcome,
                "reason": verdict.reason,
            }
            for verdict in verdicts
        ],
    }


def _quantity_json(quantity: Quantity) -> dict[str, Any]:
    if quantity.at_least:
        return {"at_least": float(quantity.value), "unit": quantity.unit}
    budget = [
        {"label": part.label, "standard": float(part.standard), "remedy": part.remedy}
        for part in quantity.budget
    ]
    value = float(quantity.value)
    return {"value": value, "U95": quantity.u95, "unit": quantity.unit, "budget": budget}


def _box_json(result: Measurement) -> dict[str, Any]:
    reference = result.reference
    return {
        "kind": result.kind,
        "reference": reference
        and {"shape": reference.shape, "radius_mm": _float(reference.radius_mm)},
        "detection_limit_mm": _float(result.detection_limit_mm),
        "deepest_xy": _floats(result.deepest_xy),
        "deepest_mm": _floats(result.deepest_mm),
        "outline_corrected": bool(result.outline_corrected),
    }


def _normal_json(result: Measurement) -> dict[str, Any] | None:
    if result.normal is None:
        return None
    return {"direction": _floats(result.normal.direction), "U95_deg": float(result.normal.u95_deg)}


def _float(number: float | None) -> float | None:
    return None if number is None else float(number)


def _floats(numbers: tuple[float, ...] | None) -> list[float] | None:
    return None if numbers is None else [float(number) for number in numbers]


def limit_text(limit: Limit) -> str:
    unit = {"area": " mm²", "volume": " mm³", "angle": "°"}.get(limit.quantity, " mm")
    return f"{'at least' if limit.lower else 'at most'} {limit.value:g}{unit}"


def finding_text(result: Measurement) -> str:
    """Say in a few words what a box found, and on what."""
    if result.kind is None:
        return ""
    found = "no defect" if result.kind == "none" else result.kind
    return f"{found} on a {result.reference.shape}" if result.reference else found


def remarks(result: Measurement) -> list[str]:
    """Return the sentences that qualify a measurement's numbers."""
    said = [f"Refused: {result.refused}"] if result.refused else []
    for cause in dict.fromkeys(result.withheld.values()):
        names = [name for name, own in result.withheld.items() if own == cause]
        said.append(f"No {', '.join(names)}: {cause}")
    if result.diagnosed:
        shares = (
            f"{_DIAGNOSES.get(name, name)} ({100 * share:.0f} %)"
            for name, share in result.diagnosed.items()
        )
        said.append(f"It rests partly on pixels diagnosed as {', '.join(shares)}.")
    if result.outline_corrected:
        said.append("The outline was corrected by hand.")
    return [*said, *result.notes]


def results_text(inspection: Inspection) -> str:
    """Return what `measure` prints."""
    lines = []
    for entry in (entry for shot in inspection.shots for entry in shot.entries):
        result = entry.result
        lines.append(": ".join(filter(None, (entry.name, finding_text(result)))))
        lines += [f"  {name:16}{quantity}" for name, quantity in result.quantities.items()]
        if result.normal:
            direction = ", ".join(f"{part:.3f}" for part in result.normal.direction)
            lines.append(f"  {'normal':16}({direction}) ± {result.normal.u95_deg:.1f}°")
        lines += [f"  {remark}" for remark in remarks(result)]
        lines += [
            f"  {verdict.outcome.upper()} on {verdict.limit.quantity}: {verdict.reason}"
            for verdict in inspection.verdicts(entry)
        ]
    if inspection.outcome:
        lines += ["", f"Verdict: {inspection.outcome.upper()}", DECISION_RULE]
    return "\n".join(lines)
