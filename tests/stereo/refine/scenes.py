"""Small rectified scenes of flat layers, with exact truth."""

from dataclasses import dataclass

import cv2
import numpy as np

SHAPE = 120, 200
Y, X = np.mgrid[: SHAPE[0], : SHAPE[1]].astype(np.float32)
WALL_PX, NEAR_PX = 6, 16


@dataclass
class Scene:
    left: np.ndarray
    right: np.ndarray
    truth: np.ndarray


def texture(seed, tone, contrast=18):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=SHAPE), (0, 0), 1.0)
    return tone + contrast * noise / noise.std()


def line_cover(start, end, width):
    """The share of each pixel that a straight bar covers."""
    (dx, dy), length = np.subtract(end, start), np.hypot(*np.subtract(end, start))
    along = ((X - start[0]) * dx + (Y - start[1]) * dy) / length
    across = np.abs((Y - start[1]) * dx - (X - start[0]) * dy) / length
    ends = np.clip(np.minimum(along, length - along) + 0.5, 0, 1)
    return np.clip(width / 2 + 0.5 - across, 0, 1) * ends


def layered(*layers):
    """Paint (cover, tones, disparity) layers from back to front."""
    left, right, truth = (np.zeros(SHAPE) for _ in range(3))

    def sampled(plane, columns):
        return cv2.remap(plane, columns, Y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    for layer in layers:
        cover, tones, disparity = (np.broadcast_to(a, SHAPE).astype("f4", order="C") for a in layer)
        source = X
        for _ in range(5):
            source = X + sampled(disparity, source)
        left += cover * (tones - left)
        right += sampled(cover, source) * (sampled(tones, source) - right)
        truth = np.where(cover > 0.5, disparity, truth)
    random = np.random.default_rng(0)
    photos = (np.rint(random.normal(i, 1)).clip(0, 255).astype(np.uint8) for i in (left, right))
    return Scene(*photos, truth.astype(np.float32))


def wall():
    return 1, texture(1, 150), WALL_PX


def block():
    cover = (X >= 70) & (X < 130) & (Y >= 30) & (Y < 90)
    return layered(wall(), (cover, texture(2, 60, 12), NEAR_PX))


def right(found, scene, where, pixels=1):
    """The share of the pixels in `where` that a result has right."""
    return np.mean(np.abs(found.disparity - scene.truth)[where] <= pixels)
