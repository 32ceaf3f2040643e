"""The disparity range of a rectified pair, from ORB matches over a three-level pyramid."""

import cv2
import numpy as np

from inspector_app.core.arrays import Array

LEVELS = 3
_FEATURES = 1000
_FEWEST_MATCHES = 12
_MARGIN_PX = 3.0


def feature_range(left: Array, right: Array) -> tuple[float, float] | None:
    """Return the signed (least, greatest) disparity of grey images; None with too few features."""
    pyramid = [(left, right)]
    for _ in range(LEVELS - 1):
        pyramid.append((cv2.pyrDown(pyramid[-1][0]), cv2.pyrDown(pyramid[-1][1])))
    found = None
    for images in reversed(pyramid):
        own = _matched_disparities(*images)
        spans = [] if found is None else [2 * found + [-_MARGIN_PX, _MARGIN_PX]]
        if len(own) >= _FEWEST_MATCHES:
            spans.append(np.percentile(own, [1, 99]))
        found = np.mean(spans, axis=0) if spans else None
    return None if found is None else (float(found[0]), float(found[1]))


def _matched_disparities(left: Array, right: Array) -> Array:
    orb = cv2.ORB.create(_FEATURES, nlevels=1, edgeThreshold=15, patchSize=15, fastThreshold=5)
    (left_keys, left_codes), (right_keys, right_codes) = (
        orb.detectAndCompute(image, None) for image in (left, right)
    )
    if min(len(left_keys), len(right_keys)) < _FEWEST_MATCHES:
        return np.empty(0)
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(left_codes, right_codes)
    left_xy = cv2.KeyPoint.convert(left_keys)[[m.queryIdx for m in matches]]
    right_xy = cv2.KeyPoint.convert(right_keys)[[m.trainIdx for m in matches]]
    same_row = np.abs(left_xy[:, 1] - right_xy[:, 1]) <= 1
    return (left_xy - right_xy)[same_row, 0]
