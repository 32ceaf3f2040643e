"""OpenCV's real V4L2 backend against fake cameras, which must be loaded as a process starts."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.capture.fake_v4l2 import environment


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and cc")
def test_the_cases_that_need_a_camera(tmp_path):
    cases = sorted(Path(__file__).parent.glob("usb_*_cases.py"))
    command = [sys.executable, "-m", "pytest", "-qx", f"--basetemp={tmp_path / 'cases'}", *cases]
    done = subprocess.run(command, env=environment(tmp_path), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
