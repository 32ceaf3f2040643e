"""Time the commands, and the same jobs in Python: python -m tests.benchmarks.commands [WxH ...]

Run it twice; the first run renders the scenes and compiles the kernels. With the one word `cold`
it times that compiling, into an empty cache.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import inspector_app as si
from inspector_app.inspection.warm_up import compile_kernels
from tests.benchmarks.plates import scene_files, sizes_asked


def command(*words, **environment):
    line = [sys.executable, "-m", "inspector_app", *map(str, words)]
    subprocess.run(line, check=True, stdout=subprocess.DEVNULL, env=os.environ | environment)


def seconds(work, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return f"{statistics.median(times):.2f} s"


def time_jobs(size, folder):
    left, box = scene_files(size)
    right, rig = next(left.parent.glob("right.*")), left.parent / "rig.yaml"
    saved, repeats = folder / "plate.inspection", 3 if size[0] < 2000 else 1

    def measure():
        shot = si.Shot("plate", si.read_pair(left, right), si.read_rig(rig))
        inspection = si.Inspection(
            (si.measure_shot(shot.with_annotations(si.Annotation.box(*box))),)
        )
        assert inspection.shots[0].entries[0].result.quantities
        return inspection

    def match():
        pair = si.read_pair(left, right)
        si.write_disparity(folder / "a.pfm", si.reconstruct(pair, si.read_rig(rig)).map.disparity)

    def exporting(name):
        words = ["export", saved, "-o", folder / name, "--overwrite"]
        return words, lambda: si.export(si.load_inspection(saved), folder / name)

    si.save_inspection(measure(), saved)
    files = left, right, "--rig", rig
    jobs = {
        "measure, one box": (["measure", *files, "--box", ",".join(map(str, box))], measure),
        "match": (["match", *files, "-o", folder / "a.pfm", "--overwrite"], match),
        "export to PDF": exporting("a.pdf"),
        "export to PLY": exporting("a.ply"),
    }
    for name, (words, call) in jobs.items():
        whole = seconds(lambda words=words: command(*words), repeats)
        print(f"{size[0]}×{size[1]} {name:18} command {whole}, Python {seconds(call, repeats)}")


def main(folder):
    if sys.argv[1:] == ["cold"]:
        print("Compiling", seconds(lambda: command("warm-up", NUMBA_CACHE_DIR=str(folder)), 1))
        return
    compile_kernels()
    print("--help", seconds(lambda: command("--help"), 5))
    for size in sizes_asked():
        time_jobs(size, folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
