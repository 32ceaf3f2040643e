"""A measured value with its uncertainty budget, after the GUM."""

import math
from dataclasses import dataclass

COVERAGE_FACTOR = 2.0


@dataclass(frozen=True)
class Contribution:
    """One independent source of error, as a standard uncertainty in the quantity's unit."""

    label: str
    standard: float
    remedy: str = ""


@dataclass(frozen=True)
class Quantity:
    """A value ± U95 or, with `at_least`, a bound on its magnitude that already allows for U95."""

    value: float
    unit: str  # mm, mm2, mm3 or deg
    budget: tuple[Contribution, ...] = ()
    at_least: bool = False

    @property
    def u95(self) -> float:
        return COVERAGE_FACTOR * math.hypot(*(part.standard for part in self.budget))

    @property
    def unit_text(self) -> str:
        return {"mm2": "mm²", "mm3": "mm³", "deg": "°"}.get(self.unit, self.unit)

    def __str__(self) -> str:
        """Round the value to its uncertainty, and the uncertainty upwards."""
        unit = self.unit_text if self.unit == "deg" else f" {self.unit_text}"
        if not self.u95 > 0:
            return f"{'at least ' * self.at_least}{self.value:.4g}{unit}"
        # Two digits of uncertainty where the first is 1 or 2, else one.
        decimals = -math.floor(math.log10(self.u95 / 3))
        step, shown = 10.0**-decimals, max(decimals, 0)
        if self.at_least:
            # A bound is already safe, so it keeps two digits however wide the budget is.
            shown = max(shown, 1 - math.floor(math.log10(self.value))) if self.value > 0 else shown
            step = 10.0**-shown
            return f"at least {math.floor(self.value / step + 1e-9) * step:.{shown}f}{unit}"
        u95 = math.ceil(self.u95 / step - 1e-9) * step
        return f"{round(self.value, decimals) + 0.0:.{shown}f} ± {u95:.{shown}f}{unit}"
