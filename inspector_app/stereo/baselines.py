"""The three textbook matchers. Each takes grey bytes and the range to search."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.progress import Progress, silent
from inspector_app.core.refusal import Refusal

_SGBM_BLOCK = 5
_BM_BLOCK = 15
_SAD_BLOCK = 9
# OpenCV keeps sixteenths of a pixel in 16 bits.
_MOST_LEVELS = 2032


def sgbm(left: Array, right: Array, span: tuple[int, int], progress: Progress = silent) -> Array:
    def create(count: int) -> Any:
        return cv2.StereoSGBM.create(
            numDisparities=count,
            blockSize=_SGBM_BLOCK,
            P1=8 * _SGBM_BLOCK**2,
            P2=32 * _SGBM_BLOCK**2,
            disp12MaxDiff=1,
            preFilterCap=63,
            uniquenessRatio=10,
            speckleWindowSize=100,
            speckleRange=2,
            mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
        )

    return _on_opencv(create, left, right, span, progress)


def bm(left: Array, right: Array, span: tuple[int, int], progress: Progress = silent) -> Array:
    return _on_opencv(lambda n: cv2.StereoBM.create(n, _BM_BLOCK), left, right, span, progress)


def sad(left: Array, right: Array, span: tuple[int, int], progress: Progress = silent) -> Array:
    """Take the whole disparity with the least sum of absolute differences in a window."""
    least = np.full(left.shape, np.iinfo(np.uint16).max, np.uint16)
    disparity = np.zeros(left.shape, np.float32)
    columns = np.arange(left.shape[1])
    for candidate in range(span[0], span[1] + 1):
        progress((candidate - span[0]) / (span[1] - span[0] + 1), "Matching")
        differences = cv2.absdiff(left, right.take(columns - candidate, axis=1, mode="clip"))
        sums = cv2.boxFilter(differences, cv2.CV_16U, (_SAD_BLOCK,) * 2, normalize=False)
        np.copyto(disparity, candidate, where=sums < least)
        np.minimum(least, sums, out=least)
    return disparity


def _on_opencv(
    create: Callable[[int], Any], left: Array, right: Array, span: tuple[int, int],
    progress: Progress,
) -> Array:  # fmt: skip
    """Run an OpenCV matcher from zero on a shifted, padded pair, so that it has no dead band."""
    progress(0, "Matching")
    height, width = left.shape
    count = ((span[1] - span[0]) // 16 + 1) * 16
    if count > _MOST_LEVELS:
        raise Refusal(
            f"This pair spans {count} disparities, and OpenCV's matchers stop at {_MOST_LEVELS}.",
            "Use the banded matcher.",
        )
    rows = np.arange(-_BM_BLOCK, height + _BM_BLOCK)
    columns = np.arange(-count - _BM_BLOCK, width + _BM_BLOCK)
    padded = (
        image.take(rows, axis=0, mode="clip").take(columns - shift, axis=1, mode="clip")
        for image, shift in ((left, 0), (right, span[0]))
    )
    steps = create(count).compute(*padded)[_BM_BLOCK:-_BM_BLOCK, count + _BM_BLOCK : -_BM_BLOCK]
    return np.where(steps >= 0, steps * np.float32(1 / 16) + span[0], np.float32(np.nan))
