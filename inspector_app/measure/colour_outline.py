"""Outlines from colour: rust, bare metal, a shaded wall, or whatever shows through a hole."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.measure import outlines
from inspector_app.measure.fields import blur, grow, heaviest_region, shrink, values_at

_BINS = 20
_BIN_BLUR = np.exp(-0.5 * (np.subtract.outer(np.arange(_BINS), np.arange(_BINS)) / 0.7) ** 2)
_BIN_BLUR /= _BIN_BLUR.sum(axis=0)
# Brightness, red against blue and green against both, from the logarithms of R, G and B.
_OPPONENT = np.array([[0.3, 0.59, 0.11], [1, 0, -1], [-0.5, 1, -0.5]], np.float32)
# Differences smaller than these are noise or compression, however plain the surface.
_JUST_VISIBLE = np.array([0.02, 0.012, 0.01])
# A slope changes the log brightness by less than this, and its gloss the hue by less than that.
_SHADE, _SHADE_HUE = 0.35, 0.2
_SUREST = 4.0
# A defect may show any colour, so one that sound metal lacks counts as the defect's.
_ANY_COLOUR = 1e-4
_ACROSS = np.linspace(-6, 6, 49)
# The lens mixes light, not the photo's gamma-coded values, so bright sides spread.
_GAMMA, _LENS_BLUR_PX = 2.2, 0.65
_SHORTEST_RUN_PX = 12
SMALLEST_AREA_PX = 25


@dataclass(frozen=True, eq=False)
class ColourOutline:
    outline: Array  # (N, 2) patch pixels, about one apart
    sure: Array  # (N,) where sound metal changes at once to a colour that it lacks
    scatter_px: float  # what texture does to single points

    @property
    def convincing(self) -> bool:
        return bool(self.sure.mean() >= 0.6)


@dataclass(frozen=True, eq=False)
class Colours:
    """A patch's colours, with the masks of the operator's box and of known sound metal."""

    rgb: Array
    box: Array
    sound: Array
    step: int  # photo pixels to one of these

    @cached_property
    def _features(self) -> Array:
        return blur(cv2.transform(np.log(self.rgb + np.float32(8)), _OPPONENT), 0.8)

    def unusual(self) -> Array:
        """Return the largest part of the box whose colours the sound metal lacks."""
        features = blur(self._features, 1.5)
        codes = _codes(features, [self.sound], stretch=1.6)
        rare = (_density(codes, self.sound) < 0.05 * _density(codes, self.box))[codes]
        unusual = (blur(rare, 2) > 0.4) & self.box
        return heaviest_region(unusual, unusual)

    def is_only_shaded(self, inside: Array) -> bool:
        """Tell an area that light and shade alone may set apart from the sound metal."""
        own, usual = (np.median(self._features[m][::3], axis=0) for m in (inside, self.sound))
        return bool(abs(own - usual)[0] < _SHADE and np.hypot(*(own - usual)[1:]) < _SHADE_HUE)

    def trace(
        self, seed: Array, hint: Array | float = 0.0, floor: Array | float = -_SUREST
    ) -> ColourOutline | None:
        """Outline the region that has the `seed`'s colours.

        Other evidence comes as log odds: `hint` sways the region, and `floor` overrules colour.
        """
        inside, size, allowed = seed, np.sqrt(seed.sum()), grow(self.box, 8)
        for _ in range(3):
            core, near = shrink(inside, min(2, size / 8)), grow(inside, 6 + size / 16)
            outside = (self.sound | grow(inside, 14 + size / 4)) & ~near
            if core.sum() < SMALLEST_AREA_PX / 3 or not outside.any():
                return None
            codes = _codes(self._features, [core, outside], stretch=1.0)
            own, other = _density(codes, core) + _ANY_COLOUR, _density(codes, outside) + 1e-6
            odds = np.maximum(
                np.minimum(np.log(own / other), _SUREST).astype(np.float32)[codes], floor
            )
            region = heaviest_region((blur(odds + hint, 1.3) > 0.5) & allowed, seed)
            if region.sum() < SMALLEST_AREA_PX:
                return None
            before, inside = inside, _without_whiskers(region, size)
            if (before ^ inside).sum() < 0.05 * inside.sum():
                break
        outline, scatter_px = _on_the_edge(self.rgb, outlines.trace(inside), self.step)
        return ColourOutline(outline, _sure(self._features, odds, outline), scatter_px)


def _codes(features: Array, masks: list[Array], stretch: float) -> Array:
    """Number each pixel's colour by its cell in a grid that spans the colours under the masks."""
    picks = [np.flatnonzero(mask) for mask in masks]
    samples = features.reshape(-1, 3)[np.concatenate([p[:: len(p) // 2000 + 1] for p in picks])]
    variances, axes = np.linalg.eigh(np.cov(samples.T, bias=True) + np.diag(_JUST_VISIBLE**2))
    matrix = axes.T / np.sqrt(variances)[:, None] * _BINS / (7 * stretch)
    affine = np.column_stack([matrix, _BINS / 2 - matrix @ samples.mean(axis=0)])
    cells = np.clip(cv2.transform(features, affine), 0, _BINS - 1).astype(np.int16)
    return (cells[..., 0] * _BINS + cells[..., 1]) * _BINS + cells[..., 2]


def _density(codes: Array, mask: Array) -> Array:
    counts = np.bincount(codes[mask], minlength=_BINS**3).reshape((_BINS,) * 3) / mask.sum()
    for _ in range(3):
        counts = np.moveaxis(counts @ _BIN_BLUR.T, -1, 0)
    return counts.ravel()


def _without_whiskers(region: Array, size: float) -> Array:
    """Fill the region's holes and cut off the specks that touch it."""
    paths, _ = cv2.findContours(region.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    whole = cv2.fillPoly(region.astype(np.uint8), paths, 1).view(bool)
    opened = grow(shrink(whole, radius := min(2, size / 12)), radius)
    return heaviest_region(opened, opened) if opened.sum() > 0.7 * whole.sum() else whole


def _lines_across(outline: Array) -> tuple[Array, Array]:
    normals = outlines.outward_normals(outlines.smooth(outline, 2))
    return outline[:, None] + _ACROSS[:, None] * normals[:, None], normals


def _on_the_edge(rgb: Array, outline: Array, step: int) -> tuple[Array, float]:
    """Move each point to where half the light comes from either side."""
    sides, between = [np.abs(_ACROSS - side) <= 1 for side in (-3, 3)], np.abs(_ACROSS) <= 2.5
    for _ in range(2):
        lines, normals = _lines_across(outline)
        seen = outlines.smooth(values_at(rgb, lines), 1)
        inner, outer = (outlines.smooth(seen[:, side].mean(axis=1), 4) for side in sides)
        texture = np.hstack(
            [seen[:, sides[0]] - inner[:, None], seen[:, sides[1]] - outer[:, None]]
        )
        # Look in the direction of colour that the texture disturbs least.
        direction = (inner - outer) @ np.linalg.inv(
            np.cov(texture.reshape(-1, 3).T) + 9 * np.eye(3)
        )
        contrast = np.sum(direction * (inner - outer), axis=1) + 1e-6
        share = np.sum((seen - outer[:, None]) * direction[:, None], axis=2) / contrast[:, None]
        offset = np.trapezoid(np.clip(2.5 * share[:, between] - 0.75, 0, 1), _ACROSS[between]) - 2.5
        offset += _gamma_shift(inner @ _OPPONENT[0], outer @ _OPPONENT[0]) / step
        moved = outline + (offset * contrast / (contrast + 2))[:, None] * normals
        scatter_px = float(1.5 / np.sqrt(np.median(contrast) + 1))
        # Smoothing twice and adding back what the second pass took keeps corners from shrinking.
        reach = min(1.5 + 7 * scatter_px, len(outline) / 25)
        once = outlines.smooth(moved, reach)
        outline = outlines.resample(2 * once - outlines.smooth(once, reach), len(outline))
    return outline, scatter_px


def _gamma_shift(inner: Array, outer: Array) -> Array:
    """Return how far outwards the true edge lies from where the grey value is half way."""
    step = (inner - outer) / (inner + outer + 1)
    return -_LENS_BLUR_PX * np.sqrt(2 * np.pi) * (_GAMMA - 1) / 4 * step


def _sure(features: Array, odds: Array, outline: Array) -> Array:
    lines, _ = _lines_across(outline)
    profiles = outlines.smooth(values_at(features, lines) / _JUST_VISIBLE, 2.5)
    quick, whole = (np.diff(profiles[:, np.abs(_ACROSS) == end], axis=1)[:, 0] for end in (2, 6))
    sharp = np.sum(quick * whole, axis=1) > 0.3 * np.sum(whole * whole, axis=1)
    visible = np.linalg.norm(quick, axis=1) > 2.5
    across = outlines.smooth(values_at(odds, lines), 2.5)
    inner, outer = (across[:, np.abs(_ACROSS - side) <= 1].mean(axis=1) for side in (-2.5, 3.5))
    sure = sharp & visible & (inner > 2.2) & (inner - outer > 2.5)
    return sure & (outlines.smooth(sure.astype(float), _SHORTEST_RUN_PX / 2.5) > 0.6)
