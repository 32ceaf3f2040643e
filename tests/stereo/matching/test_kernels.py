"""Bounds checking is chosen when Numba starts, so those cases run in a process of their own."""

import os
import subprocess
import sys
from pathlib import Path

from inspector_app.core.folders import kernel_folder


def test_kernels_equal_their_plain_statements_and_stay_in_bounds():
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(kernel_folder() / "checked")}
    cases = Path(__file__).with_name("checked_cases.py")
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", cases],
        env=os.environ | checked | {"NUMBA_OPT": "1"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stdout + result.stderr
