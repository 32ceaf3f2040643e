"""The matcher's time and memory per pixel over sizes and ranges, and its speed against OpenCV.

Run `python -m tests.benchmarks.matcher [opencv | MEGAPIXELS:LEVELS ...]`. Each size runs in a
process of its own, so that its peak memory is its own (on Linux).
"""

import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np

from inspector_app import match
from tests.stereo.matching.pairs import terraces

# The first is the yardstick. A range must fit into the photo's width.
SIZES = "1:128", "0.3:64", "0.3:256", "1:64", "1:512", "5:64", "5:1000", "20:64", "20:1000"


def seconds(work, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def pair_of(megapixels, levels):
    height = round((megapixels * 1e6 * 3 / 4) ** 0.5)
    return terraces((height, height * 4 // 3), levels)


def one_size(size):
    megapixels, levels = map(float, size.split(":"))
    left, right, truth, visible = pair_of(megapixels, levels)
    truth, visible = truth[::4, ::4].copy(), visible[::4, ::4].copy()
    match(left[:64, :256], right[:64, :256], refine=False)
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = memory_mb("VmRSS")
    found = match(left, right, refine=False).disparity[::4, ::4].copy()
    peak = memory_mb("VmHWM")
    good = np.mean(np.abs(found - truth)[visible] < 1)
    took = seconds(lambda: match(left, right, refine=False), max(round(15 / megapixels), 1))
    print(1e3 * took / megapixels, (peak - before) / megapixels, peak, 100 * good)


def memory_mb(name):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(name)) / 1024


def scaling(sizes):
    print("MP:levels   ms/MP  ratio   MB/MP  ratio  peak MB  within 1 px")
    yardstick = None
    for size in sizes:
        command = [sys.executable, "-m", __spec__.name, "--one", size]
        took, memory, peak, good = map(float, subprocess.check_output(command).split())
        yardstick = yardstick or (took, memory)
        print(
            f"{size:10}{took:7.0f}{took / yardstick[0]:7.2f}{memory:8.0f}"
            f"{memory / yardstick[1]:7.2f}{peak:9.0f}{good:11.1f} %",
            flush=True,
        )


def against_opencv():
    left, right, _, _ = pair_of(1.5, 128)
    greys = [cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in (left, right)]
    sgbm = cv2.StereoSGBM.create(
        0, 144, 5, 200, 800, 1, 63, 10, 100, 2, cv2.STEREO_SGBM_MODE_SGBM_3WAY
    )
    jobs = {
        "banded, preview": lambda: match(left, right, preview=True),
        "banded, sub-pixel": lambda: match(left, right, refine=False),
        "banded, refined": lambda: match(left, right),
        "pyramid-sgbm": lambda: match(left, right, method="pyramid-sgbm"),
        "OpenCV SGBM, one pass": lambda: sgbm.compute(*greys),
    }
    for name, job in jobs.items():
        print(f"{name:24}{1e3 * seconds(job, 4):6.0f} ms")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--one", size]:
            one_size(size)
        case ["opencv"]:
            against_opencv()
        case sizes:
            scaling(sizes or SIZES)
