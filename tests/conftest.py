"""Every test has its own state folder, and fails on an exception in a slot or a leaked thread."""

import gc
import os
import sys
import threading
import time

import pytest

PATIENCE_S = 120

if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("STEREO_INSPECTOR_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def _no_leaked_thread():
    before = set(threading.enumerate())
    yield
    # The kernels' pool is meant to last as long as the process.
    new = [t for t in set(threading.enumerate()) - before if not t.name.startswith("kernel")]
    for thread in new:
        thread.join(5)
    assert not [thread.name for thread in new if thread.is_alive()]


@pytest.fixture
def window(qtbot, monkeypatch):
    """The real main window at 1366×768. As in the product, a refusal in a slot is a banner."""
    from PySide6.QtCore import QCoreApplication, QEvent

    from inspector_app.core.refusal import Refusal
    from inspector_app.gui.main_window import MainWindow

    gc.disable()  # or a job's thread might collect Qt objects; the product does the same
    window, fail = MainWindow(), sys.excepthook

    def handle(kind, error, trace):
        window.context.refuse(error) if isinstance(error, Refusal) else fail(kind, error, trace)

    monkeypatch.setattr(sys, "excepthook", handle)
    window.resize(1366, 768)
    window.show()
    with qtbot.waitActive(window, timeout=PATIENCE_S * 1000):  # shortcuts need an active window
        window.activateWindow()
    yield window
    window.context.leave_guards.clear()
    window.close()
    window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()


@pytest.fixture
def context(window):
    return window.context


@pytest.fixture
def settle(qapp, context):
    """Return a function that runs the event loop until no job is left, or `until()` holds."""
    from PySide6.QtCore import QEvent

    def run(until=lambda: not context.jobs.busy()):
        deadline = time.monotonic() + PATIENCE_S
        while True:
            qapp.processEvents()
            qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if until():
                qapp.processEvents()  # what the last result added is shown and laid out
                if until():
                    return
            assert time.monotonic() < deadline, "the window did not settle"
            time.sleep(0.003)

    return run
