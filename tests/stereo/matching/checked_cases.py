"""Kernels against plain statements of the same sums. `test_kernels.py` runs these."""

import cv2
import numpy as np
import pytest
from scipy import ndimage, sparse

from inspector_app import match
from inspector_app.core.kernels import kernel
from inspector_app.core.progress import silent
from inspector_app.stereo import maps
from inspector_app.stereo.banded import semi_global as rules
from inspector_app.stereo.banded import tiles
from inspector_app.stereo.banded.features import describe
from inspector_app.stereo.disparity_map import Origin
from inspector_app.stereo.lanes import least, load, zeros
from inspector_app.stereo.subpixel import evidence, warping, windows
from inspector_app.stereo.view import GREY_SCALE, prepare_view

SHAPES = [(1, 1), (1, 9), (7, 1), (2, 2), (5, 13), (11, 37)]
INSIDE = np.s_[rules.PADDING : -rules.PADDING]


def random_view(shape, random):
    pixels = random.integers(0, 12, (*shape, 3)) + 40 * random.integers(0, 2, (*shape, 1))
    return prepare_view(pixels.astype(np.uint8), random.random(shape) > 0.1)


def holey(shape, random, spread=3.0):
    values = (spread * random.random(shape)).astype(np.float32)
    values[random.random(shape) < 0.25] = np.nan
    return values


def test_bounds_are_checked_for_vectors_too():
    read = kernel(lambda array, index: least(load(array, index, zeros(32))))
    assert read(np.arange(40, dtype=np.uint8), 8) == 8
    with pytest.raises(IndexError):
        read(np.arange(40, dtype=np.uint8), 9)


@pytest.mark.parametrize("shape", SHAPES)
def test_features(shape):
    view = random_view(shape, np.random.default_rng(1))
    found, pixels = describe(view, finest=True), view.pixels.astype(int)
    assert np.array_equal(view.grey, pixels @ [77, 150, 29] * GREY_SCALE // 256)
    padded = np.pad(view.grey, 2, mode="edge")
    ring = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y]
    for reach in 1, 2:
        moved = [padded[2 + reach * y :, 2 + reach * x :][: shape[0], : shape[1]] for y, x in ring]
        bits = sum((other > view.grey) << bit for bit, other in enumerate(moved))
        assert np.array_equal(found.planes[:, reach - 1, INSIDE], bits)
    assert np.array_equal(found.across[:, 1:], np.abs(np.diff(pixels, axis=1)).max(axis=2))
    assert np.array_equal(found.down[1:], np.abs(np.diff(pixels, axis=0)).max(axis=2))


def plain_costs(left, right, bands):
    y, x, lane = np.indices((*bands.offsets.shape, bands.lanes))
    shifts = bands.offsets[y, x] + lane
    own, other = (
        features.planes.transpose(0, 2, 1)[y, rules.PADDING + column].astype(int)
        for features, column in ((left, x), (right, x + shifts))
    )
    census = np.bitwise_count(own ^ other)[..., :-2].sum(axis=-1).clip(max=rules.CENSUS_CAP)
    gradient = np.abs(own - other)[..., -2].clip(max=rules.GRADIENT_CAP)
    costs = np.where((own | other)[..., -1], rules.BLIND_COST, 2 * (census.astype(int) + gradient))
    return costs + np.minimum(np.abs(shifts - bands.guesses[y, x]) // 2, tiles.PULL.max())


def aligned(band, move):
    lanes = np.arange(len(band)) + move
    return np.where((lanes >= 0) & (lanes < len(band)), band.take(lanes, mode="clip"), 255)


def plain_average(costs, offsets, edges):
    """Along the rows."""
    result = costs.copy()
    for y, x in np.ndindex(offsets.shape):
        sides = []
        for other in x - 2, x + 2:
            between = edges[y, max(min(x, other), 0) + 1 : max(x, other) + 1]
            if not 0 <= other < offsets.shape[1] or between.max() > rules.SAME_COLOUR:
                other = x
            band = aligned(costs[y, other], offsets[y, x] - offsets[y, other])
            sides.append(np.minimum(band, costs[y, x] + rules.NEIGHBOUR_CAP))
        result[y, x] = (costs[y, x] + (sum(sides) + 1) // 2 + 1) // 2
    return result


def plain_paths(costs, offsets, edges):
    """What the two paths along the rows bring."""
    total, width = np.zeros_like(costs), offsets.shape[1]
    for y, order in ((y, o) for y in range(len(offsets)) for o in (1, -1)):
        brought = 0
        for x in range(width)[::order][1:]:
            band = costs[y, x - order] + brought
            padded = np.pad(band, 1, mode="edge") + tiles.SLOPE_PENALTY
            state = np.minimum.reduce([band, padded[2:], padded[:-2]]) - band.min()
            jump = tiles.JUMP_PENALTIES[edges[y, max(x, x - order)]]
            brought = np.minimum(aligned(state, offsets[y, x] - offsets[y, x - order]), jump)
            total[y, x] += brought
    return total


@pytest.mark.parametrize("lanes", [32, 64])
@pytest.mark.parametrize("finest", [True, False])
@pytest.mark.parametrize("shape", SHAPES)
def test_semi_global_sums(shape, finest, lanes):
    random = np.random.default_rng(lanes + shape[1])
    left, right = (describe(random_view(shape, random), finest=finest) for _ in range(2))
    offsets = random.integers(-3, 3, shape) - lanes // 2 + 40 * (random.random(shape) < 0.1)
    bands = tiles.Bands(lanes, offsets.astype(np.int16), random.integers(-9, 9, shape, np.int16))
    costs = plain_average(plain_costs(left, right, bands), offsets, left.across)
    turned = plain_average(costs.swapaxes(0, 1), offsets.T, left.down.T)
    totals = (turned + plain_paths(turned, offsets.T, left.down.T)).swapaxes(0, 1)
    totals = (totals + plain_paths(turned.swapaxes(0, 1), offsets, left.across)).clip(max=255)

    volume, _ = tiles._tile_totals(left, right, bands, slice(0, None), slice(0, None))
    assert np.array_equal(volume[lanes : lanes + totals.size], totals.ravel())

    # Two strips that overlap entirely, as they do here, are one tile.
    disparity, bidders = tiles.match_level(left, right, bands, silent)
    best = totals.argmin(axis=2)
    before, at, after = (
        np.take_along_axis(totals, (best + k).clip(0, lanes - 1)[..., None], 2)[..., 0]
        for k in (-1, 0, 1)
    )
    fraction = (before - after) / np.maximum(2 * (np.maximum(before, after) - at), 1)
    assert np.allclose(disparity, -(offsets + best + fraction), atol=1e-4)
    for y, there in np.ndindex(shape):
        bids = [aligned(totals[y, x], there - x - offsets[y, x])[0] for x in range(shape[1])]
        bids = np.where(left.blind[y], 255, bids)
        assert bids.min() == 255 or bids[bidders[y, there]] == bids.min()


@pytest.mark.parametrize("shape", SHAPES)
def test_map_steps(shape):
    values = holey(shape, np.random.default_rng(2))
    expected = values.copy()
    for y, x in np.argwhere(np.isnan(values)):
        sides = [side[np.isfinite(side)][:1] for side in (values[y, x:], values[y, x::-1])]
        expected[y, x] = min(np.concatenate(sides), default=np.nan)
    np.testing.assert_array_equal(maps.filled_along_rows(values), expected)

    flat, index = values.ravel(), np.arange(values.size).reshape(shape)
    joined = np.zeros((values.size,) * 2, bool)
    for first, second in (index[1:], index[:-1]), (index[:, 1:], index[:, :-1]):
        joined[first, second] = np.abs(flat[first] - flat[second]) <= 1
    labels = sparse.csgraph.connected_components(joined, directed=False)[1].reshape(shape)
    expected = np.where(np.bincount(labels.ravel())[labels] < 4, np.nan, values)
    maps.void_speckles(values, 4)
    np.testing.assert_array_equal(values, expected)

    whole = np.nan_to_num(values)
    for fine in np.multiply(shape, 2), np.multiply(shape, 2) - 1:
        expected = ndimage.map_coordinates(whole, np.indices(fine) / 2, order=1, mode="nearest")
        found = maps.enlarged(whole, tuple(fine.tolist()), 2.0, np.inf)
        assert np.allclose(found, 2 * expected, atol=1e-5)


@pytest.mark.parametrize("shape", SHAPES)
def test_subpixel_sums(shape):
    random = np.random.default_rng(3)
    a, b = random.integers(-900, 900, (2, *shape), np.int16)
    disparity, x = holey(shape, random) - 1, np.arange(shape[1])
    there = (x - np.nan_to_num(disparity)).clip(0, shape[1] - 1)
    rows = [
        ndimage.map_coordinates(row + 900.0, [at], prefilter=False, mode="nearest")
        for row, at in zip(b, there, strict=True)
    ]
    assert np.allclose(
        warping.warped(b + 900, disparity, np.zeros_like(disparity)), rows, atol=0.51
    )

    usable = random.random(a[::2, ::2].shape) < 0.8
    cells = np.empty((2, *usable.shape), np.float32)
    blocks = np.zeros((5, *usable[::2, ::2].shape), np.float32)
    evidence._sum(a, b, usable, cells, blocks)
    a, b = (np.pad(v, ((0, shape[0] % 2), (0, 0)), mode="edge").astype(float) for v in (a, b))
    g, h = ((np.roll(v, -1, 1) - np.roll(v, 1, 1)) / 2 for v in (a, b))
    products = np.array([a * a, b * b, a * b, g * g, g * h, g * b - h * a])
    products[..., [0, -1]] = 0
    sums = paired(products) * usable
    assert np.allclose(cells, sums[[3, 5]], atol=1)
    assert np.allclose(blocks, paired(sums[:5]), atol=8)

    surface = holey(shape, random, 1.5)
    expected = surface
    for axis in 1, 0:
        padded = np.pad(expected.swapaxes(0, axis), ((2, 2), (0, 0)), constant_values=np.nan)
        bend = ((padded[:-4] + padded[4:]) / 2 - padded[2:-2]).swapaxes(0, axis)
        expected = np.where(np.abs(bend) < windows.EDGE_PX, expected + bend / 2, expected)
    np.testing.assert_allclose(windows.smoothed(surface, (2,)), expected, atol=1e-5)


def paired(planes):
    for axis in 1, 2:
        planes = np.add.reduceat(planes, range(0, planes.shape[axis], 2), axis)
    return planes


@pytest.mark.parametrize("shape", [*SHAPES, (3, 450), (300, 3), (75, 203), (141, 411)])
def test_any_image_gives_a_consistent_map(shape):
    noise = np.random.default_rng(4).integers(0, 256, (2 * shape[0] + 1, shape[1] + 5, 3), np.uint8)
    noise = cv2.GaussianBlur(noise, (3, 3), 0)
    strided = noise[:-1:2, :-5], noise[:-1:2, 5:] // 2 + noise[1::2, 5:] // 2
    constants = [(np.full(shape, value, np.uint8),) * 2 for value in (0, 128, 255)]
    for pair in strided, *constants:
        for found in match(*pair, refine=False), match(*pair, preview=True):
            assert found.disparity.shape == shape and found.disparity.dtype == np.float32
            assert np.array_equal(np.isfinite(found.disparity), found.origin <= Origin.FILLED)
            assert np.array_equal(np.isfinite(found.disparity), found.sigma > 0)
    copied = match(*map(np.ascontiguousarray, strided), refine=False)
    np.testing.assert_array_equal(match(*strided, refine=False).disparity, copied.disparity)
