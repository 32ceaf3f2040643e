"""The scenes that the shipped samples are rendered from."""

from dataclasses import replace

from inspector_app.simulate.cell import random_cell
from inspector_app.simulate.defects import Defect
from inspector_app.simulate.part import Part
from inspector_app.simulate.rigs import make_rig
from inspector_app.simulate.scene import Light, Pose, Scene, Sensor

_SIZE = 1280, 960
_SIDE_LIGHT = Light((-110.0, -150.0, 40.0), ambient=0.3, shadows=True)
_SENSOR = Sensor(exposure=1.25, defocus_px=0.3, jpeg_quality=93)


def sample_scenes() -> dict[str, tuple[str, str, Scene]]:
    """Return each sample's title, description and scene, by its folder's name."""
    plate = Part(
        (
            Defect("pit", (-22, -18), 34, 23, 2.8, 20, "corroded", 0.11, 2.6, seed=3),
            Defect("pit", (30, 30), 19, 14, 1.6, -40, "corroded", 0.09, seed=8),
            Defect("gouge", (42, -30), 44, 6.5, 1.4, 35, "bare", 0.08),
            Defect("stain", (-38, 36), 24, 15, angle_deg=-15, irregularity=0.15, seed=5),
        ),
        "millscale",
        pose=Pose(245, (12, -9), 4),
    )
    pipe = Part(
        (
            Defect("pit", (-28, -4), 30, 21, 3.0, 10, "corroded", 0.12, 3.0, seed=11),
            Defect("pit", (12, 14), 13, 10, 1.5, 50, "corroded", 0.07, seed=2),
            Defect("gouge", (44, -8), 36, 6, 1.5, -25, "bare", 0.05),
        ),
        "rusty",
        57.15,
        Pose(225, (0, 10), -14),
    )
    sheet = Part(
        (
            Defect("hole", (-36, -28), 32, 14, 3.0, 15),
            Defect("pocket", (28, -30), 24, 24, 2.0),
            Defect("dent", (-26, 28), 40, 32, 3.0, 30),
            Defect("bump", (34, 26), 18, 14, 2.2, -20, "corroded", 0.08, seed=4),
        ),
        "blasted",
        pose=Pose(255, (-12, 10), -6),
        size_mm=(220, 150),
    )
    brushed = Part(
        (
            Defect("pit", (-34, 14), 26, 19, 2.2, 30, "corroded", 0.1, seed=6),
            Defect("gouge", (0, -34), 42, 6, 1.4, -20, "bare"),
            Defect("pit", (44, 18), 24, 20, 2.0),
        ),
        "brushed",
        pose=Pose(250, (6, -4), 12),
    )
    parallel = make_rig("parallel", _SIZE, baseline_mm=60.0)
    toed_in = make_rig("toed-in", _SIZE, baseline_mm=60.0, seed=1)
    cell = random_cell(5)
    return {
        "1-pitted-plate": (
            "Pitted plate",
            "Two corrosion pits, a gouge and a harmless stain in mill scale.",
            Scene(plate, toed_in, _SIDE_LIGHT, _SENSOR, 1),
        ),
        "2-corroded-pipe": (
            "Corroded pipe",
            "Pits and a gouge in a rusty pipe of 114.3 mm.",
            Scene(pipe, parallel, _SIDE_LIGHT, _SENSOR, 2),
        ),
        "3-damaged-sheet": (
            "Damaged sheet",
            "A hole, a pocket, a dent and a blister in blasted steel.",
            Scene(sheet, toed_in, _SIDE_LIGHT, _SENSOR, 3),
        ),
        "4-brushed-steel": (
            "Brushed steel",
            "A hard case: glare and streaks widen the uncertainty.",
            Scene(brushed, parallel, Light((150.0, -70.0, 0.0)), _SENSOR, 4),
        ),
        "5-robot-cell": (
            "Robot cell",
            "A gripper's needle close to a wire, 1.2 m away. Look at it in Review.",
            replace(cell, sensor=replace(cell.sensor, exposure=1.5)),
        ),
    }
