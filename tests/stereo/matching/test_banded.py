"""The default matcher on pairs with exact truth."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from inspector_app import match
from inspector_app.core import kernels
from inspector_app.core.progress import Cancelled
from inspector_app.stereo.disparity_map import Origin
from tests.stereo.matching.pairs import photo, surface, terraces

SHAPE = 160, 420
Y, X = np.indices(SHAPE, np.float32)
MIDDLE = np.s_[20:-20, 100:-100]


def errors(left, right, truth):
    found = match(left, right, refine=False)
    return (found.disparity - truth)[MIDDLE], found.sigma[MIDDLE]


@pytest.mark.parametrize("grain", [0.6, 1.5])
def test_a_plane_shifted_in_eighths_has_no_terraces(grain):
    for eighth in range(8):
        truth = np.full(SHAPE, 11 + eighth / 8)
        error, _ = errors(*surface(truth, grain=(grain, grain)), truth)
        assert abs(error.mean()) < 0.01 and error.std() < 0.02


@pytest.mark.parametrize("disparity", [-150, -12, 0, 95, 240])
def test_finds_any_range_by_itself_and_leaves_no_dead_band(disparity):
    found = match(*surface(np.full(SHAPE, float(disparity))))
    there = X - disparity
    both, neither = (there >= 3) & (there < SHAPE[1] - 3), (there < -3) | (there > SHAPE[1] + 2)
    assert (np.abs(found.disparity - disparity)[both] < 0.5).mean() > 0.995
    assert np.sum(found.origin[neither] <= Origin.COARSE) <= 0.03 * neither.sum()


@pytest.mark.parametrize("slope", [(0.3, 0), (-0.3, 0), (0, 0.5)])
def test_steep_slopes(slope):
    truth = slope[0] * (X - 210) + slope[1] * (Y - 80)
    error, _ = errors(*surface(truth, grain=(1.5, 1.5)), truth)
    assert np.mean(np.abs(error) < 0.15) > 0.97


def test_gain_vignetting_and_a_moving_highlight():
    truth = 20 + X / 50
    left, right = surface(truth)
    vignette = 1 - 0.5 * ((X - 210) / 210) ** 2
    highlights = [70 * np.exp(-(((X - at) / 40) ** 2)) for at in (170, 240)]
    left, right = left * vignette + highlights[0], 0.6 * right * vignette + highlights[1]
    error, _ = errors(photo(left, 0), photo(right, 0), truth)
    assert np.mean(np.abs(error) < 0.1) > 0.99


def test_half_a_pixel_of_vertical_misalignment_on_slanting_grain():
    truth = np.full(SHAPE, 9.3)
    left, right = surface(truth, drop=0.5, grain=(1, 3))
    # Shearing both turns the grain, so that a row's error would be read as disparity.
    left, right = (np.array([np.roll(row, y) for y, row in enumerate(v)]) for v in (left, right))
    error, _ = errors(left, right, truth - 0.5)
    assert abs(np.nanmedian(error[:, 100:])) < 0.06


@pytest.mark.parametrize(("contrast", "noise", "most"), [(30, 3, 0.05), (6, 3, 0.2), (3, 3, 0.5)])
def test_sigma_follows_the_noise_and_holds(contrast, noise, most):
    truth = 14 + X / 40 + Y / 70
    error, sigma = errors(*surface(truth, noise, contrast=contrast, grain=(1.5, 1.5)), truth)
    assert np.nanmedian(sigma) < most and np.isfinite(error).mean() > 0.9
    assert np.mean(np.abs(error) > 2 * sigma) < 0.12


def test_where_the_finest_level_is_noise_the_coarser_answer_stands():
    truth = np.full(SHAPE, 21.0)
    found = match(*surface(truth, 4, contrast=4, grain=(3, 3)), refine=False)
    assert np.mean(found.origin[MIDDLE] == Origin.COARSE) > 0.3
    assert np.mean(np.abs(found.disparity - truth)[MIDDLE] < 1) > 0.85


@pytest.mark.parametrize(("width", "kept"), [(12, 0.6), (24, 0.9), (48, 0.95)])
def test_pits_are_not_flattened(width, kept):
    pit = np.cos(np.minimum(np.hypot(X - 210, Y - 80) / width, 0.5) * np.pi) ** 2
    found = match(*surface(30 - pit))
    assert kept < 30 - found.disparity[80, 210] < 1.1


def test_depth_edges_stay_sharp_and_voids_name_their_cause():
    left, right, truth, visible = terraces((240, 420), 24, nearest=30)
    left[170:200, 100:150] = 255
    found = match(left, right, refine=False)
    square = np.s_[70:130, 240:350]
    between = (found.disparity[square] > 5.5) & (found.disparity[square] < 29.5)
    assert between.mean() < 0.01
    assert np.mean(np.abs(found.disparity - truth)[square][visible[square]] < 0.25) > 0.95
    assert np.mean(found.origin[85:115, 230:248] == Origin.OCCLUDED) > 0.85
    assert (found.origin[172:198, 102:148] == Origin.GLARE).all()
    assert np.mean(found.origin[:, :3] == Origin.OUTSIDE) > 0.9


def test_a_blank_wall_is_never_evidence():
    found = match(*(photo(np.full(SHAPE, 90.0), 0.6, seed) for seed in (1, 2)))
    assert np.mean(found.origin <= Origin.COARSE) < 0.03


def test_preview_of_a_large_pair_has_its_full_size():
    left, right, truth, visible = terraces((601, 901), 70)
    found = match(left, right, preview=True)
    assert np.mean(np.abs(found.disparity - truth)[visible] < 1) > 0.95
    assert np.array_equal(np.isfinite(found.disparity), found.origin <= Origin.FILLED)


def test_any_number_of_threads_gives_the_same_map(monkeypatch):
    pair, maps = terraces((300, 420), 50)[:2], []
    for threads in 1, 5:
        with ThreadPoolExecutor(threads) as pool:
            monkeypatch.setattr(kernels, "_POOL", pool)
            monkeypatch.setattr(kernels, "THREADS", threads)
            maps.append(match(*pair))
    for name in "disparity", "sigma", "origin", "classes":
        np.testing.assert_array_equal(*(getattr(found, name) for found in maps))


def test_progress_rises_and_cancels():
    pair, heard = terraces((300, 420), 50)[:2], []
    match(*pair, progress=lambda fraction, _: heard.append(fraction))
    assert len(heard) > 10 and heard == sorted(heard) and 0 <= heard[0] < heard[-1] <= 1

    def cancel(fraction, step):
        if fraction > 0.15:
            raise Cancelled

    with pytest.raises(Cancelled):
        match(*pair, progress=cancel)


def test_a_dark_hole_does_not_borrow_the_evidence_of_its_rim():
    pair = [view.astype(np.float32) for view in surface(np.full(SHAPE, 20.0), 0)]
    pair[0][40:120, 160:300] = pair[1][40:120, 140:280] = 8
    found = match(*(photo(view, 0.6, seed) for seed, view in enumerate(pair)))
    rim = found.origin[np.r_[46:64, 96:114], 166:294]
    assert np.mean(rim <= Origin.COARSE) < 0.05
    assert np.mean(found.origin[30:39, 160:300] <= Origin.COARSE) > 0.95
