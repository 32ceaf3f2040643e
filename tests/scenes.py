"""Small rendered scenes for every test. Each is rendered once: do not change its arrays."""

from functools import cache
from itertools import islice

from inspector_app.core.board import Board
from inspector_app.simulate.boards import ShownBoard, board_views
from inspector_app.simulate.cell import Cell, Needle, random_cell
from inspector_app.simulate.defects import Defect
from inspector_app.simulate.part import Part
from inspector_app.simulate.render import render
from inspector_app.simulate.rigs import make_rig
from inspector_app.simulate.scene import Light, Pose, Scene, Sensor
from inspector_app.stereo.true_disparity import rectified_truth

__all__ = ["Cell", "Defect", "Light", "Needle", "Part", "Pose", "Scene", "Sensor", "ShownBoard"]
__all__ += ["make_rig"]

rendered = cache(render)
truth = cache(rectified_truth)

PIT = Defect("pit", (0, 0), 26, 18, 2.5, 25, "corroded", irregularity=0.08)
EVERY_KIND = (
    Defect("pit", (-48, -42), 26, 18, 2.5, 25, "corroded", irregularity=0.08),
    Defect("pocket", (0, -42), 22, 18, 1.5),
    Defect("gouge", (48, -42), 34, 7, 1.5, 60, "bare"),
    Defect("dent", (-48, 2), 32, 26, 2.0),
    Defect("bump", (0, 2), 20, 16, 2.0),
    Defect("hole", (48, 2), 22, 14, 2.0, 20),
    Defect("stain", (-48, 46), 22, 15, irregularity=0.12),
    Defect("none", (0, 46), 20, 16),
    Defect("pit", (48, 46), 22, 16, 2.0, -30, seed=1),
)


def small_pit(layout="parallel"):
    """320×240: one pit on a plate. The cheapest pair that can be measured."""
    rig = make_rig(layout, (320, 240), focal_px=560.0, baseline_mm=35.0)
    return rendered(Scene(Part((PIT,), "millscale"), rig))


def plate(layout="parallel", finish="millscale"):
    """640×480: `EVERY_KIND` of defect on a plate."""
    return rendered(Scene(Part(EVERY_KIND, finish), make_rig(layout)))


def pipe(layout="parallel", finish="rusty"):
    """640×480: a pit and a gouge on a pipe of 114 mm."""
    defects = PIT, Defect("gouge", (45, 8), 34, 7, 1.5, 20, "bare")
    return rendered(Scene(Part(defects, finish, 57.0, Pose(240, (0, 8), 15)), make_rig(layout)))


def cell(seed=0):
    """480×290, already rectified: a robot cell with four needles, which are meshes 0 to 3."""
    return rendered(random_cell(seed, make_rig("rectified", (480, 290), 336.0, 80.0)))


def boards(count=12, board=None, rig=None):
    """640×480: views that calibrate well. `view.scene.subject.points_mm(rig)` is the truth."""
    rig = rig or make_rig()
    views = islice(board_views(board or Board(), rig), count)
    return [rendered(Scene(view, rig, seed=seed)) for seed, view in enumerate(views)]


def write(rendering, folder):
    """Write the photos and `rig.yaml` into a folder, and return the three paths."""
    from inspector_app.core.rig_file import write_rig

    folder.mkdir(parents=True, exist_ok=True)
    for file in rendering.pair.files:
        (folder / file.name).write_bytes(file.content)
    write_rig(rendering.rig, folder / "rig.yaml")
    return *(folder / file.name for file in rendering.pair.files), folder / "rig.yaml"
