"""Limits judged with a guard band of U95."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from inspector_app.measure.annotation import TOOLS, Limit
from inspector_app.measure.measurement import Measurement

Outcome = Literal["pass", "fail", "undecided"]

DECISION_RULE = (
    "Pass: the whole 95 % interval is within the limit. Fail: all of it is beyond the limit. "
    "Anything else, a refused quantity included, is undecided and is not a pass."
)


@dataclass(frozen=True)
class Verdict:
    limit: Limit
    outcome: Outcome
    reason: str


def judge(measurement: Measurement, limits: Iterable[Limit]) -> tuple[Verdict, ...]:
    """Judge a measurement by each limit that names one of its tool's quantities."""
    names = TOOLS[measurement.tool].quantities
    return tuple(_verdict(measurement, limit) for limit in limits if limit.quantity in names)


def overall(verdicts: Iterable[Verdict]) -> Outcome | None:
    """Return the worst outcome, or None where nothing was judged."""
    outcomes = {verdict.outcome for verdict in verdicts}
    worst_first: tuple[Outcome, ...] = ("fail", "undecided", "pass")
    return next((outcome for outcome in worst_first if outcome in outcomes), None)


def _verdict(measurement: Measurement, limit: Limit) -> Verdict:
    quantity = measurement.quantities.get(limit.quantity)
    if quantity is not None:
        size, shown = abs(quantity.value), str(quantity)
        low, high = size - quantity.u95, size + quantity.u95
        if quantity.at_least:
            low, high = size, float("inf")
    elif measurement.kind == "none" and measurement.detection_limit_mm is not None:
        return _sound_metal_verdict(measurement.detection_limit_mm, limit)
    else:
        cause = measurement.refused or measurement.withheld.get(limit.quantity)
        return Verdict(limit, "undecided", cause or f"There is no {limit.quantity} to judge.")
    side = "minimum" if limit.lower else "limit"
    bound = f"{limit.value:g}{'' if quantity.unit == 'deg' else ' '}{quantity.unit_text}"
    within, beyond = high <= limit.value, low > limit.value
    if limit.lower:
        within, beyond = low >= limit.value, high < limit.value
    if within:
        return Verdict(limit, "pass", f"{shown} meets the {side} of {bound}.")
    if beyond:
        return Verdict(limit, "fail", f"{shown} breaks the {side} of {bound}.")
    return Verdict(limit, "undecided", f"{shown} may lie on either side of {bound}.")


def _sound_metal_verdict(detection_limit_mm: float, limit: Limit) -> Verdict:
    """No defect passes an upper limit, unless one too deep for it could have gone unseen."""
    found = f"No defect was found; one {detection_limit_mm:.2g} mm deep would have been seen."
    unseen = limit.quantity == "depth" and detection_limit_mm > limit.value
    unknown = limit.lower or limit.quantity == "radius"
    return Verdict(limit, "undecided" if unseen or unknown else "pass", found)
