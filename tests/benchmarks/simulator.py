"""Time the simulator: `python tests/benchmarks/simulator.py`."""

import time
from statistics import median

from inspector_app.simulate.render import render
from inspector_app.simulate.series import scene_series, usual_rig

for kind, size in (
    ("part", (640, 480)),
    ("board", (640, 480)),
    ("cell", None),
    ("part", (1280, 960)),
):
    rig, seconds = usual_rig(kind, size=size), []
    for scene in scene_series(kind, 5, rig=rig):
        began = time.perf_counter()
        render(scene)
        seconds.append(time.perf_counter() - began)
    print(f"{kind} {rig.image_size}: {median(seconds[1:]):.2f} s, the first {seconds[0]:.2f} s")
