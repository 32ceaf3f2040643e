"""Fake cameras that look at a rendered pit, and ways to wait for them."""

import time

import numpy as np

from inspector_app.capture.setup import Setup
from tests import scenes
from tests.capture.fake_v4l2 import FakeCamera

PATIENCE_S = 120
EYE, BOTH = (320, 240), (640, 240)


def side_by_side(sizes=(EYE, BOTH), **more):
    scene = scenes.small_pit()
    frame = np.hstack([scene.left, scene.right])
    camera = FakeCamera(0, None, sizes, "Stereo cam", **more)
    camera.view = lambda time_s: (
        frame if camera.state.mode[1] > 2 * camera.state.mode[2] else scene.left
    )
    return camera


def twins(ports=("usb-1.0", "usb-1.1"), eyes=("left", "right"), sizes=(EYE,)):
    photos = [getattr(scenes.small_pit(), eye) for eye in eyes]
    return [
        FakeCamera(n, lambda time_s, photo=photo: photo, sizes, port=port)
        for n, (photo, port) in enumerate(zip(photos, ports, strict=True))
    ]


def setup_of(*cameras, **more):
    return Setup("usb", tuple(camera.key for camera in cameras), **more)


def wait(until):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := until()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.005)
    return found


def difference(first, second):
    return np.abs(first.astype(float) - second).mean()
