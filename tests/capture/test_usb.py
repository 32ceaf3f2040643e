"""OpenCV's real V4L2 backend against fake cameras, which must be loaded as a process starts."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.capture.fake_v4l2 import environment


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and cc")
def test_the_cases_that_need_a_camera(tmp_path):
    def run(cases):
        folder = tmp_path / cases.stem
        folder.mkdir()
        command = [sys.executable, "-m", "pytest", "-qx", f"--basetemp={folder / 'cases'}", cases]
        return subprocess.run(command, env=environment(folder), capture_output=True, text=True)

    # Side by side, since they spend much of their time waiting for frames.
    with ThreadPoolExecutor() as pool:
        stream, window = pool.map(run, sorted(Path(__file__).parent.glob("usb_*_cases.py")))
    for done in stream, window:
        assert done.returncode == 0, done.stdout + done.stderr
