"""The Capture workspace on fake cameras. Run by `test_usb.py`, with those loaded."""

import cv2
import numpy as np
import pytest

from inspector_app.capture.memory import Station, recall, remember
from inspector_app.gui.calibrate.wizard import Wizard
from tests import scenes
from tests.capture import fake_v4l2 as fake
from tests.capture.bench import difference, setup_of, side_by_side, twins
from tests.gui.hands import Hands, words

pytestmark = pytest.mark.usefixtures("fake_cameras")


def pick(choice, text):
    choice.setCurrentIndex(choice.findText(text))
    choice.activated.emit(choice.currentIndex())


def test_two_cameras_are_noticed_chosen_and_unplugged_without_losing_work(window, context, settle):
    capture, hands = context.show_workspace("Capture"), Hands(window)
    chooser, scene = capture.panel.chooser, scenes.small_pit()
    assert "None is plugged in" in words(capture)
    cameras = twins()
    settle(lambda: chooser.camera.findText("Eye cam (camera 1)") >= 0)
    pick(chooser.camera, "Eye cam (camera 0)")
    settle(lambda: "no pair" in words(capture))
    pick(chooser.partner, "With Eye cam (camera 1)")
    settle(lambda: "no rig yet" in words(capture))
    assert "ms apart" in words(capture)
    context.model.set_rig(scene.rig)
    settle(capture.shutter.isEnabled)
    hands.press("Capture  (Space)")
    settle(lambda: context.model.shot)
    inspection = context.model.inspection
    assert difference(context.model.shot.pair.right.pixels, scene.right) < 3

    cameras[0].unplug()
    context.show_workspace("Capture")
    settle(lambda: "The left camera “Eye cam” is unplugged" in words(capture))
    assert not capture.shutter.isEnabled()
    assert capture.panel.eyes[0].picture is None
    cameras[0].plug()
    settle(lambda: capture.preview.view)
    assert "unplugged" not in words(capture)
    assert context.model.inspection is inspection
    context.leave_guards.clear()
    window.close()
    assert recall().setup.same_camera(setup_of(*cameras))
    assert recall().rig.baseline_mm == scene.rig.baseline_mm


def test_a_camera_unplugged_in_the_wizard_loses_no_view_and_resumes(window, context, settle):
    camera, hands = side_by_side(), Hands(window)
    boards = scenes.boards(5, rig=scenes.small_pit().rig)
    frames = [np.hstack([board.left, board.right]) for board in boards]
    camera.view = lambda time_s: frames[0]
    remember(Station(setup_of(camera)))
    space = context.show_workspace("Calibrate")
    hands.press("Next: collect views")
    settle(lambda: space.wizard.views)

    camera.unplug()
    settle(lambda: "is unplugged" in words(space))
    hands.press("Take this view")
    assert len(space.wizard.views) == 1
    settle(lambda: len(Wizard(context).views) == 1)

    camera.view = lambda time_s: frames[1]
    camera.plug()
    settle(lambda: len(space.wizard.views) == 2)
    assert "unplugged" not in words(space) and "from earlier" not in words(space)


def test_identical_cameras_that_change_places_are_noticed_and_swapped(window, context, settle):
    scene = scenes.small_pit()
    remember(Station(setup_of(*twins(eyes=("right", "left"))), scene.rig))
    capture = context.show_workspace("Capture")
    settle(lambda: "exchanged" in words(capture))
    Hands(window).press("Swap the eyes")
    settle(lambda: capture.preview.view and capture.session.latest.still)
    assert difference(capture.session.latest.left, scene.left) < 4
    assert capture.preview.view.distance_mm == pytest.approx(250, rel=0.03)


def test_another_focus_than_the_rig_was_made_at_is_refused(window, context, settle):
    camera = side_by_side()
    remember(Station(setup_of(camera, controls={"focus": 60})).with_rig(scenes.small_pit().rig))
    capture, hands = context.show_workspace("Capture"), Hands(window)
    settle(capture.shutter.isEnabled)
    assert list(camera.state.controls[fake.AUTOFOCUS :]) == [0, 60]
    capture.panel.controls.sliders["focus"].setValue(75)
    settle(lambda: "calibrated at 60" in words(capture))
    capture.capture()
    settle(lambda: "calibrated at 60" in window.banner.text())
    assert context.model.shot is None
    hands.press("Set it back", capture)
    settle(lambda: camera.state.controls[fake.FOCUS] == 60 and capture.preview.view)


def test_a_focal_length_that_changes_by_itself_is_noticed(window, context, settle):
    scene = scenes.plate()
    left, right = twins(sizes=[(640, 480)])
    zoom = cv2.getRotationMatrix2D(tuple(scene.rig.right.matrix[:2, 2]), 0, 1.01)
    refocused = cv2.warpAffine(scene.right, zoom, (640, 480), borderMode=cv2.BORDER_REFLECT)
    left.view, right.view = (lambda time_s: scene.left), (lambda time_s: refocused)
    remember(Station(setup_of(left, right), scene.rig))
    capture = context.show_workspace("Capture")
    settle(lambda: "refocused" in words(capture))
    assert capture.depth_view.picture is None
