"""Rectified pairs whose true disparity is known exactly."""

import cv2
import numpy as np
from scipy import ndimage


def texture(shape, seed=0, grain=(1.0, 1.0), contrast=30.0):
    """Float grey with detail at three scales; `grain` is the finest one's size in y and x."""
    random, total = np.random.default_rng(seed), np.zeros(shape, np.float32)
    for scale in 1, 3, 9:
        noise = random.standard_normal([length // scale + 2 for length in shape], np.float32)
        noise = cv2.GaussianBlur(noise, (0, 0), grain[1], sigmaY=grain[0])
        total += cv2.resize(noise / noise.std(), shape[::-1], interpolation=cv2.INTER_CUBIC)
    return 120 + contrast / 3**0.5 * total


def photo(grey, noise=1.0, seed=0):
    noisy = grey + noise * np.random.default_rng(seed).standard_normal(grey.shape, np.float32)
    return np.rint(noisy).clip(0, 255).astype(np.uint8)


def surface(disparity, noise=1.0, drop=0.0, **look):
    """Return the two photos of a surface with no occlusions, resampled by a quintic spline."""
    height, width = disparity.shape
    margin = int(np.abs(disparity).max()) + 8
    right = texture((height, width + 2 * margin), **look)
    y, x = np.indices(disparity.shape)
    left = ndimage.map_coordinates(
        right, [y + drop, x + margin - disparity], order=5, mode="mirror"
    )
    return photo(left, noise, 1), photo(right[:, margin:-margin], noise, 2)


def terraces(shape, levels, nearest=None):
    """Return RGB photos, truth and visibility of a stepped floor with a square in front of it."""
    height, width = shape
    floor = np.linspace(4, levels - 20, height).round().astype(int)
    truth = np.repeat(floor[:, None], width, axis=1).astype(np.float32)
    rows, columns = slice(height // 3, height // 2), slice(width * 6 // 10, width * 8 // 10)
    nearest = nearest or floor[rows.stop] + 18
    scene, front = texture((height, width + int(levels))), texture(shape, seed=1)[rows, columns]
    left = scene[:, :width].copy()
    right = np.array([row[shift : shift + width] for row, shift in zip(scene, floor, strict=True)])
    visible = np.arange(width) >= truth
    there = np.arange(width) - truth[rows]
    visible[rows] &= (there < columns.start - nearest) | (there >= columns.stop - nearest)
    left[rows, columns] = right[rows, columns.start - nearest : columns.stop - nearest] = front
    truth[rows, columns], visible[rows, columns] = nearest, True
    left, right = (
        cv2.cvtColor(photo(v, seed=i), cv2.COLOR_GRAY2RGB) for i, v in enumerate((left, right))
    )
    return left, right, truth, visible
