"""Outlines from colour: rust, bare metal, or whatever shows through a hole."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.measure import outlines
from inspector_app.measure.fields import blur, grow, heaviest_region, shrink, values_at

_BINS = 20
_BIN_BLUR = np.exp(-0.5 * (np.subtract.outer(np.arange(_BINS), np.arange(_BINS)) / 0.8) ** 2)
_BIN_BLUR /= _BIN_BLUR.sum(axis=0)
# Brightness, red against blue and green against both, from the logarithms of R, G and B.
_OPPONENT = np.array([[0.3, 0.59, 0.11], [1, 0, -1], [-0.5, 1, -0.5]], np.float32)
# Differences smaller than these are noise or compression, however plain the surface.
_JUST_VISIBLE = np.array([0.02, 0.012, 0.01])
_SUREST = 4.0
_ACROSS = np.linspace(-6, 6, 49)
# Blur mixes light, not the photo's gamma-coded values.
_GAMMA = 2.2
SMALLEST_AREA_PX = 25


@dataclass(frozen=True, eq=False)
class ColourOutline:
    outline: Array  # (N, 2) patch pixels
    crispness: float  # share of the outline that is a sharp step from one colour to the other
    purity: float  # 1 where no pixel inside could be taken for one outside, 0 where any could
    scatter_px: float  # of single readings about the outline

    @property
    def convincing(self) -> bool:
        return self.crispness >= 0.75 and self.purity >= 0.6


def colour_features(colour: Array) -> Array:
    return blur(cv2.transform(np.log(colour + np.float32(8)), _OPPONENT), 0.8)


def unusual_colour(features: Array, box: Array, sound: Array) -> Array:
    """Return the largest part of the box whose colours the sound metal lacks."""
    if not sound.any():
        return np.zeros_like(box)
    features = blur(features, 1.5)
    codes = _codes(features, features[::2, ::2][sound[::2, ::2]], stretch=1.6)
    rare = (_density(codes, sound) < 0.05 * _density(codes, box))[codes]
    unusual = (blur(rare, 2) > 0.4) & box
    return heaviest_region(unusual, unusual)


def trace_colour(
    colour: Array, features: Array, seed: Array, allowed: Array, hint: Array | float = 0.0
) -> ColourOutline | None:
    """Outline the region whose colours are the `seed`'s. `hint` is other evidence, as log odds."""
    inside, size = seed, np.sqrt(seed.sum())
    for _ in range(3):
        core = shrink(inside, min(2, size / 8))
        outside = grow(inside, 10 + size / 4) & ~grow(inside, 3)
        if core.sum() < SMALLEST_AREA_PX / 3 or not outside.any():
            return None
        samples = [features[mask][:: max(int(mask.sum()) // 2000, 1)] for mask in (core, outside)]
        codes = _codes(features, np.vstack(samples), stretch=1.0)
        own, other = _density(codes, core), _density(codes, outside)
        odds = np.clip(np.log((own + 1e-6) / (other + 1e-6)), -_SUREST, _SUREST).astype(np.float32)
        region = heaviest_region((blur(odds[codes] + hint, 1.3) > 0) & allowed, seed)
        if region.sum() < SMALLEST_AREA_PX:
            return None
        before, inside = inside, _without_whiskers(region, size)
        if (before ^ inside).sum() < 0.03 * inside.sum():
            break
    purity = 1 - float(np.minimum(own, other).sum())
    return _on_the_edge(colour, features, odds[codes], outlines.trace(inside), purity)


def _codes(features: Array, samples: Array, stretch: float) -> Array:
    """Number each pixel's colour by its cell in a grid that spans the samples' scatter."""
    variances, axes = np.linalg.eigh(np.cov(samples.T) + np.diag(_JUST_VISIBLE**2))
    matrix = axes.T / np.sqrt(variances)[:, None] * _BINS / (6.5 * stretch)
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
    whole = outlines.fill(outlines.trace(region), region.shape) & grow(region, size) | region
    opened = grow(shrink(whole, radius := min(2, size / 12)), radius)
    return heaviest_region(opened, opened) if opened.sum() > 0.7 * whole.sum() else whole


def _on_the_edge(
    colour: Array, features: Array, odds: Array, outline: Array, purity: float
) -> ColourOutline:
    """Move each point to where half the light comes from either side."""
    normals = outlines.outward_normals(outlines.smooth(outline, 2))
    inner, outer = (np.abs(_ACROSS - side) <= 1 for side in (-3, 3))
    between = np.abs(_ACROSS) <= 2
    for _ in range(2):
        lines = outline[:, None] + _ACROSS[:, None] * normals[:, None]
        light = outlines.smooth((values_at(colour, lines) / 255) ** _GAMMA, 1.5)
        outside = light[:, outer].mean(axis=1, keepdims=True)
        step = light[:, inner].mean(axis=1, keepdims=True) - outside
        strength = np.sum(step**2, axis=2) + 1e-12
        share = np.clip(np.sum((light - outside) * step, axis=2) / strength, -0.2, 1.2)
        offset = np.trapezoid(share[:, between], _ACROSS[between]) - 2
        contrast = strength[:, 0] / np.sum((2 * outside + step) ** 2 + 1e-9, axis=2)[:, 0]
        weight = np.minimum(contrast / np.median(contrast), 1)
        moved = outline + (offset * weight)[:, None] * normals
        # Smoothing twice and adding back what the second pass took keeps corners from shrinking.
        once = outlines.smooth(moved, 2)
        outline = 2 * once - outlines.smooth(once, 2)
    scatter = float(np.std(np.sum((moved - outline) * normals, axis=1)))
    return ColourOutline(outline, _crispness(features, odds, lines), purity, scatter)


def _crispness(features: Array, odds: Array, lines: Array) -> float:
    """Return the share of the lines across the outline on which the colour changes at once."""
    near, far = np.abs(_ACROSS) == 2, np.abs(_ACROSS) == 6
    profiles = outlines.smooth(values_at(features, lines) / _JUST_VISIBLE, 2.5)
    quick, whole = (np.diff(profiles[:, ends], axis=1)[:, 0] for ends in (near, far))
    sharp = np.sum(quick * whole, axis=1) > 0.35 * np.sum(whole * whole, axis=1)
    visible = np.linalg.norm(quick, axis=1) > 2
    sides = outlines.smooth(values_at(odds, lines), 2.5)
    parted = sides[:, _ACROSS <= -2].mean(axis=1) - sides[:, _ACROSS >= 2].mean(axis=1) > 2
    return float(np.mean(sharp & visible & parted))
