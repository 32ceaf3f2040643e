"""Inspections for the tests of records: one really measured, and one with every odd case."""

from dataclasses import replace
from functools import cache

import numpy as np

from inspector_app.core.pair import Pair, Photo
from inspector_app.core.quantity import Contribution, Quantity
from inspector_app.core.rig import Verification
from inspector_app.inspection.document import Entry, Inspection, Shot
from inspector_app.inspection.encoding import encode
from inspector_app.measure.annotation import Annotation, Limit
from inspector_app.measure.measurement import DepthGrid, Measurement, Normal, Profile, Reference
from inspector_app.simulate.rigs import make_rig

AWKWARD = "=SUM(A1:A9) <b>焊缝</b>"
LENGTH = Annotation("length", ((90, 60), (230, 180)))


@cache
def measured():
    """A rendered pit with a box and a length, whose depth of 2.5 mm passes its limit."""
    from inspector_app.inspection.compute import measure_shot
    from tests import scenes

    scene = scenes.small_pit()
    shot = Shot("pit", scene.pair, scene.rig)
    shot = shot.with_annotations(Annotation.box(*scene.defects[0].box), LENGTH)
    return Inspection((measure_shot(shot),), (Limit("depth", 4),), "Flange 7", "Ada")


def quantity(value, unit="mm", **options):
    budget = Contribution("matching noise", 0.04, "Move closer."), Contribution("calibration", 0.03)
    return Quantity(value, unit, budget, **options)


def invented(seed=0, size=(48, 32)):
    """Made-up results on noise. Its verdicts are pass, fail, undecided and none, in that order."""
    random = np.random.default_rng(seed)
    eyes = random.integers(0, 4096, (2, *size[::-1]), np.uint16)
    rig = make_rig("toed-in", size, focal_px=1.7 * size[0])
    rig = replace(
        rig,
        covariance=np.eye(len(rig.parameters)) * 1e-4,
        verifications=(Verification("2026-03-01T09:30:00+01:00", 100, 100.02, 0.08, True),),
    )
    depths = random.normal(0, 1, (6, 8)).astype(np.float32)
    depths[0, 1] = np.nan
    outline = np.array([[8.0, 8], [20, 9], [15, 20]])
    pit = Measurement(
        "box",
        quantities={
            "length": quantity(24.13),
            "depth": quantity(-1.2),
            "area": quantity(80, "mm2"),
        },
        withheld={"volume": "Glare hides the floor. Move the lamp."},
        diagnosed={"EXPANSION": 0.25},
        kind="bump",
        reference=Reference("cylinder", 57.1),
        outline_xy=outline,
        outline_corrected=True,
        reference_region_xy=(outline + 1, outline - 1),
        deepest_xy=(14.0, 12.0),
        depth_grid=DepthGrid(depths, 0.5, outline / 10),
        profile=Profile("Along the axis", np.arange(8) / 2, depths[0], np.full(8, 0.1)),
    )
    hidden = Measurement("box", quantities={"depth": quantity(3, at_least=True)}, kind="pit")
    spot = Measurement("point", quantities={"z": quantity(250)}, normal=Normal((0, 0, -1), 2.4))
    box = Annotation.box(4, 4, 24, 20)
    entries = (
        Entry(
            "Weld",
            replace(box, outline=((8, 8), (20, 9), (15, 20))),
            (Limit("length", 20, True),),
            pit,
        ),
        Entry("@Deep", box, (), hidden),
        Entry("Lost", box, (), Measurement("box", "It has no texture. Spray it.")),
        Entry("Spot", Annotation("point", ((30, 10),)), (), spot),
    )
    pair = Pair(Photo(eyes[0], 4095), Photo(eyes[1], 4095))
    shot = Shot("side A", pair, rig, imported_disparity=depths, entries=entries)
    return Inspection((shot,), (Limit("depth", 1.5),), AWKWARD, "Zoë", f"Seed {seed}\nsecond line")


def contents(inspection):
    """Return all that an inspection holds, as a value that compares by equality."""
    shots = tuple(
        replace(shot, pair=(shot.pair.left, shot.pair.right)) for shot in inspection.shots
    )
    return encode(replace(inspection, shots=shots), lambda array: (array.shape, array.tobytes()))
