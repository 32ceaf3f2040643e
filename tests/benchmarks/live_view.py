"""Time the real Capture workspace on a 1280×720 pair: `python tests/benchmarks/live_view.py`.

The camera is an MJPG video at 30 frames a second, so decoding is included. It needs a display.
"""

import os
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from inspector_app.capture.memory import Station, remember
from inspector_app.capture.setup import Setup
from inspector_app.capture.simulated import MODES, part_scene
from inspector_app.gui.main_window import MainWindow
from inspector_app.simulate.render import render

SECONDS = 5


def record(path):
    scene = render(part_scene(MODES[1]))
    writer = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"MJPG"), 30, MODES[1].size)
    for _ in range(10):
        writer.write(np.hstack([scene.left, scene.right])[..., ::-1])
    writer.release()
    return Station(Setup("video", (path,)), scene.rig)


def watch(capture, seconds):
    """Return the depth views and camera frames shown, and the longest stall of the GUI thread."""
    views, frames, beats, loop, pulse = set(), [], [], QEventLoop(), QTimer(interval=5)
    pulse.timeout.connect(lambda: beats.append(time.perf_counter()))
    capture.preview.changed.connect(lambda: views.add(capture.preview.view))
    capture.panel.frame.connect(lambda frame: frames.append(frame.time_s))
    pulse.start()
    QTimer.singleShot(1000 * seconds, loop.quit)
    loop.exec()
    return len(views) - 1, len(frames), np.diff(beats).max()


with tempfile.TemporaryDirectory() as folder:
    os.environ["STEREO_INSPECTOR_HOME"] = folder
    remember(record(str(Path(folder) / "part.avi")))
    application, window = QApplication([]), MainWindow()
    window.resize(1366, 768)
    window.show()
    capture = window.show_workspace("Capture")
    while capture.preview.view is None:
        watch(capture, 1)
    views, frames, stall_s = watch(capture, SECONDS)
    print(f"{views / SECONDS:.1f} depth views and {frames / SECONDS:.1f} frames a second")
    print(f"longest stall of the window: {1000 * stall_s:.0f} ms")
    window.close()
