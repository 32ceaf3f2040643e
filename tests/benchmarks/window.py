"""Time the window: python -m tests.benchmarks.window [WxH ...]

Run it twice; the first run renders the scenes and compiles the kernels.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from inspector_app.gui import theme
from inspector_app.gui.housekeeping import keep_house
from inspector_app.gui.main_window import MainWindow
from inspector_app.gui.views.cloud_render import opengl_renderer
from tests.benchmarks.plates import scene_files, sizes_asked
from tests.gui.hands import Hands, mouse

# The real entry point, stopped when its event loop first runs dry with the window painted.
START = """
import os
from inspector_app.gui import application
from inspector_app.cli.main import main
application.keep_house = lambda context: (context.window.repaint(), os._exit(0))
main([])
"""


class Pulse:
    """Notices how long the GUI thread goes without running its event loop."""

    def __init__(self):
        self.last, self.longest = time.perf_counter(), 0.0
        self.timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.beat)
        self.timer.start()

    def beat(self):
        now = time.perf_counter()
        self.last, self.longest = now, max(self.longest, now - self.last)

    def time(self, action, until):
        """Return the seconds until `until()` holds and is painted, and the longest stall."""
        start = self.last = time.perf_counter()
        self.longest = 0.0
        loop, poll = QEventLoop(), QTimer(interval=5)
        poll.timeout.connect(lambda: until() and loop.quit())
        poll.start()
        action()
        loop.exec()
        QApplication.processEvents()
        self.beat()
        return time.perf_counter() - start, self.longest


def show(what, timings):
    seconds, stalls = zip(*timings, strict=True)
    then = f", then {statistics.median(seconds[1:]):.2f} s" if seconds[1:] else ""
    print(f"{what:44} {seconds[0]:.2f} s{then}; longest stall {1000 * max(stalls):.0f} ms")


def frames_per_second(view):
    mouse(view, "Press", (100, 100))
    start = time.perf_counter()
    for step in range(30):
        mouse(view, "Move", (106 + 2 * step, 100))
        view.repaint()
    return 30 / (time.perf_counter() - start)


def main(sizes, folder):
    pairs = [scene_files(size) for size in sizes]
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", START], check=True)
    print(f"{'Start to a usable window':44} {time.perf_counter() - start:.2f} s")
    application, window = QApplication([]), MainWindow()
    window.resize(1366, 768)
    window.show()
    application.processEvents()
    context, hands, pulse = window.context, Hands(window), Pulse()
    context.leave_guards.clear()
    context.choose_target = lambda _title, name, *_: folder / name

    def idle():
        return not context.jobs.busy()

    show("Loading libraries in the background", [pulse.time(partial(keep_house, context), idle)])
    for size, (left, box) in zip(sizes, pairs, strict=True):
        name, repeats = "{}×{}".format(*size), 4 if size[0] < 2000 else 1
        opening = partial(context.open_files, [left])
        show(
            f"{name}: open to a cloud on screen",
            [pulse.time(opening, idle) for _ in range(repeats)],
        )
        view = hands.inspect.cloud.view
        print(f"{name + ': turning the cloud':44} {frames_per_second(view):.0f} frames a second")
        timings = []
        for _ in range(repeats):
            timings.append(pulse.time(partial(hands.box, *box), idle))
            assert context.model.entry.measurement.quantities
            context.model.remove_entry()
        show(f"{name}: box of {box[2]:.0f}×{box[3]:.0f} to its numbers", timings)
        pulse.time(partial(hands.box, *box), idle)
        for button in "Save", "Report…":
            show(f"{name}: {button}", [pulse.time(partial(hands.press, button), idle)])
    for name in ("Review", "Calibrate", "Capture"):
        show(f"First showing of {name}", [pulse.time(partial(context.show_workspace, name), idle)])
    context.show_workspace("Inspect")
    for name in ("dark", "light"):
        show(f"Changing to the {name} theme", [pulse.time(partial(theme.apply, name), idle)])
    print(f"OpenGL: {opengl_renderer()}")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["STEREO_INSPECTOR_HOME"] = home
        main(sizes_asked(), Path(home))
