"""The signed range of a rectified pair's disparities."""

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.stereo.banded.pyramid import scan
from inspector_app.stereo.view import View

_LEVELS = 3
# Features are found at no finer a level than this; a range needs no more.
_MOST_PIXELS = 1_500_000
_FEATURES = 1000
_FEWEST_MATCHES = 16
_MARGIN_PX = 3


def search_range(left: View, right: View) -> tuple[int, int]:
    """Return the least and the greatest disparity to search.

    Features miss whatever is smooth, so the dense scan that starts `banded` widens their range,
    and stands alone where a weak texture gives too few.
    """
    width = left.grey.shape[1]
    spans = [span] if (span := feature_range(left, right)) else []
    if len(dense := scan(left, right)):
        spans.append(tuple(np.percentile(dense, [0.5, 99.5])))
    low, high = (np.min(spans), np.max(spans)) if spans else (-width / 16, width / 16)
    margin = _MARGIN_PX + 0.05 * (high - low) + width / 200
    return int(np.floor(low - margin)), int(np.ceil(high + margin))


def feature_range(left: View, right: View) -> tuple[float, float] | None:
    """Find the range by ORB over a pyramid: each level's is averaged with the one handed down."""
    scale, pyramid = 1, [[left.grey_bytes(), right.grey_bytes()]]
    while len(pyramid) < _LEVELS:
        pyramid.append([cv2.pyrDown(image) for image in pyramid[-1]])
        if pyramid[0][0].size > _MOST_PIXELS:
            scale, pyramid = 2 * scale, pyramid[1:]
    found = None
    for images in reversed(pyramid):
        spans = [] if found is None else [2 * found + [-_MARGIN_PX, _MARGIN_PX]]
        if len(own := _feature_disparities(*images)) >= _FEWEST_MATCHES:
            spans.append(np.percentile(own, [2, 98]))
        found = np.mean(spans, axis=0) if spans else None
    return None if found is None else (scale * float(found[0]), scale * float(found[1]))


def _feature_disparities(left: Array, right: Array) -> Array:
    orb = cv2.ORB.create(_FEATURES, nlevels=1, edgeThreshold=19, patchSize=19, fastThreshold=7)
    (left_keys, left_codes), (right_keys, right_codes) = (
        orb.detectAndCompute(image, None) for image in (left, right)
    )
    if min(len(left_keys), len(right_keys)) < _FEWEST_MATCHES:
        return np.empty(0)
    candidates = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(left_codes, right_codes, 2)
    matches = [best for best, second in candidates if best.distance < 0.75 * second.distance]
    if len(matches) < _FEWEST_MATCHES:
        return np.empty(0)
    left_xy = cv2.KeyPoint.convert(left_keys)[[match.queryIdx for match in matches]]
    right_xy = cv2.KeyPoint.convert(right_keys)[[match.trainIdx for match in matches]]
    fundamental, inliers = cv2.findFundamentalMat(left_xy, right_xy, cv2.FM_RANSAC, 1.0)
    if fundamental is None:
        return np.empty(0)
    dx, dy = (left_xy - right_xy).T
    # A flat scene leaves the fundamental matrix free, but a true match keeps to its row.
    return dx[(inliers.ravel() > 0) & (np.abs(dy) <= 1.5)]
