"""Whether a disparity map from elsewhere belongs to a pair of photos."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from inspector_app.core.arrays import Array
from inspector_app.core.refusal import Refusal

_RADIUS, _SAMPLES = 6, 200
_SIDE = 2 * _RADIUS + 1
_REMEDY = "Export it in pixels of the rectified left photo, as x_left - x_right, at full size."


def check_fit(left: Array, right: Array, disparity: Array) -> None:
    """Refuse a map whose size or scale is not that of these rectified uint8 photos.

    Only positive evidence refuses: photos too blank to tell are given the benefit of the doubt.
    """
    height, width = left.shape[:2]
    if right.shape[:2] != (height, width):
        raise Refusal("The two photos differ in size.", "Give one rectified pair.")
    if disparity.shape != (height, width):
        size = "×".join(map(str, disparity.shape[::-1]))
        raise Refusal(
            f"The disparity map is {size} pixels, but the rectified photos are {width}×{height}.",
            "Compute it on the rectified pair at full size; the match command writes that pair.",
        )
    step = max(int(np.sqrt(disparity.size / (20 * _SAMPLES))), 1)
    if not np.isfinite(disparity[::step, ::step]).any():
        step = 1
    rows, columns = np.multiply(np.nonzero(np.isfinite(disparity[::step, ::step])), step)
    if len(rows) == 0:
        raise Refusal("The disparity map has no values.", "Check the program that wrote it.")
    chosen = np.random.default_rng(0).permutation(len(rows))[:_SAMPLES]
    rows, columns = rows[chosen], columns[chosen]
    given = disparity[rows, columns].clip(-1e9, 1e9)
    if min(height, width) > 2 * _SIDE:
        ours, theirs = (i if i.ndim == 2 else i[..., 1] for i in (left, right))
        _compare(ours, theirs, rows, columns, given)
    if (usual := np.median(np.abs(given))) >= width:
        raise Refusal(
            f"The disparity map's values are about {usual:.0f}, more than the photos' width of "
            f"{width} pixels.",
            _REMEDY,
        )


def _compare(left: Array, right: Array, rows: Array, columns: Array, given: Array) -> None:
    """Match a few patches afresh, and refuse the map if the sure ones contradict it."""
    height, width = left.shape
    tops = (rows - _RADIUS).clip(0, height - _SIDE)
    starts = (columns - _RADIUS).clip(0, width - _SIDE)
    patches = sliding_window_view(left, (_SIDE, _SIDE))[tops, starts]
    partners = np.rint(starts - given + [[0], [-3], [3]]).clip(0, width - _SIDE).astype(int)
    windows = sliding_window_view(right, (_SIDE, _SIDE))
    claimed, *beside = (_likeness(patches, windows[tops, partner]) for partner in partners)
    if np.mean((claimed > 0.7) & (claimed > np.maximum(*beside))) > 0.4:
        return
    found = np.array(
        [_search_row(p, right[t : t + _SIDE]) for p, t in zip(patches, tops, strict=True)]
    )
    sure = ~np.isnan(found)
    true, given = (starts - found)[sure], given[sure]

    def agreeing(scale: float) -> float:
        return float(np.mean(np.abs(given - scale * true) <= abs(scale) * (1.5 + 0.02 * abs(true))))

    if len(true) < 15 or agreeing(1) > 0.35:
        return
    scale = float(np.median(given / np.where(true == 0, 1, true)))
    if abs(scale - 1) > 0.05 and agreeing(scale) > 0.5:
        times = "the negative of" if abs(scale + 1) < 0.05 else f"about {scale:.3g} times"
        raise Refusal(f"The disparity map's values are {times} what the photos show.", _REMEDY)
    if sure.mean() > 0.25 and agreeing(1) < 0.15 and np.median(claimed[sure]) < 0.6:
        raise Refusal(
            "The disparity map does not fit the photos: it may hold depths, be normalised, "
            "or belong to another pair.",
            _REMEDY,
        )


def _likeness(ours: Array, theirs: Array) -> Array:
    """Zero-mean normalised correlation of two stacks of patches."""
    a, b = (p - p.mean(axis=(1, 2), keepdims=True) for p in (ours, theirs))
    ab, aa, bb = (np.einsum("nij,nij->n", p, q) for p, q in ((a, b), (a, a), (b, b)))
    return ab / np.sqrt(aa * bb + 1e-6)


def _search_row(patch: Array, strip: Array) -> float:
    """Return the column at which a patch clearly matches, or NaN."""
    scores = cv2.matchTemplate(np.ascontiguousarray(strip), patch, cv2.TM_CCOEFF_NORMED)[0]
    column = int(scores.argmax())
    best = scores[column]
    scores[max(column - 3, 0) : column + 4] = -1
    return column if best > 0.8 and 1 - scores.max() > 2 * (1 - best) + 0.02 else np.nan
