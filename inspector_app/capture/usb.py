"""One USB camera, through OpenCV."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from inspector_app.capture import v4l2
from inspector_app.capture.cameras import BACKEND, LINUX, find_cameras, list_cameras, name_in
from inspector_app.capture.device import Frame, split_eyes
from inspector_app.capture.setup import Control, Mode, Setup
from inspector_app.core.arrays import Array
from inspector_app.core.refusal import Refusal

STARTING_S = 3.0  # how long a camera may take over its first frame
SILENCE_S = 0.9  # and over any later one
SETTLING_S = 0.8  # automatic exposure needs this long after the first frame
# A driver that gives no time, or another clock's, is taken to be this far behind.
_UNSTAMPED_DELAY_S = 0.15
_USUAL_EYE_PIXELS = 1280 * 720
_MJPG = cv2.VideoWriter.fourcc(*"MJPG")
_AUTO_EXPOSURE = (1, 3) if LINUX else (0, 1)  # off, on
# OpenCV's property, and DirectShow's customary range: only Linux tells the real one.
_CONTROLS = {
    "exposure": (cv2.CAP_PROP_EXPOSURE, (-13, 0)),
    "gain": (cv2.CAP_PROP_GAIN, (0, 255)),
    "focus": (cv2.CAP_PROP_FOCUS, (0, 255)),
}

# Else a stalled camera blocks each read for ten seconds.
os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "1")


class UsbCamera:
    """The device at `place` in a set-up: one eye of two, or a side-by-side camera."""

    def __init__(self, setup: Setup, place: int) -> None:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        self._both_eyes = len(setup.devices) == 1
        side = "" if self._both_eyes else ("left ", "right ")[place ^ setup.swapped]
        self._title = f"The {side}camera “{name_in(setup.devices[place])}”"
        camera = find_cameras(setup.devices, list_cameras())[place]
        if camera is None:
            raise self._unplugged()
        self._camera, self._capture = camera, cv2.VideoCapture(camera.index, BACKEND)
        if not self._capture.isOpened():
            raise Refusal(
                f"{self._title} cannot be opened.",
                "Close other programs that use it, and check that you may use cameras"
                f"{' (the group “video”)' * LINUX}.",
            )
        self.modes = camera.modes
        self.mode = self._ask_for(setup.mode or usual_mode(self.modes, self._both_eyes))
        self._undecoded = LINUX and self._capture.get(cv2.CAP_PROP_FOURCC) == _MJPG
        if self._undecoded:
            # OpenCV's own decoding hands out the previous picture for a corrupt one.
            self._capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)
        self._capture.set(cv2.CAP_PROP_AUTOFOCUS, 0)  # refocusing changes the focal length
        self.controls = self._read_controls()
        for name in self.controls.keys() & setup.controls.keys() - {"exposure"}:
            self.set_control(name, setup.controls[name])
        if "exposure" in self.controls.keys() & setup.controls.keys():
            self.set_control("exposure", setup.controls["exposure"])
        self._previous: Array | None = None
        self._delivered = self._same_clock = False
        self._deadline, self._settled = time.monotonic() + STARTING_S, 0.0

    def read(self) -> Frame | None:
        got, raw = self._capture.read()
        now = time.monotonic()
        if not got or raw is None:
            if self._camera not in list_cameras():
                raise self._unplugged()
            time.sleep(0.05)
            return self._bear(now, self._silent())
        # A real sensor's noise never repeats. The first frame, often spoilt, is only compared with.
        previous, self._previous = self._previous, raw
        if previous is None:
            automatic = self.controls.get("auto exposure")
            self._settled = now + SETTLING_S * bool(automatic and automatic.value)
            return None
        if np.array_equal(raw, previous):
            remedy = "Uncover its lens, or unplug it and plug it in again."
            return self._bear(now, Refusal(f"{self._title} repeats one picture.", remedy))
        if self._undecoded:
            pixels = cv2.imdecode(raw, cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)
        else:
            pixels = cv2.cvtColor(raw, cv2.COLOR_BGR2RGB)
        if pixels is None:
            remedy = "Try a shorter cable, another USB port or a smaller mode."
            return self._bear(now, Refusal(f"{self._title} sends damaged pictures.", remedy))
        self._delivered, self._deadline = True, now + max(SILENCE_S, 3 / self.mode.fps)
        self.mode = replace(self.mode, width=pixels.shape[1], height=pixels.shape[0])
        stamp = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 if LINUX else 0
        self._same_clock |= 0 <= now - stamp < 1
        time_s = min(stamp, now) if self._same_clock else now - _UNSTAMPED_DELAY_S
        if now < self._settled:
            return None
        if not self._both_eyes:
            return Frame((pixels,), time_s)
        remedy = "Choose a wider mode or, if it has one lens, a second camera for the right eye."
        return Frame(split_eyes(pixels, self._title, remedy), time_s)

    def set_control(self, name: str, value: int) -> None:
        if name == "auto exposure":
            self._capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, _AUTO_EXPOSURE[bool(value)])
        else:
            self._capture.set(_CONTROLS[name][0], value)
        self.controls = self._read_controls()

    def close(self) -> None:
        self._capture.release()

    def _ask_for(self, mode: Mode) -> Mode:
        """Return the mode that was granted: a driver says yes to any."""
        properties = cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FPS
        # Two uncompressed streams do not fit on one USB 2 bus. Some sizes exist only uncompressed.
        for code in _MJPG, cv2.VideoWriter.fourcc(*"YUYV"), _MJPG:
            self._capture.set(cv2.CAP_PROP_FOURCC, code)
            for each, value in zip(properties, (*mode.size, mode.fps), strict=True):
                self._capture.set(each, value)
            width, height, fps = map(self._capture.get, properties)
            if (width, height) == mode.size:
                break
        return Mode(int(width), int(height), fps if fps > 0 else mode.fps)

    def _read_controls(self) -> dict[str, Control]:
        controls = {}
        if (automatic := self._capture.get(cv2.CAP_PROP_AUTO_EXPOSURE)) >= 0:
            controls["auto exposure"] = Control(0, 1, int(automatic != _AUTO_EXPOSURE[0]))
        for name, (number, usual_range) in _CONTROLS.items():
            value = int(self._capture.get(number))
            span = v4l2.control_range(self._camera.path, name) if LINUX else usual_range
            if span and value != -1:
                controls[name] = Control(*span, value)
        return controls

    def _bear(self, now: float, trouble: Refusal) -> Frame | None:
        """Put up with a lost frame, unless there has been no good one for too long."""
        if now > self._deadline:
            raise trouble
        return None

    def _silent(self) -> Refusal:
        if self._delivered:
            return Refusal(f"{self._title} has stopped sending pictures.", "Check its cable.")
        return Refusal(
            f"{self._title} opens but sends nothing; its USB bus may be full.",
            "Plug it into another USB port, not through a hub, or choose a smaller mode.",
        )

    def _unplugged(self) -> Refusal:
        return Refusal(f"{self._title} is unplugged.", "Plug it in again.")


def usual_mode(modes: Sequence[Mode], both_eyes: bool) -> Mode:
    """Return the fluent mode of the right shape that is nearest to 1280×720 for each eye."""

    def unsuitability(mode: Mode) -> tuple[bool, bool, float]:
        eye_pixels = mode.width * mode.height / (1 + both_eyes)
        return (
            mode.side_by_side != both_eyes,
            mode.fps < 10,
            abs(np.log(eye_pixels / _USUAL_EYE_PIXELS)),
        )

    return min(modes, key=unsuitability)
