"""The colours that the window, the report and the exports share. All are RGB, 0 to 255."""

from functools import cache

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.stereo.disparity_map import Deviation

Colour = tuple[int, int, int]

# From Okabe and Ito's palette, which stays distinct under the common colour deficiencies.
CLASS_COLOURS: dict[Deviation, Colour] = {
    Deviation.EDGE: (240, 228, 66),
    Deviation.EXPANSION: (213, 94, 0),
    Deviation.SMALL_OBJECT: (204, 121, 167),
    Deviation.UNIFORM_REGION: (0, 114, 178),
}
OUTCOME_COLOURS: dict[str, Colour] = {
    "pass": (0, 122, 88),
    "fail": (190, 40, 30),
    "undecided": (166, 106, 0),
}
NO_VALUE: Colour = (128, 128, 128)

_WARM_TO_COOL = [(165, 15, 38), (244, 140, 80), (250, 247, 235), (110, 170, 212), (35, 50, 140)]


@cache
def colour_table(name: str) -> Array:
    """Return a colour map, (256, 3) uint8, from its low end to its high end.

    Warm is near and cool is far in `disparity`, `distance` and `depth`. `depth` is for the depth
    below a reference: pale at its middle, so give it a range from `depth_range`. `magnitude` is
    for uncertainties and errors.
    """
    if name == "depth":
        stops = np.linspace(0, 255, len(_WARM_TO_COOL))
        ramps = [np.interp(np.arange(256), stops, ramp) for ramp in np.transpose(_WARM_TO_COOL)]
        return np.column_stack(ramps).round().astype(np.uint8)
    if name == "distance":
        return colour_table("disparity")[::-1].copy()
    opencv_map = {"disparity": cv2.COLORMAP_TURBO, "magnitude": cv2.COLORMAP_VIRIDIS}[name]
    return cv2.applyColorMap(np.arange(256, dtype=np.uint8)[None], opencv_map)[0, :, ::-1].copy()


def colourise(values: Array, name: str, low: float, high: float) -> Array:
    """Return the colours (..., 3) uint8 of values; those that are NaN get `NO_VALUE`."""
    steps = np.clip((values - low) * (255 / max(high - low, 1e-12)) + 0.5, 0, 255)
    table = np.vstack([colour_table(name), np.array(NO_VALUE, np.uint8)])
    return table.take(np.where(np.isnan(steps), 256, steps).astype(np.uint16), axis=0)


def value_range(values: Array) -> tuple[float, float]:
    """Return a range that holds all but the stray values."""
    sample = values.ravel()[:: values.size // 50_000 + 1]
    known = sample[np.isfinite(sample)]
    low, high = np.percentile(known, (1, 99)) if known.size else (0, 1)
    return float(low), float(max(high, low + 1e-3))


def depth_range(depth_mm: Array, least_mm: float | None = None) -> tuple[float, float]:
    """Return a range about zero that holds every depth. `least_mm` keeps mere noise pale."""
    reach = float(np.abs(depth_mm[np.isfinite(depth_mm)]).max(initial=least_mm or 0.01))
    return -reach, reach
