"""The video and the simulated camera, the memory of set-ups, and the command."""

import json
from contextlib import closing

import cv2
import numpy as np
import pytest

from inspector_app import read_pair, read_rig
from inspector_app.capture import simulated
from inspector_app.capture.cameras import Camera, find_cameras
from inspector_app.capture.memory import Station, recall, remember
from inspector_app.capture.setup import SIMULATED, Mode, Setup
from inspector_app.capture.video import Video
from inspector_app.cli.main import main
from inspector_app.core.rig_file import rig_text
from tests import scenes
from tests.capture.bench import difference


def record(path, pixels, frames=4):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 60, pixels.shape[1::-1])
    for _ in range(frames):
        writer.write(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))
    writer.release()
    return str(path)


def test_a_short_video_loops_and_is_checked_against_the_rig(tmp_path, capsys):
    scene = scenes.small_pit()
    video = record(tmp_path / "Prüfung 検査.avi", np.hstack([scene.right, scene.left]))
    words = ["capture", "--video", video, "--rig", str(scenes.write(scene, tmp_path)[2])]
    words += ["-o", str(tmp_path / "a")]
    assert main(words) == 1
    assert "exchanged" in capsys.readouterr().err
    assert main([*words, "--swap"]) == 0
    pair = read_pair(tmp_path / "a-left.png", tmp_path / "a-right.png")
    assert difference(pair.left.pixels, scene.left) < 5
    assert main([*words, "--swap"]) == 1
    assert "exists already" in capsys.readouterr().err


def test_a_video_tells_its_mode(tmp_path):
    record(tmp_path / "a.avi", np.zeros((48, 128, 3), np.uint8))
    with closing(Video(tmp_path / "a.avi")) as video:
        assert video.mode == Mode(128, 48, 60)
        assert [eye.shape for eye in video.read().eyes] == [(48, 64, 3)] * 2


def test_a_bad_video_is_refused_in_plain_words(tmp_path, capfd):
    (tmp_path / "text.mp4").write_text("not a video")
    record(tmp_path / "one.avi", scenes.small_pit().left)
    causes = {"text.mp4": "not a video", "one.avi": "no pair", "gone.avi": "no file"}
    for name, cause in causes.items():
        assert main(["capture", "--video", str(tmp_path / name), "-o", str(tmp_path / "a")]) == 1
        (line,) = capfd.readouterr().err.splitlines()
        assert cause in line


def test_the_command_takes_the_remembered_camera_and_writes_its_rig(tmp_path, capsys):
    words = ["capture", "-o", str(tmp_path / "part"), "--burst", "2", "--json"]
    assert main(words) == 1
    assert "No camera has been chosen" in capsys.readouterr().err
    remember(Station(SIMULATED.with_control("exposure", 25)))
    assert main(words) == 0
    written = json.loads(capsys.readouterr().out)
    assert read_rig(written["rig"]).parameters == pytest.approx(
        simulated.simulated_rig().parameters
    )
    full = scenes.rendered(simulated.part_scene()).left
    assert difference(read_pair(written["left"], written["right"]).left.pixels, full / 2) < 2


def test_the_simulated_camera_moves_a_board_and_then_shows_the_part():
    show = simulated.Performance(hold_s=0, steps_between=1, poses_shown=22)
    with closing(simulated.SimulatedCamera(None, {}, show)) as camera:
        frames = [camera.read().eyes[0] for _ in range(4)]
    part = scenes.rendered(simulated.part_scene())
    assert all(cv2.checkChessboard(frame[..., 1].copy(), (11, 8)) for frame in frames[:3])
    assert difference(frames[0], frames[1]) > 10
    assert difference(frames[3], part.left) < 3
    apart = np.linalg.norm(np.subtract(*part.surface_at(simulated.marks_xy())[0]))
    assert apart == pytest.approx(simulated.MARKS_APART_MM, abs=0.002)


def test_each_camera_is_remembered_with_its_own_rig(home):
    setup = Setup(
        "usb", ("Kamera ü @ usb-1", "Kamera ü @ usb-2"), Mode(640, 480), {"focus": 7}, True
    )
    remember(Station(setup).with_rig(scenes.make_rig()))
    remember(Station(SIMULATED))
    assert recall().setup == SIMULATED
    station = recall(Setup("usb", setup.devices))
    assert (station.setup, station.rig_focus) == (setup, 7)
    assert rig_text(station.rig) == rig_text(scenes.make_rig())
    whole = (home / "cameras.json").read_text()
    (home / "cameras.json").write_text(whole.replace("simulated", "other"))
    assert recall().setup == setup
    for damaged in whole[:-40], "[1]", "{}", "7", whole.replace('"rig"', '"x"'):
        (home / "cameras.json").write_text(damaged)
        assert recall() is None


def test_a_camera_moved_to_another_port_is_found_but_never_its_twin():
    first, second = Camera(0, "Eye", "usb-1", ""), Camera(2, "Eye", "usb-2", "")
    moved = Camera(4, "Eye", "usb-3", "")
    keys = first.key, second.key
    assert find_cameras(keys, [second, moved]) == [moved, second]
    assert find_cameras(keys, [second, Camera(0, "Other", "usb-1", "")]) == [None, second]
