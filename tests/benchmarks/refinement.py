"""The refinement's time against one SGBM pass, and what it does for needles in simulated cells.

Run from the project's root: python tests/benchmarks/refinement.py
"""

import time

import cv2
import numpy as np

from inspector_app import match, refine
from inspector_app.simulate.cell import random_cell
from inspector_app.simulate.render import render
from inspector_app.stereo.true_disparity import rectified_truth

CELLS, NEEDLES = 8, 4
AROUND = np.ones((13, 13), np.uint8)


def sgbm(left, right, largest):
    count = int(largest // 16 + 1) * 16
    matcher = cv2.StereoSGBM.create(0, count, 5, 200, 800, 1, 63, 10, 100, 2, 2)
    greys = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in (left, right))
    steps = matcher.compute(*greys)
    return np.where(steps >= 0, steps / np.float32(16), np.nan)


def timed(work, *arguments):
    seconds = []
    for _ in range(4):
        start = time.perf_counter()
        result = work(*arguments)
        seconds.append(time.perf_counter() - start)
    return result, 1e3 * min(seconds)


def tally(disparity, truth):
    """Count needle pixels within 1 px, all needle pixels, and background pulled to a needle."""
    counts = np.zeros(3)
    for mesh in range(NEEDLES):
        needle = (truth.meshes == mesh) & truth.visible
        level = cv2.dilate(np.where(needle, truth.disparity, 0).astype(np.float32), AROUND)
        behind = (truth.meshes >= NEEDLES) & (level > truth.disparity + 2)
        pulled = behind & (disparity > (level + truth.disparity) / 2)
        counts += np.sum(abs(disparity - truth.disparity)[needle] <= 1), needle.sum(), pulled.sum()
    return counts


def main():
    counts = {}
    for seed in range(CELLS):
        truth = rectified_truth(render(random_cell(200 + seed, distance_mm=(1200, 600)[seed % 2])))
        pair = truth.left, truth.right
        raw = sgbm(*pair, np.nanmax(truth.disparity))
        maps = {
            "SGBM": raw,
            "SGBM, refined": refine(*pair, raw).disparity,
            "banded": match(*pair, refine=False).disparity,
            "banded, refined": match(*pair).disparity,
        }
        for name, disparity in maps.items():
            counts[name] = counts.get(name, 0) + tally(disparity, truth)
    for name, (found, total, pulled) in counts.items():
        print(f"{name:16} recall {found / total:.0%}, precision {found / (found + pulled):.0%}")
    for scale in (1, 2, 4):
        pair = [cv2.resize(image, None, fx=scale, fy=scale) for image in (truth.left, truth.right)]
        raw, theirs = timed(sgbm, *pair, scale * np.nanmax(truth.disparity))
        _, ours = timed(refine, *pair, raw)
        print(f"{raw.size / 1e6:4.1f} megapixels: SGBM {theirs:.0f} ms, refine {ours:.0f} ms")


if __name__ == "__main__":
    main()
