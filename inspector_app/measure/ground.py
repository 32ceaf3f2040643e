"""The reference: the undamaged surface, found among the pixels round a box and fitted to them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.refusal import Refusal
from inspector_app.measure.evidence import Agreement, Cells, Comparison, Evidence, compare
from inspector_app.measure.fields import blur, grow, pixel_grid, robust_spread, shrink
from inspector_app.measure.patch import Patch
from inspector_app.measure.relief import FAINT_SHEEN_PX, SHEEN_PX, window_mean
from inspector_app.measure.surface import Surface, SurfaceFit, fit_surface, quadratic_terms
from inspector_app.stereo.rectify import Rectification

_MOST_CELLS = 1500
_FEWEST_CELLS = 20
# Standard deviations by which the photos must agree on the reference.
_LEAST_AGREEMENT = 7.0
# A surface that turns by less than this, in radians, is a bowed sheet and not a pipe.
_LEAST_ARC = 0.03
# Per pixel: a hundred pixels then fix a disparity no better than to 0.6 px.
_PLAIN_WEIGHT = 0.025
_TRIALS = 120
_MATCHER_TOLERANCE_PX = 0.6
# Smooth fields are computed at every fourth pixel and interpolated.
_STRIDE = 4


@dataclass(frozen=True, eq=False)
class Ground:
    comparison: Comparison
    fit: SurfaceFit
    disparity: Array  # (H, W) of the reference
    evidence: Evidence  # gathered about the reference, or about one that differs by little
    sound: Array  # (H, W) the pixels that it was fitted to
    noise: float  # how much more the sound metal scatters than its weights say, in variance

    @property
    def frame(self) -> Rectification:
        return self.comparison.patch.frame

    @cached_property
    def agreement(self) -> Agreement:
        """How alike the photos are on the sound metal, leaving none of it out for differing."""
        return self.comparison.agreement(self.disparity, shrink(grow(self.sound, 6), 6))

    @cached_property
    def is_brushed(self) -> bool:
        return self.comparison.is_brushed(self.sound)

    @cached_property
    def is_plain(self) -> bool:
        """Tell metal whose own texture is too weak to show a shape, as under fresh paint."""
        weight = blur(self.evidence.weight, 2.5)[self.sound][::5]
        return bool(np.quantile(weight, 0.3) < _PLAIN_WEIGHT)

    @property
    def is_difficult(self) -> bool:
        """Plain or brushed: reflections are then a large part of all that there is to match."""
        return self.comparison.is_faint or self.is_brushed

    @property
    def sheen_px(self) -> float:
        return FAINT_SHEEN_PX if self.is_difficult else SHEEN_PX

    def points_mm(self, xy: Array) -> Array:
        """Return the points of the reference under patch pixels (..., 2)."""
        return self.fit.surface.intersect(self.frame.left.rays(xy))

    def flat_mm(self, xy: Array) -> Array:
        return self.fit.surface.unroll(self.points_mm(xy))

    def mm_per_px(self, xy: Array) -> Array:
        """Return the depth below the reference that one pixel less of disparity means."""
        return _mm_per_px(self.frame, self.fit.surface, self.points_mm(xy))

    def drift_px(self, xy: Array) -> Array:
        """Return how far the foot of a point on a pixel's ray moves per millimetre of depth."""
        top = self.points_mm(xy)
        normal = self.fit.surface.normals(top)
        return self.frame.left.project(top - top / (top @ normal) + normal) - xy

    def level_sigma_mm(self, xy: Array) -> float:
        """Return the uncertainty of the fit's mean height under some pixels (N, 2)."""
        slopes = self.fit.surface.sensitivity(self.points_mm(xy), self.fit.shape).mean(axis=0)
        return float(np.sqrt(max(float(slopes @ self.fit.covariance @ slopes), 0) * self.noise))

    def other_surfaces(self) -> list[Surface]:
        """Return the reference moved by one standard deviation in each independent way."""
        scale = np.sqrt(np.diag(self.fit.covariance)) + 1e-30
        variances, axes = np.linalg.eigh(self.fit.covariance / np.outer(scale, scale))
        steps = axes.T * scale * np.sqrt(np.maximum(variances, 0) * self.noise)[:, None]
        return [self.fit.surface.moved(step) for step in steps]

    def waviness_px(self, size: float) -> float:
        """Return how far sound metal departs from the reference over `size`, noise aside."""
        side = min(max(int(size / 2), 16), min(self.sound.shape) // 4)
        cells = self.evidence.only(self.sound).cells(side, self.disparity)
        cells = cells.where(cells.weight >= 0.3 * np.quantile(cells.weight, 0.75))
        count = len(cells.weight)
        excess = cells.weight @ cells.value**2 - self.noise * (count + np.sqrt(2 * count))
        return float(np.sqrt(max(excess, 0) / cells.weight.sum()))


def smooth_field(function: Callable[[Array], Array], shape: tuple[int, int]) -> Array:
    """Evaluate a slowly varying function of pixel positions (..., 2) over a whole patch."""
    coarse = pixel_grid((shape[0] // _STRIDE + 3, shape[1] // _STRIDE + 3)).astype(np.float64)
    values = function((coarse - 1) * _STRIDE + (_STRIDE - 1) / 2).astype(np.float32)
    field = cv2.resize(values, None, fx=_STRIDE, fy=_STRIDE, interpolation=cv2.INTER_LINEAR)
    return np.ascontiguousarray(field[_STRIDE : _STRIDE + shape[0], _STRIDE : _STRIDE + shape[1]])


def find_ground(patch: Patch, box: Array, shape: str) -> Ground:
    """Fit the surface on which the edge of the mask `box` lies."""
    size = float(np.sqrt(box.sum()))
    surround = ~shrink(box, 0.04 * size + 1) if box.mean() < 0.8 else np.ones_like(box)
    edge = grow(box, 0.08 * size + 6) & surround
    disparity = _disparity_of(patch, _matched_surface(patch, surround, edge))
    agrees = np.abs(patch.start - disparity) < 2
    comparison, evidence = compare(patch, disparity, surround & agrees)
    ground = refit(comparison, evidence, disparity, surround, shape)
    for _ in range(3):
        moved = np.abs(ground.disparity - ground.evidence.guess)[ground.sound]
        if np.quantile(moved[::5], 0.9) < 0.08:
            break
        evidence = comparison.evidence(ground.disparity)
        ground = refit(comparison, evidence, ground.disparity, surround, shape)
    _require(
        ground.agreement.correlation > 0.15 and ground.agreement.significance > _LEAST_AGREEMENT
    )
    return ground


def refit(
    comparison: Comparison, evidence: Evidence, disparity: Array, allowed: Array, shape: str
) -> Ground:
    """Fit the reference to those `allowed` pixels that do not stand out from `disparity`."""
    patch, sound = comparison.patch, allowed & (evidence.weight > 0)
    _require(sound.sum() >= 16 * _FEWEST_CELLS)
    sound &= ~_standing_out(comparison, evidence, disparity, sound)
    side = max(int(np.sqrt(sound.sum() / _MOST_CELLS)) + 1, 6)
    cells = evidence.only(sound).cells(side, disparity)
    _require(len(cells.value) >= _FEWEST_CELLS)
    x, y = np.round(cells.xy).astype(int).T
    slope_y, slope_x = (cv2.Sobel(disparity, -1, *d, scale=1 / 8)[y, x] for d in ((0, 1), (1, 0)))
    level = disparity[y, x] + slope_x * (cells.xy[:, 0] - x) + slope_y * (cells.xy[:, 1] - y)
    fit, kept = _fit_cells(patch.frame, Cells(cells.xy, level + cells.value, cells.weight), shape)
    _require(kept.sum() >= _FEWEST_CELLS)
    disparity = _disparity_of(patch, fit.surface)
    noise = _noise_factor(evidence.only(sound), disparity)
    if comparison.is_faint:
        # Faint texture passes the coherence test partly by luck, which flatters its weights.
        noise = max(noise, 1.3)
    return Ground(comparison, fit, disparity, evidence, sound, noise)


def _require(enough: bool | np.bool_) -> None:
    if not enough:
        raise Refusal(
            "Too little sound metal round the box can be matched to find the undamaged surface.",
            "Draw the box so that its edge lies on sound metal. If that is glossy or plain, "
            "use diffuse light or dust it with matte speckle.",
        )


def _disparity_of(patch: Patch, surface: Surface) -> Array:
    frame = patch.frame
    return smooth_field(
        lambda xy: frame.disparity_of(surface.intersect(frame.left.rays(xy))), patch.shape
    )


def _mm_per_px(frame: Rectification, surface: Surface, points_mm: Array) -> Array:
    parallax = frame.disparity_of(points_mm) - frame.disparity_at_infinity
    facing = np.abs(np.sum(surface.normals(points_mm) * points_mm, axis=-1))
    return np.maximum(facing, 0.05 * points_mm[..., 2]) / parallax


def _matched_surface(patch: Patch, surround: Array, edge: Array) -> Surface:
    """Find, by random sampling, the smooth surface that most of the matcher's pixels lie on."""
    stride = max(int(np.sqrt(surround.sum() / _MOST_CELLS)), 2)
    sparse = np.s_[::stride, ::stride]
    known = (surround & patch.matched)[sparse]
    _require(known.sum() >= _FEWEST_CELLS)
    xy, disparity = pixel_grid(patch.shape)[sparse][known].astype(float), patch.start[sparse][known]
    terms = quadratic_terms(xy / patch.shape[::-1] - 0.5)
    votes = np.where(edge[sparse][known], 1.0, 0.25)
    picks = np.random.default_rng(0).choice(len(xy), (_TRIALS, 7), p=votes / votes.sum())
    planes = np.linalg.pinv(terms[picks[:, :3], :3]) @ disparity[picks[:, :3], None]
    curves = np.linalg.pinv(terms[picks]) @ disparity[picks][..., None]
    trials = np.vstack([np.pad(planes[..., 0], ((0, 0), (0, 3))), curves[..., 0]])
    closeness = 1 - ((trials @ terms.T - disparity) / _MATCHER_TOLERANCE_PX) ** 2
    solution = trials[np.argmax(np.maximum(closeness, 0) @ votes)]
    for _ in range(3):
        agree = np.abs(terms @ solution - disparity) < _MATCHER_TOLERANCE_PX
        _require(agree.sum() >= _FEWEST_CELLS)
        solution = np.linalg.lstsq(terms[agree], disparity[agree])[0]
    # The matcher's errors run together over some cells, so each counts for little.
    cells = Cells(xy, disparity.astype(float), np.full(len(xy), 1.0)).where(agree)
    return _fit_cells(patch.frame, cells, "auto")[0].surface


def _standing_out(
    comparison: Comparison, evidence: Evidence, disparity: Array, sound: Array
) -> Array:
    """Mark other defects and other surfaces, judged against the scatter of the rest."""
    window = 2 * comparison.band.neighbourhood
    mean, precision = window_mean(evidence.about(disparity), evidence.weight, window)
    score = mean * np.sqrt(precision)
    apart = np.abs(score) > 4 * max(robust_spread(score[sound][::5]), 1)
    apart &= np.abs(mean) > 0.05
    unlike = evidence.coherence < 0.4 * np.median(evidence.coherence[sound][::5])
    return grow(apart, window) | unlike


def _fit_cells(frame: Rectification, cells: Cells, shape: str) -> tuple[SurfaceFit, Array]:
    """Fit `shape`, or the simplest that no richer one clearly betters; say which cells agree."""
    points_mm = frame.points_mm(cells.xy, cells.value)
    _require(np.isfinite(points_mm).all())
    fit, kept = fit_surface(points_mm, cells.weight, "quadric"), cells.weight
    for _ in range(2):
        weight = cells.weight / _mm_per_px(frame, fit.surface, points_mm) ** 2
        score = fit.surface.height(points_mm) * np.sqrt(weight)
        kept = np.abs(score) < 4 * max(robust_spread(score), 0.5)
        fit = fit_surface(points_mm[kept], weight[kept], "quadric")
    if shape != "auto":
        return fit_surface(points_mm[kept], weight[kept], shape), kept
    scatter = max(fit.misfit / kept.sum(), 0.8)
    for simpler in ("plane", "cylinder"):
        tried = fit_surface(points_mm[kept], weight[kept], simpler)
        # A pipe is never exact, so a quadric has to gain in proportion, not just significantly.
        slack = 0.15 * fit.misfit * (simpler == "cylinder" and scatter > 2)
        arc = abs(tried.surface.across) * np.ptp(tried.surface.unroll(points_mm[kept])[:, 0])
        if tried.misfit - fit.misfit < 20 * scatter + slack and (
            simpler == "plane" or arc > _LEAST_ARC
        ):
            return tried, kept
    return fit, kept


def _noise_factor(evidence: Evidence, disparity: Array) -> float:
    """Use the sound metal as a control sample: blocks this wide hold the noise's correlation."""
    cells = evidence.cells(12, disparity)
    cells = cells.where(cells.weight > 0.2 * np.median(cells.weight))
    return float(np.clip(1.1 * robust_spread(cells.value * np.sqrt(cells.weight)) ** 2, 0.55, 25))
