"""What the two photos say about the disparity near a guess, pixel by pixel.

The right photo is warped by the guess and compared with the left. The difference that remains,
over the brightness gradient, is a noisy reading of the guess's error. Every fit in this package is
a weighted least-squares fit to these readings, repeated about its own result.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.kernels import kernel
from inspector_app.measure import spline
from inspector_app.measure.fields import (
    blur,
    grow,
    pixel_grid,
    robust_spread,
    values_at,
)
from inspector_app.measure.patch import Patch

_SLOPE = np.array([1, -8, 0, 8, -1], np.float32) / 12
_SAME = np.ones(1, np.float32)
# Rounding to 8 bits alone leaves this much difference.
_LEAST_VARIANCE = 1e-6
# Noise alone reaches this much agreement between the two photos' gradients.
_CHANCE_COHERENCE = 0.15
_STRONG_COHERENCE = 0.55


@dataclass(frozen=True)
class Band:
    """The texture compared: between two Gaussian blurs, in pixels. Highlights are coarser."""

    finest: float
    coarsest: float
    neighbourhood: float  # over which noise and coherence are judged

    @property
    def sizes(self) -> tuple[float, float]:
        return self.finest, self.coarsest

    @property
    def correlation_area(self) -> float:
        """Pixels that make one independent reading, the lens's own blur included."""
        return 2 * np.pi * (self.finest**2 + 0.4)


FINE = Band(0.7, 3.0, 3.0)
# For bare metal, whose highlight narrows to a few pixels where the surface is curved.
FINEST = Band(0.5, 1.3, 3.0)
COARSE = Band(1.4, 4.5, 5.0)


@dataclass(frozen=True, eq=False)
class Cells:
    """Readings averaged over square blocks. Arrays are (N,), and `xy` is (N, 2)."""

    xy: Array
    value: Array
    weight: Array

    def where(self, keep: Array) -> Cells:
        return Cells(self.xy[keep], self.value[keep], self.weight[keep])


@dataclass(frozen=True, eq=False)
class Evidence:
    """Every array is (H, W) float32."""

    guess: Array
    error: Array  # the reading, less the guess, times `weight`
    weight: Array  # inverse variance, scaled so that sums over areas allow for correlation
    coherence: Array  # 1 where the photos agree, 0 where they share nothing
    mismatch: Array  # squared difference of the two photos
    usable: Array  # seen by both eyes, and no glare

    def about(self, surface: Array | float) -> Array:
        """Return `weight` times the reading less `surface`."""
        return self.error + self.weight * (self.guess - surface)

    def only(self, mask: Array) -> Evidence:
        return replace(self, error=self.error * mask, weight=self.weight * mask)

    def cells(self, side: int, surface: Array | float) -> Cells:
        """Average the readings less `surface`; blocks without evidence are left out."""
        sums = np.zeros((*np.floor_divide(self.weight.shape, side), 4))
        fields = (np.ascontiguousarray(f, np.float32) for f in (self.weight, self.about(surface)))
        _sum_blocks(*fields, side, sums)
        sums = sums[sums[..., 0] > 1e-4]
        return Cells(sums[:, 2:] / sums[:, :1], sums[:, 1] / sums[:, 0], sums[:, 0].copy())


@kernel
def _sum_blocks(weight: Array, weighted: Array, side: int, sums: Array) -> None:
    """Add up each block's weight, its weighted readings, and its weighted x and y."""
    for y in range(sums.shape[0] * side):
        for column, block in enumerate(sums[y // side]):
            total = value = moment = 0.0
            for x in range(column * side, (column + 1) * side):
                total += weight[y, x]
                value += weighted[y, x]
                moment += weight[y, x] * x
            block[0] += total
            block[1] += value
            block[2] += moment
            block[3] += total * y


@dataclass(frozen=True)
class Agreement:
    """How alike the two photos are over an area."""

    correlation: float
    readings: float  # independent ones
    contrast: float  # of the left photo's texture

    @property
    def significance(self) -> float:
        return self.correlation * self.readings**0.5


@dataclass(frozen=True, eq=False)
class Comparison:
    """A patch, the band in which it is compared, and how far its right rows are off."""

    patch: Patch
    band: Band = FINE
    row_shift: float = 0.0
    region: Array | None = None  # a mask to compare on its own, untouched by the edge round it

    @property
    def is_faint(self) -> bool:
        return self.band is COARSE

    def is_brushed(self, mask: Array) -> bool:
        """Tell whether the texture varies much more across a grain than along it."""
        slopes = np.stack([slope(self.left)[mask][::3] for slope in (_slope_x, _slope_y)])
        slopes /= np.hypot(*slopes) + np.median(np.hypot(*slopes)) + 1e-9
        along, across = np.linalg.eigvalsh(slopes @ slopes.T)
        return bool(across > (2 if self.is_faint else 3.5) * along)

    @cached_property
    def _grid(self) -> tuple[Array, Array]:
        x, y = cv2.split(pixel_grid(self.patch.shape))
        return x, y + np.float32(self.row_shift)

    @cached_property
    def left(self) -> Array:
        return self._texture(self.patch.left)

    @cached_property
    def _left_slope(self) -> Array:
        return _slope_x(self.left)

    @cached_property
    def _spoilt(self) -> tuple[Array, Array]:
        patch = self.patch
        left, right = (
            grow(~patch.left_seen, 2) | patch.left_glare,
            grow(~patch.right_seen, 2) | patch.right_glare,
        )
        return left if self.region is None else left | ~self.region, right.view(np.uint8)

    @cached_property
    def _shares(self) -> list[Array]:
        assert self.region is not None
        return [1 / (blur(self.region, size) + np.float32(1e-6)) for size in self.band.sizes]

    def _texture(self, image: Array) -> Array:
        if self.region is None:
            return np.subtract(*(blur(image, size) for size in self.band.sizes))
        image = image * self.region
        return np.subtract(
            *(
                blur(image, size) * share
                for size, share in zip(self.band.sizes, self._shares, strict=True)
            )
        )

    def warped_right(self, disparity: Array) -> Array:
        x, _ = self._grid
        return spline.sample_rows(self.patch.right_spline, x - disparity, self.row_shift)

    def both_at(self, xy: Array, disparity: Array) -> tuple[Array, Array]:
        """Return the log brightness of both photos at left positions (N, M, 2)."""
        x, y = xy[..., 0] - disparity, xy[..., 1] + self.row_shift
        return values_at(self.patch.left, xy), spline.sample(self.patch.right_spline, x, y)

    def usable(self, disparity: Array) -> Array:
        (x, y), (left, right) = self._grid, self._spoilt
        hidden = cv2.remap(right, x - disparity, y, cv2.INTER_NEAREST, borderValue=1)
        return ~(left | hidden.view(bool))

    def mismatch(self, disparity: Array) -> Array:
        return (self._texture(self.warped_right(disparity)) - self.left) ** 2

    def evidence(self, disparity: Array) -> Evidence:
        disparity = disparity.astype(np.float32, copy=False)
        right, reach = self._texture(self.warped_right(disparity)), self.band.neighbourhood
        usable, difference, right_slope = self.usable(disparity), right - self.left, _slope_x(right)
        mismatch = difference * difference
        precision = usable / (blur(mismatch, reach) + np.float32(_LEAST_VARIANCE))
        slope = (self._left_slope + right_slope) * np.float32(0.5)
        energy = slope * slope * precision
        # Noise has gradients too; only what both photos share responds to a shift.
        shared = blur(self._left_slope * right_slope * precision, 1.7 * reach)
        coherence = np.clip(shared / (blur(energy, 1.7 * reach) + np.float32(1e-9)), 0, 1)
        trust = np.clip(coherence * np.float32(1 / _CHANCE_COHERENCE) - 1, 0, 1)
        trust *= coherence * np.float32(1 / self.band.correlation_area)
        error = trust * slope * difference * precision
        return Evidence(disparity, error, trust * coherence * energy, coherence, mismatch, usable)

    def agreement(self, disparity: Array, mask: Array) -> Agreement:
        """Compare the texture inside a mask as a whole."""
        mask = mask & self.usable(disparity)
        if mask.sum() < 2 * self.band.correlation_area:
            return Agreement(0.0, 0.0, 0.0)
        texture = replace(self, region=mask)._texture
        left, right = (
            texture(image)[mask] for image in (self.patch.left, self.warped_right(disparity))
        )
        # Clipped, so that a few strong edges do not speak for the whole area.
        contrast = robust_spread(left[:: len(left) // 4000 + 1]) + 1e-6
        left, right = (np.clip(side, -2.5 * contrast, 2.5 * contrast) for side in (left, right))
        correlation = float(left @ right / (np.sqrt((left @ left) * (right @ right)) + 1e-12))
        return Agreement(correlation, len(left) / (2 * self.band.correlation_area), contrast)

    def in_best_band(self, disparity: Array, where: Array) -> tuple[Comparison, Evidence]:
        """Use the fine band unless the fine texture in the mask `where` is mostly noise."""
        comparison = self if self.band is FINE else replace(self, band=FINE)
        evidence = comparison.evidence(disparity)
        coherence = evidence.coherence[where & evidence.usable]
        if coherence.size and np.quantile(coherence[::7], 0.7) < _STRONG_COHERENCE:
            comparison = replace(self, band=COARSE)
            evidence = comparison.evidence(disparity)
        return comparison, evidence

    def aligned(self, evidence: Evidence) -> Comparison:
        """Take out a vertical misalignment, if the texture shows one beyond doubt."""
        right = self._texture(self.warped_right(evidence.guess))
        precision = ((evidence.coherence > 0.5) & evidence.usable) / (
            blur(evidence.mismatch, 3) + np.float32(_LEAST_VARIANCE)
        )
        lefts, rights = (
            np.stack([_slope_x(image), _slope_y(image)]).reshape(2, -1)
            for image in (self.left, right)
        )
        weighted = lefts * precision.ravel()
        response = np.linalg.pinv((weighted @ rights.T).astype(np.float64))
        shift = -(response @ (weighted @ (right - self.left).ravel()))[1]
        variance = (response @ (weighted @ lefts.T) @ response.T)[1, 1] * self.band.correlation_area
        if not (0.04 + 4 * np.sqrt(abs(variance)) < abs(shift) < 1.5):
            return self
        return replace(self, row_shift=self.row_shift + float(shift))


def compare(patch: Patch, disparity: Array, where: Array) -> tuple[Comparison, Evidence]:
    """Choose the band and row shift that suit the texture in the mask `where`."""
    comparison, evidence = Comparison(patch).in_best_band(disparity, where)
    aligned = comparison.aligned(evidence)
    if aligned is comparison:
        return comparison, evidence
    return aligned.aligned(aligned.evidence(disparity)).in_best_band(disparity, where)


def _slope_x(image: Array) -> Array:
    return cv2.sepFilter2D(image, -1, _SLOPE, _SAME)


def _slope_y(image: Array) -> Array:
    return cv2.sepFilter2D(image, -1, _SAME, _SLOPE)
