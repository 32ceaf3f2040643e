"""Compiling ahead of use."""

import subprocess
import sys
import threading

import pytest

from inspector_app.core.progress import Cancelled
from inspector_app.inspection import warm_up

UNREHEARSED = """
import gc, numba, inspector_app as si
from inspector_app.capture.simulated import Performance, SimulatedCamera
from inspector_app.inspection.warm_up import warm_up
from inspector_app.simulate.samples import list_samples

def compiled():
    kernels = [o for o in gc.get_objects() if isinstance(o, numba.core.dispatcher.Dispatcher)]
    ours = [k for k in kernels if k.py_func.__module__.startswith("inspector_app")]
    return {(k.__name__, signature) for k in ours for signature in k.signatures}

warm_up()
before, sample = compiled(), list_samples()[0]
found = si.reconstruct(si.read_pair(sample.left, sample.right), si.read_rig(sample.rig))
si.measure_annotation(found, si.Annotation.box(*sample.boxes[0]))
si.match(found.left_rgb[..., 0], found.right_rgb[..., 0], preview=True)
for subject in "board", "part":
    SimulatedCamera(None, {}, Performance(subject)).read()
print([name for name, _ in compiled() - before])
"""


def test_a_real_pair_and_the_simulated_camera_need_no_kernel_that_was_not_rehearsed():
    printed = subprocess.check_output([sys.executable, "-c", UNREHEARSED], text=True, timeout=600)
    assert printed.strip() == "[]"


def test_a_cold_cache_is_filled_by_a_child_that_ends_on_cancelling(monkeypatch, tmp_path):
    children, start = [], warm_up._compiler
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(warm_up, "_ready", threading.Event())
    monkeypatch.setattr(warm_up, "_compiler", lambda: children.append(start()) or children[0])

    def cancel(fraction, step):
        raise Cancelled

    with pytest.raises(Cancelled):
        warm_up.warm_up(cancel)
    assert children[0].returncode is not None and not warm_up._ready.is_set()
