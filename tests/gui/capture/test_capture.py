import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from inspector_app.capture.hints import DARK
from inspector_app.capture.memory import Station, recall, remember
from inspector_app.capture.setup import SIMULATED
from inspector_app.capture.simulated import part_scene
from tests import scenes
from tests.gui.hands import NONE, Hands, mouse, words


def test_the_simulated_camera_shows_depth_and_one_key_opens_a_pair(window, context, settle):
    truth, hands = scenes.rendered(part_scene()), Hands(window)
    capture = context.show_workspace("Capture")
    assert not capture.shutter.isEnabled()
    hands.press("Try the simulated camera")
    settle(lambda: capture.preview.view and "The picture is good" in words(capture))
    mouse(capture.depth_view, "Move", capture.depth_view.to_screen((500, 400)), NONE)
    true_mm = np.linalg.norm(truth.surface_at(np.array([500, 400]))[0])
    assert float(capture.readout.range.text().split()[0]) == pytest.approx(true_mm, abs=2)
    assert capture.readout.uncertainty.text().startswith("± 0.")

    exposure = capture.panel.controls.sliders["exposure"]
    exposure.setValue(5)
    settle(lambda: capture.readout.hints == [DARK])
    exposure.setValue(100)
    settle(lambda: capture.readout.hints == [])

    window.activateWindow()
    settle(window.isActiveWindow)
    QTest.keyClick(capture.average, Qt.Key.Key_Space)
    settle(lambda: context.model.shot)
    assert window.workspace is hands.inspect
    assert capture.session.stream is None
    assert capture.average.isChecked()
    assert "8 frames averaged" in window.statusBar().currentMessage()
    assert context.model.rig is None  # the simulator's rig never takes the place of the user's
    assert np.std(context.model.shot.pair.left.pixels - truth.left.astype(float)) < 1.8


def test_a_rig_for_another_mode_is_refused_live_and_at_the_key(window, context, settle):
    remember(Station(SIMULATED, scenes.small_pit().rig))
    capture = context.show_workspace("Capture")
    settle(lambda: "but the rig is for 320×240" in words(capture))
    capture.average.setChecked(False)
    capture.capture()
    settle(window.banner.text)
    assert "640×480" in window.banner.text()
    assert (context.model.shot, capture.depth_view.picture) == (None, None)


def test_a_rig_opened_elsewhere_does_not_become_the_cameras(window, context, settle):
    remember(Station(SIMULATED, scenes.make_rig()))
    capture = context.show_workspace("Capture")
    settle(lambda: capture.session.latest)
    capture.capture()
    context.show_workspace("Inspect")
    context.model.set_rig(scenes.make_rig("swapped"))
    settle()
    assert context.model.shot is None
    window.close()
    assert recall().rig.translation_mm[0] < 0


def test_a_dropped_video_that_is_damaged_is_named(window, context, settle, tmp_path):
    capture = context.show_workspace("Capture")
    (tmp_path / "<b>clip.mp4").write_bytes(b"nothing")
    Hands(window).drop(tmp_path / "<b>clip.mp4")
    settle(lambda: "<b>clip.mp4 is damaged" in words(capture))
    assert capture.panel.chooser.camera.currentText() == "<b>clip.mp4"
