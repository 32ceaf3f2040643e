"""How an error of disparity becomes an error of depth."""

from typing import TypeVar

from inspector_app.core.arrays import Array

_Values = TypeVar("_Values", float, Array)


def depth_sigma_mm(depth_mm: _Values, parallax_px: _Values, sigma_px: _Values) -> _Values:
    """Depth has its parallax's relative error. As parallax is f B / Z, this is Z² σ / (f B)."""
    return depth_mm * sigma_px / parallax_px
