"""Run by `test_usb.py`, with the fake cameras loaded."""

import json
import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from inspector_app.capture import usb
from inspector_app.capture.cameras import list_cameras
from inspector_app.capture.setup import Control, Mode
from inspector_app.capture.stream import open_stream
from inspector_app.capture.take import take_pair
from inspector_app.cli.main import main
from inspector_app.core.photo_files import read_pair
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig_file import write_rig
from tests import scenes
from tests.capture import fake_v4l2 as fake
from tests.capture.bench import BOTH, EYE, difference, setup_of, side_by_side, twins, wait

pytestmark = pytest.mark.usefixtures("fake_cameras")


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(usb, "STARTING_S", 0.3)
    monkeypatch.setattr(usb, "SILENCE_S", 0.2)


def trouble(stream, words):
    return wait(lambda: words in str(problem := stream.problem) and problem)


def test_cameras_are_listed_by_name_as_they_come_and_go():
    assert list_cameras() == []
    camera = side_by_side()
    (found,) = list_cameras()
    assert (found.name, found.modes) == ("Stereo cam", (Mode(*EYE, 30), Mode(*BOTH, 30)))
    camera.unplug()
    assert list_cameras() == []


@pytest.mark.parametrize("codes", [(fake.YUYV, fake.MJPG), (fake.YUYV,)])
def test_a_side_by_side_camera_gives_both_eyes_compressed_where_it_can(codes):
    camera = side_by_side(codes=codes)
    with open_stream(setup_of(camera)) as stream:
        frame = wait(lambda: stream.latest)
    assert tuple(camera.state.mode) == (codes[-1], *BOTH)
    assert difference(frame.left, scenes.small_pit().left) < 4
    assert difference(frame.right, scenes.small_pit().right) < 4
    assert not camera.state.streaming


def test_a_side_by_side_camera_in_its_one_eye_mode_is_no_pair():
    with open_stream(setup_of(side_by_side(), mode=Mode(*EYE))) as stream:
        assert "wider mode" in trouble(stream, "320×240 pixels, which is one picture").remedy
        assert stream.latest is None
        assert Mode(*BOTH) in stream.modes


def test_a_full_bus_is_named_after_mjpg_was_tried(impatient):
    left, right = twins()
    right.state.bus_full = 1
    with open_stream(setup_of(left, right)) as stream:
        problem = trouble(stream, "The right camera “Eye cam” opens but sends nothing")
    assert "another USB port" in problem.remedy
    assert "smaller mode" in problem.remedy
    assert left.state.mode[0] == right.state.mode[0] == fake.MJPG


def test_a_camera_in_use_elsewhere_is_named():
    camera = side_by_side()
    camera.state.busy = 1
    with open_stream(setup_of(camera)) as stream:
        assert "other programs" in trouble(stream, "cannot be opened").remedy


def test_two_cameras_that_grant_different_sizes_are_no_pair():
    left, right = twins()
    right.state.modes[1][1] = right.state.modes[0][1] = 352
    with open_stream(setup_of(left, right, mode=Mode(*EYE))) as stream:
        assert "both have" in trouble(stream, "320×240 pixels and the right one 352×240").remedy


def test_the_delivered_mode_is_used_and_refused_for_another_rig(tmp_path, capsys):
    side_by_side()
    words = ["capture", "--camera", "stereo", "--mode", "1280x480", "--burst", "1", "-o"]
    assert main([*words, str(tmp_path / "a")]) == 0
    assert "asked for 1280×480 but sends 640×240" in capsys.readouterr().err
    assert read_pair(tmp_path / "a-left.png", tmp_path / "a-right.png").left.size == EYE
    write_rig(scenes.make_rig(), tmp_path / "rig.yaml")
    assert main([*words, str(tmp_path / "b"), "--rig", str(tmp_path / "rig.yaml")]) == 1
    assert "320×240 pixels, but the rig is for 640×480" in capsys.readouterr().err
    assert not list(tmp_path.glob("b*"))


def test_the_command_lists_cameras_and_refuses_a_name_that_fits_two(tmp_path, capsys):
    twins()
    assert main(["capture", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)["cameras"]
    assert [(c["number"], c["port"]) for c in listed] == [(0, "usb-1.0"), (1, "usb-1.1")]
    assert main(["capture", "--camera", "eye", "-o", str(tmp_path / "a")]) == 1
    assert "Several cameras" in capsys.readouterr().err


@pytest.mark.parametrize("own_clock", [False, True])
def test_queued_frames_are_never_captured(own_clock):
    camera = side_by_side()
    camera.clock_error_s = (5 - time.monotonic()) * own_clock
    before, changed_s = camera.view, np.inf

    def view(time_s):
        return before(time_s) if time_s < changed_s else 255 - before(time_s)

    camera.view, camera.lag_s = view, fake.QUEUED * fake.PERIOD_S
    with open_stream(setup_of(camera)) as stream:
        wait(lambda: stream.latest and stream.latest.still)
        changed_s = time.monotonic()
        pair = take_pair(stream, 2).pair
    assert difference(pair.left.pixels, 255 - scenes.small_pit().left) < 4


def test_a_lagging_stream_is_paired_by_time_and_captured_only_when_still():
    cameras, photo, rests_s = twins(), scenes.small_pit().left, np.inf

    def view(time_s):
        shift = np.float32([[1, 0, 40 * np.sin(2 * min(time_s, rests_s))], [0, 1, 0]])
        shift[1, 2] = 40 * np.cos(2 * min(time_s, rests_s))
        return cv2.warpAffine(photo, shift, EYE, borderMode=cv2.BORDER_WRAP)

    cameras[0].view = cameras[1].view = view
    cameras[1].lag_s, cameras[1].phase_s = 0.08, 0.005
    with open_stream(setup_of(*cameras)) as stream:
        frame = wait(
            lambda: (f := stream.latest) and f.skew_s == pytest.approx(0.005, abs=1e-4) and f
        )
        # 80 ms apart, the eyes would differ by 6 pixels.
        greys = [eye[..., 1].astype(np.float32) for eye in (frame.left, frame.right)]
        assert np.hypot(*cv2.phaseCorrelate(*greys)[0]) < 1
        assert not frame.still
        rests_s = time.monotonic() + 0.3
        capture = take_pair(stream, 2)
    assert "ms apart" in str(capture)
    for eye in capture.pair.left, capture.pair.right:
        assert difference(eye.pixels, view(rests_s)) < 3


def test_focus_is_locked_and_controls_reach_both_cameras_and_outlive_unplugging():
    cameras = twins()
    cameras[0].state.controls[fake.GAIN] = -1
    controls = {"exposure": 300, "auto exposure": 0, "focus": 120}
    with open_stream(setup_of(*cameras, controls=controls)) as stream:
        wait(lambda: stream.latest)
        assert stream.controls["exposure"] == Control(3, 2047, 300)
        assert "gain" not in stream.controls
        stream.set_control("focus", 90)
        wait(lambda: all(camera.state.controls[fake.FOCUS] == 90 for camera in cameras))
        cameras[1].unplug()
        trouble(stream, "The right camera “Eye cam” is unplugged")
        assert stream.latest is None
        with pytest.raises(Refusal, match="unplugged"):
            take_pair(stream)
        cameras[1].plug()
        wait(lambda: stream.latest and not stream.problem)
    assert list(cameras[1].state.controls) == [1, 300, 0, 0, 90]


@pytest.mark.parametrize(
    ("fault", "words"),
    [("frozen", "repeats one picture"), ("corrupt", "damaged"), ("silent", "stopped sending")],
)
def test_a_failing_camera_is_reported_and_resumes(impatient, fault, words):
    camera = side_by_side()
    with open_stream(setup_of(camera)) as stream:
        wait(lambda: stream.latest)
        camera.fault = lambda number: fault
        trouble(stream, words)
        assert stream.latest is None
        camera.fault = lambda number: None
        assert wait(lambda: not stream.problem and stream.latest).size == EYE


def test_a_corrupt_frame_is_skipped_and_not_replaced_by_the_one_before():
    camera = side_by_side()
    camera.fault = lambda number: "corrupt" if number % 2 else None
    with closing(usb.UsbCamera(setup_of(camera), 0)) as device:
        times = [wait(device.read).time_s for _ in range(4)]
    assert [round(time_s / fake.PERIOD_S) % 2 for time_s in times] == [0] * 4


def test_automatic_exposure_settles_before_the_first_pair(monkeypatch):
    monkeypatch.setattr(usb, "SETTLING_S", 0.4)
    camera, times = side_by_side(), []
    bright = camera.view
    camera.view = lambda time_s: (
        times.append(time_s) or bright(time_s) // (1 + (time_s < times[0] + 0.3))
    )
    with open_stream(setup_of(camera)) as stream:
        assert difference(wait(lambda: stream.latest).left, scenes.small_pit().left) < 4


def test_identical_cameras_that_change_numbers_keep_their_eyes():
    setup = setup_of(*twins())
    fake.unplug_all()
    twins(ports=("usb-1.1", "usb-1.0"), eyes=("right", "left"))
    with open_stream(setup) as stream:
        assert difference(wait(lambda: stream.latest).left, scenes.small_pit().left) < 4
