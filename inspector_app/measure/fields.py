"""Small operations on 2D fields and masks."""

import cv2
import numpy as np

from inspector_app.core.arrays import Array


def blur(field: Array, sigma: float) -> Array:
    """Gaussian blur, float32. Wide ones run at a lower resolution, so cost does not grow."""
    field = field.astype(np.float32, copy=False)
    height, width = field.shape[:2]
    if sigma >= 3 and min(height, width) > 16:
        small = blur(cv2.pyrDown(field), np.sqrt(sigma**2 - 2) / 2)
        return cv2.pyrUp(small, dstsize=(width, height))
    side = 2 * int(3 * sigma + 0.5) + 1
    return cv2.GaussianBlur(field, (side, side), sigma)


def grow(mask: Array, radius: float) -> Array:
    """Widen a mask by `radius` pixels."""
    if radius > 4:
        x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
        room, grown = int(radius) + 2, np.zeros(mask.shape, bool)
        near = np.s_[max(y - room, 0) : y + height + room, max(x - room, 0) : x + width + room]
        grown[near] = distance_to(mask[near]) <= radius
        return grown
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * int(radius) + 1,) * 2)
    return cv2.dilate(mask.astype(np.uint8), disc).view(bool)


def shrink(mask: Array, radius: float) -> Array:
    return ~grow(~mask, radius)


def distance_to(mask: Array) -> Array:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)


def nearest_of(mask: Array) -> Array:
    """Return, for each pixel, the rank in row order of the nearest pixel of `mask`."""
    _, labels = cv2.distanceTransformWithLabels(
        (~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return labels - 1


def pixel_grid(shape: tuple[int, ...]) -> Array:
    """Return the (x, y) of every pixel, (H, W, 2) float32."""
    grid = np.empty((*shape[:2], 2), np.float32)
    grid[..., 0], grid[..., 1] = np.arange(shape[1]), np.arange(shape[0])[:, None]
    return grid


def values_at(field: Array, xy: Array) -> Array:
    """Interpolate a field linearly at positions (N, 2) or (N, M, 2)."""
    if not xy.size:
        return np.zeros((*xy.shape[:-1], *field.shape[2:]), np.float32)
    positions = np.ascontiguousarray(xy, np.float32).reshape(len(xy), -1, 2)
    field = field.astype(np.float32, copy=False)
    values = cv2.remap(field, positions, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return values.reshape(*xy.shape[:-1], *field.shape[2:])


def block_sums(field: Array, side: int) -> Array:
    """Sum a field over square blocks; what is left over at the right and bottom is dropped."""
    rows, columns = field.shape[0] // side, field.shape[1] // side
    whole = field[: rows * side, : columns * side].astype(np.float32, copy=False)
    return cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA) * side**2


def heaviest_region(mask: Array, weight: Array) -> Array:
    """Return the connected part of `mask` that holds the most weight."""
    count, labels = cv2.connectedComponents(mask.astype(np.uint8), connectivity=4)
    if count < 2:
        return mask
    return labels == 1 + np.argmax(np.bincount(labels[mask], weight[mask], count)[1:])


def robust_spread(values: Array) -> float:
    """Return the standard deviation about zero, unmoved by outliers."""
    return 1.4826 * float(np.median(np.abs(values))) if values.size else float("inf")
