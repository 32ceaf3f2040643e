"""What a rig can be expected to measure, before it is bought, built or moved."""

from dataclasses import dataclass

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.lens import Lens
from inspector_app.core.quantity import COVERAGE_FACTOR
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig
from inspector_app.stereo.depth_law import depth_sigma_mm
from inspector_app.stereo.rectify import Rectification, rectify

# The disparity noise of matte metal, in a window of this width.
USUAL_NOISE_PX, USUAL_WINDOW_PX = 0.05, 25
USUAL_SIZE = (1280, 960)
USUAL_TARGET_MM = 0.2
# A rig is of use where the right camera sees this share of the left photo.
_LEAST_OVERLAP = 0.5
_RANGES = {
    "focal length": (20, 1e5, "px"),
    "baseline": (0.5, 1e4, "mm"),
    "matcher noise": (0.001, 50, "px"),
    "photo side": (32, 20_000, "px"),
    "depth to resolve": (1e-4, 1e5, "mm"),
    "distance": (1, 1e7, "mm"),
}


@dataclass(frozen=True)
class Prospect:
    """What to expect at one distance. The uncertainties are of one point's depth."""

    distance_mm: float
    standard_mm: float
    u95_mm: float
    pixel_mm: float  # one pixel's footprint on a surface that faces the rig
    overlap: float  # the share of the left photo that the right camera sees too


@dataclass(frozen=True)
class Resolution:
    """Whether U95 can be brought down to `target_mm`, and between which distances."""

    target_mm: float
    possible: bool
    nearest_mm: float
    farthest_mm: float | None
    text: str


@dataclass(frozen=True, eq=False)
class RigPlan:
    """Distances run along the rig's axis. The calibration is taken as exact."""

    focal_px: float
    baseline_mm: float
    noise_px: float
    size: tuple[int, int]
    seen_parallax_px: Array  # (2, N) the least and most at which both eyes see N left pixels
    nearest_mm: float
    farthest_mm: float  # finite only where the cameras' views cross and part again

    def at(self, distance_mm: float) -> Prospect:
        _require("distance", distance_mm)
        return self._at(distance_mm)

    def resolve(self, target_mm: float = USUAL_TARGET_MM) -> Resolution:
        """Answer: can this rig resolve `target_mm` of depth, and from how far?"""
        _require("depth to resolve", target_mm)
        best, target = self._at(self.nearest_mm), length_text(target_mm)
        nearest = length_text(self.nearest_mm)
        if best.u95_mm > target_mm:
            text = (
                f"No: this rig cannot resolve {target}. At its nearest distance, {nearest}, "
                f"U95 is {length_text(best.u95_mm)}. Use more pixels, or a shorter baseline "
                "or toed-in cameras, which can come closer."
            )
            return Resolution(target_mm, False, self.nearest_mm, None, text)
        reach_mm = min(self.nearest_mm * (target_mm / best.u95_mm) ** 0.5, self.farthest_mm)
        pixel_mm = self._at(reach_mm).pixel_mm
        text = (
            f"Yes: this rig resolves {target} of depth from {nearest} to {length_text(reach_mm)}. "
            f"At the far end a pixel covers {length_text(pixel_mm)}"
        )
        if self.noise_px == USUAL_NOISE_PX:
            text += f", so a feature should be {length_text(USUAL_WINDOW_PX * pixel_mm)} wide"
        return Resolution(target_mm, True, self.nearest_mm, reach_mm, f"{text}.")

    def curve(
        self, target_mm: float = USUAL_TARGET_MM, count: int = 9, through_mm: float = 0.0
    ) -> list[Prospect]:
        """Return prospects from the nearest distance to well beyond where the target is lost."""
        reach_mm = self.resolve(target_mm).farthest_mm or 0
        last_mm = max(2 * reach_mm, 5 * self.nearest_mm, through_mm)
        return [self._at(d) for d in np.geomspace(self.nearest_mm, last_mm, count).tolist()]

    def _at(self, distance_mm: float) -> Prospect:
        parallax_px = self.focal_px * self.baseline_mm / distance_mm
        standard_mm = depth_sigma_mm(distance_mm, parallax_px, self.noise_px)
        least, most = self.seen_parallax_px
        overlap = float(np.mean((least <= parallax_px) & (parallax_px <= most)))
        pixel_mm = distance_mm / self.focal_px
        return Prospect(distance_mm, standard_mm, COVERAGE_FACTOR * standard_mm, pixel_mm, overlap)


def plan_rig(rig: Rig, noise_px: float = USUAL_NOISE_PX) -> RigPlan:
    """Plan with a rig's own lenses and angles. `noise_px` is the disparity's standard deviation."""
    _require("matcher noise", noise_px)
    width, height = rig.image_size or np.round(2 * rig.left.matrix[:2, 2] + 1).astype(int).tolist()
    frame = rectify(rig, (width, height))
    seen = _seen_parallax(frame)
    least, most = np.sort(seen, axis=1)
    # Overlap changes only where a pixel enters or leaves the right eye's view.
    turns = np.concatenate([least, most])
    counts = np.searchsorted(least, turns, "right") - np.searchsorted(most, turns)
    useful = turns[counts >= _LEAST_OVERLAP * len(least)]
    if not (useful > 0).any():
        raise Refusal(
            "At no distance does the right camera see half of the left photo.",
            "Point both cameras at the same place, and calibrate again.",
        )
    scale = frame.focal_px * rig.baseline_mm
    nearest_mm = float(scale / useful.max())
    farthest_mm = float(scale / useful.min()) if useful.min() > 0 else np.inf
    return RigPlan(
        frame.focal_px, rig.baseline_mm, noise_px, (width, height), seen, nearest_mm, farthest_mm
    )


def expected_u95_mm(rig: Rig, distance_mm: float) -> float:
    """Return one point's depth U95 on matte metal, quickly enough for every live frame."""
    parallax_px = float(rig.left.matrix[0, 0]) * rig.baseline_mm / distance_mm
    return COVERAGE_FACTOR * depth_sigma_mm(distance_mm, parallax_px, USUAL_NOISE_PX)


def ideal_rig(focal_px: float, baseline_mm: float, size: tuple[int, int] = USUAL_SIZE) -> Rig:
    """Return two parallel cameras without distortion."""
    _require("focal length", focal_px)
    _require("baseline", baseline_mm)
    for side in size:
        _require("photo side", side)
    if focal_px < max(size) / 5:
        raise Refusal(
            f"A focal length of {focal_px:g} px is too short for photos of {size[0]}×{size[1]}.",
            "Give it in pixels: the lens's millimetres over the size of a sensor pixel.",
        )
    x, y = (np.array(size) - 1) / 2
    lens = Lens(np.array([[focal_px, 0, x], [0, focal_px, y], [0, 0, 1]]), np.zeros(5))
    return Rig(lens, lens, np.eye(3), np.array([-baseline_mm, 0.0, 0.0]), size)


def length_text(mm: float) -> str:
    """Three digits, in metres from 10 m on."""
    if mm >= 10_000:
        return f"{mm / 1000:.1f} m"
    return f"{mm:.0f} mm" if mm >= 100 else f"{mm:.3g} mm"


def _seen_parallax(frame: Rectification) -> Array:
    """Return the parallaxes between which the right eye sees each of a spread of left pixels."""
    # A Fibonacci lattice: no two pixels share a row or a column, so overlap changes smoothly.
    count, stride = 1597, 987
    shares = (np.arange(count)[:, None] * [1, stride] % count + 0.5) / count
    x, y = frame.left.from_photo(shares * np.subtract(frame.left.photo_size, 1)).T
    start, end = frame.right.outline_xy, np.roll(frame.right.outline_xy, -1, axis=0)
    crosses = (start[:, 1] <= y[:, None]) != (end[:, 1] <= y[:, None])
    run, rise = (end - start).T
    border_x = start[:, 0] + (y[:, None] - start[:, 1]) * run / np.where(rise == 0, 1, rise)
    parallax = x[:, None] - border_x - frame.disparity_at_infinity
    least = parallax.min(axis=1, where=crosses, initial=np.inf)
    most = parallax.max(axis=1, where=crosses, initial=-np.inf)
    return np.where(crosses.any(axis=1), [least, most], -np.inf)


def _require(name: str, value: float) -> None:
    least, most, unit = _RANGES[name]
    if not least <= value <= most:
        hint = " It is in pixels, not the lens's millimetres." * (name == "focal length")
        raise Refusal(
            f"A {name} of {value:g} {unit} is out of range.",
            f"Give {least:g} to {most:,.0f} {unit}.{hint}",
        )
