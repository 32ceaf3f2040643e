"""How often the intervals of sizes and points hold the truth, on random rendered parts.

Run `python -m tests.benchmarks.coverage [PARTS [matte|small|hard]]`.
"""

import sys

import numpy as np

from tests.measure.coverage import point_trials, rendered, trials

FIRST_SEED = 1000
KINDS = {
    "matte": {},
    "small": {"lengths_mm": (6, 14)},
    "hard": {"finishes": ("brushed", "painted")},
}


def row(name, sizes):
    errors = np.array([size.error for size in sizes])
    given = np.isfinite(errors)
    scaled = errors[given] / np.array([size.u95 for size in sizes])[given]
    median, tail = 100 * np.percentile(errors[given], [50, 90])
    shares = 100 * given.mean(), median, tail, 100 * np.mean(scaled <= 1), 100 * np.mean(scaled > 3)
    print(
        f"{name:8}{len(sizes):6}",
        *(f"{share:9.1f}" for share in shares),
        f"{np.median(scaled):9.2f}",
    )


def main(parts="50", kind="matte"):
    sizes, boxes, points = [], [], []
    for seed in range(FIRST_SEED, FIRST_SEED + int(parts)):
        rendering = rendered(seed, **KINDS[kind])
        found = trials(rendering)
        points += point_trials(rendering)
        sizes += found[0]
        boxes += found[1]
    print("         sizes   given %  median %     p90 % in U95 %  >3 U95 %  error/U95")
    for name in ("length", "width", "area", "depth", "volume"):
        row(name, [size for size in sizes if size.quantity == name])
    row("all", sizes)
    row("point z", points)
    missed = [(depth, box) for true, depth, box in boxes if box.kind == "none" and true != "none"]
    sound = [box.kind for true, _, box in boxes if true == "none"]
    counts = {
        "boxes": len(boxes),
        "named right": sum(box.kind == true for true, _, box in boxes),
        "refused": sum(bool(box.refused) for *_, box in boxes),
        "on sound metal": len(sound),
        "false defects": sum(kind in ("pit", "bump", "hole") for kind in sound),
        "missed": len(missed),
        "missed beyond the stated limit": sum(abs(d) > box.detection_limit_mm for d, box in missed),
    }
    print(", ".join(f"{count} {name}" for name, count in counts.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
