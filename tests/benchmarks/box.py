"""The time that a box of 300×300 pixels takes, uncertainty included.

Run `python -m tests.benchmarks.box`.
"""

import time

import numpy as np

import inspector_app as si
from inspector_app.simulate.random_parts import random_part
from inspector_app.simulate.render import render
from inspector_app.simulate.rigs import make_rig
from tests.measure.coverage import MATTE


def main():
    seconds = []
    for seed in range(2000, 2005):
        rendering = render(random_part(seed, make_rig(size=(1280, 960)), finishes=MATTE))
        reconstruction = si.reconstruct(rendering.pair, rendering.rig)
        for defect in rendering.defects:
            box = si.Annotation.box(*(defect.outline_xy.mean(axis=0) - 150), 300, 300)
            started = time.perf_counter()
            si.measure_annotation(reconstruction, box)
            seconds.append(time.perf_counter() - started)
    median, slowest = np.percentile(seconds[1:], [50, 100])
    print(f"{len(seconds) - 1} boxes: median {median:.2f} s, slowest {slowest:.2f} s")


if __name__ == "__main__":
    main()
