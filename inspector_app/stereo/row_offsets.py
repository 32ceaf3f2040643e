"""Distinct points found in both rectified views, wherever they lie, and how their rows differ."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.core.arrays import Array

_FEATURE_PIXELS = 330_000
_FINE_PIXELS = 2_500_000
_MOST_MATCHES = 200
_PATCH = 21
_ALIKE = 0.75
_TRIALS = 150
# Fewer matches than this that agree can be chance, or one highlight.
ENOUGH = 16


@dataclass(frozen=True, eq=False)
class Matches:
    left_xy: Array  # (N, 2) rectified
    right_xy: Array
    likeness: Array  # (N,) correlation of their patches
    textures: tuple[Array, Array]  # the band-passed views, at `scale` of their size
    scale: float

    def repeats_on_own_row(self, chosen: Array, least_disparity: float) -> Array:
        """Tell for each chosen match whether its own row has one as good in front of the rig."""
        left, right = self.textures
        repeats = []
        for (x, y), likeness in zip(
            (self.left_xy[chosen] + 0.5) * self.scale - 0.5, self.likeness[chosen], strict=True
        ):
            patch = cv2.getRectSubPix(left, (_PATCH, _PATCH), (x, y))
            width = int(
                np.clip(x - least_disparity * self.scale + _PATCH / 2, _PATCH, right.shape[1])
            )
            row = cv2.getRectSubPix(right, (width, _PATCH), ((width - 1) / 2, y))
            best = cv2.matchTemplate(row, patch, cv2.TM_CCOEFF_NORMED).max()
            repeats.append(1 - best < 1.3 * (1 - likeness) + 0.02)
        return np.array(repeats, bool)


@dataclass(frozen=True, eq=False)
class Consensus:
    """The matches whose row offsets follow one smooth law, and that law's size."""

    agree: Array  # indices
    offset_px: float  # root mean square, less what noise explains


def find_matches(left_rgb: Array, right_rgb: Array) -> Matches:
    scale = min(1.0, (_FINE_PIXELS / (left_rgb.shape[0] * left_rgb.shape[1])) ** 0.5)
    greys = [_shrunk(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), scale) for rgb in (left_rgb, right_rgb)]
    left, right = textures = _texture(greys[0]), _texture(greys[1])
    left_xy, right_xy = _feature_matches(left, right)
    likeness = np.empty(0)
    if len(left_xy):
        right_xy, tracked, _ = cv2.calcOpticalFlowPyrLK(
            *(left, right, left_xy, right_xy),
            winSize=(_PATCH, _PATCH),
            maxLevel=0,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        likeness, cornerness = _compare(_patches(left, left_xy), _patches(right, right_xy))
        # A point on a scratch or a brush mark slides along it, and says nothing about rows.
        good = (tracked.ravel() > 0) & (likeness > _ALIKE) & (cornerness > 0.15)
        left_xy, right_xy, likeness = left_xy[good], right_xy[good], likeness[good]
    left_xy, right_xy = ((xy.astype(np.float64) + 0.5) / scale - 0.5 for xy in (left_xy, right_xy))
    return Matches(left_xy, right_xy, likeness, textures, scale)


def consensus(left_xy: Array, right_xy: Array, tolerance_px: float) -> Consensus | None:
    """Fit the row offsets that a turned camera or a changed focal length would cause."""
    offsets = right_xy[:, 1] - left_xy[:, 1]
    if len(offsets) < ENOUGH or not np.isfinite([left_xy, right_xy]).all():
        return None
    x, y = ((left_xy - left_xy.mean(0)) / max(left_xy.std(0).max(), 1)).T
    terms = np.column_stack([np.ones_like(x), x, y, x * y, y * y])
    triples = np.random.default_rng(0).integers(len(x), size=(_TRIALS, 3))
    planes = np.linalg.pinv(terms[triples, :3]) @ offsets[triples][..., None]
    near = np.abs((terms[:, :3] @ planes)[..., 0] - offsets) < tolerance_px
    agree = near[near.sum(1).argmax()]
    for _ in range(4):
        if agree.sum() < ENOUGH:
            return None
        law = terms @ np.linalg.lstsq(terms[agree], offsets[agree])[0]
        scatter = 1.5 * np.median(np.abs(law - offsets)[agree])
        agree = np.abs(law - offsets) < np.clip(3 * scatter, 0.1, tolerance_px)
    if agree.sum() < ENOUGH:
        return None
    # Neighbouring patches overlap, so noise explains about twice its usual share.
    explained = 2 * terms.shape[1] * scatter**2 / agree.sum()
    return Consensus(np.flatnonzero(agree), max(np.mean(law[agree] ** 2) - explained, 0) ** 0.5)


def _shrunk(grey: Array, scale: float) -> Array:
    if scale >= 1:
        return grey
    return cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _texture(grey: Array) -> Array:
    """Take out shading, gain and pixel noise."""
    detail = cv2.subtract(
        cv2.GaussianBlur(grey, (5, 5), 0), cv2.blur(grey, (15, 15)), dtype=cv2.CV_16S
    )
    gain = 14 / max(float(np.abs(detail[::4, ::4]).mean()), 1.0)
    return cv2.addWeighted(detail, gain, detail, 0, 128, dtype=cv2.CV_8U)


def _feature_matches(left: Array, right: Array) -> tuple[Array, Array]:
    scale = 1 / max(round((left.size / _FEATURE_PIXELS) ** 0.5), 1)
    orb = cv2.ORB_create(800, nlevels=1, edgeThreshold=16, fastThreshold=12)
    found = []
    for texture in (left, right):
        small = _shrunk(texture, scale)
        points = _spread_corners(small)
        # Rectified views are upright, and upright descriptors are more distinctive.
        points, descriptors = orb.compute(
            small, [cv2.KeyPoint(x, y, 31, 0) for x, y in points.tolist()]
        )
        if len(points) < ENOUGH:
            return np.empty((0, 2), np.float32), np.empty((0, 2), np.float32)
        found.append(((cv2.KeyPoint_convert(points) + 0.5) / scale - 0.5, descriptors))
    (left_xy, left_words), (right_xy, right_words) = found
    distances, nearest = cv2.batchDistance(
        left_words, right_words, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=2
    )
    ratio = (distances[:, 0] + 1) / (distances[:, 1] + 1)
    best = np.argsort(ratio, kind="stable")[:_MOST_MATCHES]
    best = best[ratio[best] < 0.85]
    return left_xy[best].astype(np.float32), right_xy[nearest[best, 0]].astype(np.float32)


def _spread_corners(texture: Array) -> Array:
    corners = cv2.goodFeaturesToTrack(texture, 1000, 0.01, 8, blockSize=5)
    return np.empty((0, 2)) if corners is None else corners.reshape(-1, 2)


def _patches(texture: Array, centres_xy: Array) -> Array:
    """Return (N, side, side) float patches of zero mean."""
    y, x = (np.indices((_PATCH, _PATCH)).reshape(2, 1, -1) - _PATCH // 2).astype(np.float32)
    values = cv2.remap(texture, centres_xy[:, :1] + x, centres_xy[:, 1:] + y, cv2.INTER_LINEAR)
    return (values - values.mean(1, keepdims=True)).reshape(-1, _PATCH, _PATCH)


def _compare(left: Array, right: Array) -> tuple[Array, Array]:
    """Return the patches' correlation, and their weakest direction's share of the strongest's."""

    def dot(a: Array, b: Array) -> Array:
        return np.einsum("nij,nij->n", a, b)

    likeness = dot(left, right) / np.sqrt(dot(left, left) * dot(right, right) + 1e-9)
    dy, dx = np.gradient(left, axis=(1, 2))
    total, apart = dot(dx, dx) + dot(dy, dy), np.hypot(dot(dx, dx) - dot(dy, dy), 2 * dot(dx, dy))
    return likeness, (total - apart) / (total + apart + 1e-9)
