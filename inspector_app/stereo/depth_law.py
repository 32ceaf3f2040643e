"""How an error of disparity becomes an error of depth."""

from inspector_app.core.arrays import Array


def depth_sigma_mm[Values: (float, Array)](
    depth_mm: Values, parallax_px: Values, sigma_px: Values
) -> Values:
    """Depth has its parallax's relative error. As parallax is f B / Z, this is Z² σ / (f B)."""
    return depth_mm * sigma_px / parallax_px
