"""Numbers as people type them."""

import re

from inspector_app.core.refusal import Refusal


def parse_amount(text: str) -> float:
    """Read a number with a decimal point or a decimal comma."""
    text = text.strip()
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        readings = text.replace(",", "."), text.replace(",", "")
        raise Refusal(f"'{text}' could be read in two ways.", "Write {} or {}.".format(*readings))
    if not re.fullmatch(r"\d{1,9}([.,]\d*)?|[.,]\d+", text):
        raise Refusal(f"'{text}' is not a number of 0 or more.", "Write it like 1.5.")
    return float(text.replace(",", "."))
