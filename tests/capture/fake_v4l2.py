"""The Python side of `fake_v4l2.c`: what its cameras are, see and suffer from."""

import ctypes
import os
import subprocess
import time
from collections import deque
from ctypes import CFUNCTYPE, POINTER, c_char, c_double, c_int, c_long, c_uint
from pathlib import Path

import cv2
import numpy as np

MJPG, YUYV = (cv2.VideoWriter.fourcc(*code) for code in ("MJPG", "YUYV"))
AUTO_EXPOSURE, EXPOSURE, GAIN, AUTOFOCUS, FOCUS = range(5)
PERIOD_S, QUEUED = 1 / 30, 4


def environment(folder):
    """Build the library, and return the environment of a process that sees only its cameras."""
    library, nodes = folder / "fake_v4l2.so", folder / "dev"
    source = Path(__file__).with_suffix(".c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    nodes.mkdir()
    return os.environ | {"LD_PRELOAD": str(library), "FAKE_V4L2": str(nodes)}


class _State(ctypes.Structure):
    _fields_ = (
        ("name", c_char * 32),
        ("port", c_char * 32),
        ("modes", c_uint * 3 * 8),
        ("mode", c_uint * 3),
        ("controls", c_int * 5),
        *((name, c_int) for name in ("bus_full", "busy", "streaming", "next_buffer")),
    )


class FakeCamera:
    """`view(time_s)` gives the RGB picture at a time on `time.monotonic`."""

    def __init__(self, number, view, sizes, name="Eye cam", port=None, codes=(YUYV, MJPG)):
        self.number, self.view = number, view
        self.lag_s = self.phase_s = self.clock_error_s = 0.0
        self.fault = lambda frame_number: None  # or "silent", "frozen" or "corrupt"
        self._queue, self._made, self._sent = deque(), None, b""
        self._noise = np.random.default_rng(number).normal(0, 2, 3_000_000).round().astype(np.int8)
        self.state = _STATES[number]
        ctypes.memset(ctypes.byref(self.state), 0, ctypes.sizeof(_State))
        self.state.name, self.state.port = name.encode(), (port or f"usb-1.{number}").encode()
        for place, mode in enumerate((code, *size) for code in codes for size in sizes):
            self.state.modes[place][:] = mode
        self.state.mode = self.state.modes[0]
        self.node = Path(os.environ["FAKE_V4L2"]) / f"video{number}"
        self.key = f"{name} @ {self.state.port.decode()}"
        _PLUGGED[number] = self
        self.plug()

    def plug(self):
        self.state.controls[:] = 3, 156, 0, 1, 80  # automatic, as after each power-up
        self.state.streaming = 0
        with self.node.open("wb") as node:
            node.truncate(16 << 20)

    def unplug(self):
        self.node.unlink(missing_ok=True)

    def ready(self):
        """Fill the driver's queue. As in a real one, it is new frames that are lost."""
        newest = int((time.monotonic() - self.lag_s - self.phase_s) / PERIOD_S)
        made = newest if self._made is None else self._made
        numbers = range(made + 1, newest + 1)[: QUEUED - len(self._queue)]
        self._queue.extend(number for number in numbers if self.fault(number) != "silent")
        self._made = newest
        return bool(self._queue)

    def send(self, file, offset, stamp):
        if not self.ready():
            return 0
        number = self._queue.popleft()
        stamp[0] = number * PERIOD_S + self.phase_s
        if self.fault(number) != "frozen":
            self._sent = self._encoded(self.view(stamp[0]), number)
        stamp[0] += self.clock_error_s
        corrupt = self.fault(number) == "corrupt"
        return os.pwrite(
            file, self._sent[: len(self._sent) // 2] if corrupt else self._sent, offset
        )

    def _encoded(self, rgb, number):
        code, *size = self.state.mode
        rgb = cv2.resize(rgb, size)
        noise = self._noise[number * 997 % 100_000 :][: rgb.size].reshape(rgb.shape)
        rgb = cv2.add(rgb, noise, dtype=cv2.CV_8U)
        if code == YUYV:
            return cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_YUYV).tobytes()
        return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1].tobytes()


def unplug_all():
    while _PLUGGED:
        _PLUGGED.popitem()[1].unplug()


_PLUGGED = {}
if "FAKE_V4L2" in os.environ:
    _LIBRARY = ctypes.CDLL(None)
    _STATES = (_State * 2).in_dll(_LIBRARY, "cameras")
    _CALLBACKS = {
        "frame_ready": CFUNCTYPE(c_int, c_int)(lambda number: _PLUGGED[number].ready()),
        "next_frame": CFUNCTYPE(c_int, c_int, c_int, c_long, POINTER(c_double))(
            lambda number, *where: _PLUGGED[number].send(*where)
        ),
    }
    for _name, _callback in _CALLBACKS.items():
        ctypes.c_void_p.in_dll(_LIBRARY, _name).value = ctypes.cast(
            _callback, ctypes.c_void_p
        ).value
