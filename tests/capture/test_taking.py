"""Motion, pairing and bursts, on frames with made-up times."""

import cv2
import numpy as np
import pytest

from inspector_app.capture.device import Frame
from inspector_app.capture.hints import BARE, BLUR, DARK, GLARE, picture_hints
from inspector_app.capture.motion import detail_of, motion_px
from inspector_app.capture.pairing import Pairing
from inspector_app.capture.take import take_pair
from inspector_app.core.refusal import Refusal
from inspector_app.simulate.sensor import digitise
from tests import scenes
from tests.scenes import Light, Part, Pose, Scene

PERIOD_S = 1 / 30


def seen(photo, seed, shift_px=0.0, noise=3.0):
    move = np.float32([[1, 0, shift_px], [0, 1, 0]])
    moved = cv2.warpAffine(
        photo.astype(np.float32), move, photo.shape[1::-1], borderMode=cv2.BORDER_REFLECT
    )
    return digitise(moved, noise, np.random.default_rng(seed))


class Played:
    """A stream in which `shift(frame number)` moves the scene."""

    def __init__(self, shift, devices=1):
        self._shift, self._devices, self._pairing, self._number = (
            shift,
            devices,
            Pairing(devices, False),
            0,
        )

    def next_frame(self, after, timeout_s):
        self._number += 1
        scene, number = scenes.small_pit(), self._number
        eyes = [
            seen(eye[:120, :160], 2 * number + n, self._shift(number))
            for n, eye in enumerate((scene.left, scene.right))
        ]
        for place, share in enumerate([eyes] if self._devices == 1 else [eyes[:1], eyes[1:]]):
            frame = self._pairing.add(place, Frame(tuple(share), 1 + number * PERIOD_S))
        return frame


def noise_in(capture, shift_px=0.0):
    return np.std(
        capture.pair.left.pixels
        - seen(scenes.small_pit().left[:120, :160], 0, shift_px, 0).astype(float)
    )


def test_a_still_burst_is_averaged():
    capture = take_pair(Played(lambda number: 0), since_s=1)
    assert (capture.averaged, str(capture)) == (8, "8 frames averaged")
    assert noise_in(capture) == pytest.approx(3 / np.sqrt(8), rel=0.1)


def test_half_a_pixel_of_motion_in_the_burst_falls_back_to_one_frame():
    capture = take_pair(Played(lambda number: 0.5 * (number > 12)), since_s=1)
    assert str(capture) == "one frame, because something moved"
    assert noise_in(capture) == pytest.approx(3, rel=0.1)


def test_a_moving_scene_gives_one_frame_from_one_sensor_and_none_from_two_cameras():
    def shaking(number):
        return 3 * (number % 3)

    assert take_pair(Played(shaking), since_s=1).averaged == 1
    with pytest.raises(Refusal, match="keeps moving"):
        take_pair(Played(shaking, devices=2), since_s=1)


@pytest.mark.parametrize("seed", range(12))
def test_frames_are_paired_with_the_nearest_whatever_the_lag_and_phase(seed):
    chance, pixels = np.random.default_rng(seed), (np.zeros((24, 32, 3), np.uint8),)
    phase_s, lag_s, starts = (
        chance.uniform(0, PERIOD_S),
        chance.uniform(-0.25, 0.25),
        chance.integers(0, 6, 2),
    )
    events = [
        (n * PERIOD_S + place * (phase_s + lag_s), place, 9 + n * PERIOD_S + place * phase_s)
        for place in (0, 1)
        for n in range(starts[place], 50)
    ]
    pairing = Pairing(2, False)
    made = [pairing.add(place, Frame(pixels, time_s)) for _, place, time_s in sorted(events)]
    settled = list(filter(None, made))[3:-3]
    assert len(settled) > 30
    assert max(frame.skew_s for frame in settled) <= 0.551 * PERIOD_S
    assert all(np.diff([frame.time_s for frame in settled]) > 0)


@pytest.mark.parametrize("noise", [1, 7])
def test_noise_and_flicker_are_no_motion_but_a_small_thing_moving_is(noise):
    photo = scenes.plate().left.copy()
    photo[:200, :300] = 128
    before = detail_of(seen(photo, 0, noise=noise))
    for seed in range(1, 6):
        assert motion_px(before, detail_of(seen(photo * (1 + seed / 100), seed, noise=noise))) < 0.1
    assert motion_px(before, detail_of(seen(photo, 1, 0.5, noise))) == pytest.approx(0.6, abs=0.25)
    photo[300:360, 400:460] = photo[300:360, 404:464]
    assert motion_px(before, detail_of(seen(photo, 1, noise=noise))) > 1.5


def test_glare_is_no_motion():
    photo = scenes.plate().left * np.linspace(1, 4, 640, dtype=np.float32)[:, None]
    first, *later = (detail_of(seen(photo, seed, noise=5)) for seed in range(8))
    assert max(motion_px(first, detail) for detail in later) == 0


def test_hints_name_what_is_wrong():
    good = scenes.plate().left
    shiny = Scene(Part(finish="brushed", pose=Pose()), light=Light((60.0, 0.0, 0.0), gloss=2))
    assert picture_hints(good, scenes.pipe().left) == ()
    assert picture_hints(good, good // 4) == (DARK,)
    assert picture_hints(seen(cv2.GaussianBlur(good, (0, 0), 2.5), 0, noise=2)) == (BLUR,)
    assert picture_hints(scenes.plate(finish="painted").left) == (BARE,)
    assert GLARE in picture_hints(scenes.rendered(shiny).left)
