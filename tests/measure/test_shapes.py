"""Seeded properties of surfaces, splines and outlines."""

import cv2
import numpy as np
import pytest

from inspector_app.measure import outlines, spline
from inspector_app.measure.surface import FREEDOM, Surface, fit_surface

seeded = pytest.mark.parametrize("seed", range(4))
every_shape = pytest.mark.parametrize("shape", FREEDOM)


def random_surface(chance, shape):
    turn = cv2.Rodrigues(np.array([*chance.uniform(-0.3, 0.3, 2), 0]))[0]
    spin = cv2.Rodrigues(np.array([0, 0, chance.uniform(-3, 3)]))[0]
    across = chance.choice([-1, 1]) / chance.uniform(50, 200) * (shape != "plane")
    along = across * chance.uniform(-0.4, 0.4) * (shape == "quadric")
    origin = chance.uniform([-20, -20, 200], [20, 20, 300])
    return Surface(origin, spin @ np.diag([1.0, -1, -1]) @ turn, across, along)


@seeded
@pytest.mark.parametrize("shape", ["plane", "cylinder"])
def test_a_surfaces_maps_agree(shape, seed):
    chance = np.random.default_rng(seed)
    surface, flat = random_surface(chance, shape), chance.uniform(-25, 25, (50, 2))
    points, lift = surface.roll(flat), chance.uniform(-4, 4, 50)
    lifted = points + lift[:, None] * surface.normals(points)
    np.testing.assert_allclose(surface.height(lifted), lift, atol=1e-9)
    np.testing.assert_allclose(surface.unroll(lifted), flat, atol=1e-9)
    np.testing.assert_allclose(surface.intersect(points / points[:, 2:]), points, atol=1e-7)


@seeded
@every_shape
def test_a_fit_finds_the_surface_within_its_covariance(shape, seed):
    chance = np.random.default_rng(seed)
    truth = random_surface(chance, shape)
    points = truth.intersect(truth.roll(chance.uniform(-25, 25, (500, 2))))
    noisy = points + chance.normal(0, 0.05, (500, 1)) * truth.normals(points)
    fit = fit_surface(noisy, np.full(500, 0.05**-2), shape)
    slopes = fit.surface.sensitivity(points, shape)
    sigma = np.sqrt(np.sum(slopes @ fit.covariance * slopes, axis=1))
    assert np.abs(fit.surface.height(points) / sigma).max() < 4.5
    assert np.mean(sigma**2) == pytest.approx(0.05**2 * FREEDOM[shape] / 500, rel=0.02)
    assert fit.misfit == pytest.approx(500, rel=0.25)
    assert fit.surface.across == pytest.approx(truth.across, abs=1.5e-4)


@seeded
def test_a_spline_passes_through_its_pixels_and_shifts_without_bias(seed):
    chance = np.random.default_rng(seed)
    y, x = np.mgrid[:40, :50].astype(np.float32)
    inner, noise = np.s_[9:-9, 9:-9], chance.random((40, 50), np.float32)
    through = spline.sample(spline.coefficients(noise), x, y)
    np.testing.assert_allclose(through[inner], noise[inner], atol=1e-3)
    (kx, ky), (dx, dy) = chance.uniform(0.3, 0.8, 2), chance.random(2)
    wave = spline.coefficients(np.sin(kx * x + ky * y).astype(np.float32))
    expected = np.sin(kx * (x + dx) + ky * (y + dy))
    np.testing.assert_allclose(
        spline.sample(wave, x + dx, y + dy)[inner], expected[inner], atol=3e-3
    )
    np.testing.assert_allclose(
        spline.sample_rows(wave, x + dx, dy), spline.sample(wave, x + dx, y + dy), atol=1e-4
    )
    wild = np.array([[np.nan, -np.inf, np.inf, -5, 1e9]])
    assert (np.abs(spline.sample(wave, wild, wild[:, ::-1])) < 1.1).all()


@seeded
def test_an_ellipses_sizes_survive_resampling_and_tracing(seed):
    chance = np.random.default_rng(seed)
    long, short, turn = chance.uniform([30, 15, 0], [45, 28, np.pi])
    phase = np.linspace(0, 2 * np.pi, 400, endpoint=False)[:: 1 if seed % 2 else -1]
    rim = (long * np.cos(phase) + 1j * short * np.sin(phase)) * np.exp(1j * turn)
    exact = np.column_stack([rim.real, rim.imag]) + 60
    y, x = np.mgrid[-60:60, -60:60]
    local = (x + 1j * y) * np.exp(-1j * turn)
    mask = np.hypot(local.real / long, local.imag / short) <= 1
    for outline, slack in (outlines.resample(exact, 200), 0.03), (outlines.trace(mask), 0.7):
        widths = outlines.calipers(outline)
        assert [widths.max(), widths.min()] == pytest.approx([2 * long, 2 * short], abs=slack)
        area = pytest.approx(np.pi * long * short, abs=slack * 50)
        assert outlines.signed_area(outline) == area
        assert (np.sum(outlines.outward_normals(outline) * (outline - 60), axis=1) > 0).all()
        assert not outlines.crosses_itself(outline)
    assert np.sum(outlines.fill(exact, mask.shape) != mask) < 0.75 * outlines.perimeter(exact)
    np.testing.assert_allclose(outlines.smooth(exact, 5).mean(axis=0), 60)


@seeded
def test_a_star_is_simple_until_two_corners_change_places(seed):
    chance = np.random.default_rng(seed)
    phase = np.arange(9) * 2 * np.pi / 9
    circle = np.column_stack([np.cos(phase), np.sin(phase)])
    assert not outlines.crosses_itself(circle * chance.uniform(5, 50, (9, 1)))
    first = chance.integers(8)
    circle[[first, first + 1]] = circle[[first + 1, first]]
    assert outlines.crosses_itself(circle)
