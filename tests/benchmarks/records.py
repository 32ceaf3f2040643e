"""Times of saving, reopening, reporting and exporting; with `batch N`, a batch's speed and memory.

Run `python -m tests.benchmarks.records [batch N]`.
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import inspector_app as si
from inspector_app.inspection.compute import reconstruct_shot
from inspector_app.simulate.samples import list_samples


def ten_defects():
    sample = list_samples()[0]
    shot = si.Shot("plate", si.read_pair(sample.left, sample.right), si.read_rig(sample.rig))
    boxes = enumerate(islice(cycle(sample.boxes), 10))
    shot = shot.with_annotations(
        *(si.Annotation.box(x - i, y, w + i, h) for i, (x, y, w, h) in boxes)
    )
    return si.Inspection((si.measure_shot(shot),), (si.Limit("depth", 1.5),))


def timed(title, work, repeats=3):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    print(f"{title:28}first {times[0]:6.3f} s, best {min(times):6.3f} s")


def files(folder):
    inspection, path = ten_defects(), folder / "a.inspection"
    (shot,) = inspection.shots
    print("{}×{} pixels, ten defects".format(*shot.pair.left.size))
    timed("save", lambda: si.save_inspection(inspection, path))
    timed("reopen", lambda: si.load_inspection(path))
    timed("report", lambda: si.export(inspection, folder / "a.pdf"))
    captured = replace(inspection, shots=(replace(shot, pair=replace(shot.pair, files=())),))
    timed("save, encoding PNG", lambda: si.save_inspection(captured, path))
    timed("reopen from PNG", lambda: si.load_inspection(path))
    matched = reconstruct_shot(shot)
    for what in ("cloud", "mesh"):
        timed(
            what, lambda w=what: si.export(inspection, folder / "a.ply", w, reconstruction=matched)
        )


def batch(folder, count):
    from tests import scenes

    scene, memory = scenes.small_pit(), []
    shot = si.Shot("pit", scene.pair, scene.rig)
    template = si.Inspection((shot.with_annotations(si.Annotation.box(*scene.defects[0].box)),))
    for number in range(count):
        scenes.write(scene, folder / "photos" / str(number))

    def note(row):
        assert row.passed, row.problem
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        memory.append(pages * os.sysconf("SC_PAGE_SIZE") / 1e6)

    started, busy = time.perf_counter(), time.process_time()
    si.run_batch(template, folder / "photos", folder / "out", on_row=note)
    taken, busy = time.perf_counter() - started, time.process_time() - busy
    print(f"{count} pairs of 320×240: {taken / count:.3f} s each, {busy / taken:.2f} cores busy")
    tenth = count // 10
    early, late = max(memory[:tenth]), max(memory[-tenth:])
    print(f"memory: {early:.0f} MB in the first tenth, {late:.0f} MB in the last")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1:2] == ["batch"]:
            batch(Path(scratch), int(sys.argv[2]))
        else:
            files(Path(scratch))
