"""The finished map's errors on rendered parts, and whether its sigma holds, by finish.

Run `python -m tests.benchmarks.map_accuracy [PARTS_PER_FINISH]`.
"""

import sys

import numpy as np

from inspector_app import reconstruct
from inspector_app.simulate.finishes import FINISHES
from inspector_app.simulate.random_parts import random_part
from inspector_app.simulate.render import render
from inspector_app.stereo.disparity_map import Origin
from inspector_app.stereo.true_disparity import rectified_truth


def scores(finish, seed):
    """Return the error and sigma of the visible pixels; NaN where they are not evidence."""
    rendering = render(random_part(seed, finishes=(finish,)))
    truth, found = rectified_truth(rendering), reconstruct(rendering.pair, rendering.rig).map
    error = np.where(
        found.origin <= Origin.COARSE, np.abs(found.disparity - truth.disparity), np.nan
    )
    return error[truth.visible], found.sigma[truth.visible]


def main(count=4):
    print("finish      evidence  median px  90 % px  within 2 sigma  beyond 6 sigma")
    for index, finish in enumerate(FINISHES):
        parts = [scores(finish, 100 * index + seed) for seed in range(count)]
        error, sigma = np.concatenate(parts, axis=1)
        given = np.isfinite(error)
        median, tail = np.percentile(error[given], [50, 90])
        scaled = (error / sigma)[given]
        print(
            f"{finish:12}{given.mean():8.0%}{median:11.3f}{tail:9.3f}"
            f"{np.mean(scaled <= 2):16.1%}{np.mean(scaled > 6):16.1%}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
