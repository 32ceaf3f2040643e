"""Free-form smoothing of the evidence, with windows as small as the texture allows."""

from collections.abc import Sequence

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.measure.evidence import Evidence
from inspector_app.measure.fields import blur

WINDOWS = (20.0, 8.0, 3.0)
# Metal looks a little different from each eye, which shifts whole areas by about this much.
SHEEN_PX = 0.01
# Where texture is faint, the sheen is a larger part of all that there is to match.
FAINT_SHEEN_PX = 0.12


def window_mean(weighted: Array, weight: Array, window: float) -> tuple[Array, Array]:
    """Return the weighted mean in a Gaussian window, and the precision of that mean."""
    total = blur(weight, window) + np.float32(1e-9)
    return blur(weighted, window) / total, total * np.float32(4 * np.pi * window**2)


def smooth_relief(
    evidence: Evidence,
    surface: Array,
    detail_px: Sequence[float] = (1.0, 0.5, 0.3),
    windows: Sequence[float] = WINDOWS,
) -> Array:
    """Return how far the readings lie from `surface`.

    Each window, widest first, adds what the wider ones missed, in the measure that its reading
    is surer than the `detail_px` expected at that size.
    """
    weighted, relief = evidence.about(surface), np.zeros_like(evidence.weight)
    for window, detail in zip(windows, detail_px, strict=True):
        if detail > 0:
            mean, precision = window_mean(
                weighted - evidence.weight * relief, evidence.weight, window
            )
            relief += mean * precision / (precision + np.float32(detail**-2))
    return relief
