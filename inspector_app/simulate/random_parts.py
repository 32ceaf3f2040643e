"""Seeded parts of every kind, for data sets and for checking that intervals hold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig
from inspector_app.simulate.defects import Defect
from inspector_app.simulate.finishes import FINISHES
from inspector_app.simulate.part import Part
from inspector_app.simulate.rigs import make_rig
from inspector_app.simulate.scene import Light, Pose, Scene, Sensor
from inspector_app.simulate.truth import true_defect

SHAPES = ("pit", "pit", "pit", "pocket", "gouge", "dent", "bump", "hole", "stain", "none")
_ATTEMPTS = 40


def random_part(
    seed: int,
    rig: Rig | None = None,
    *,
    finishes: Sequence[str] = tuple(FINISHES),
    shapes: Sequence[str] = SHAPES,
    defects: int = 5,
    lengths_mm: tuple[float, float] = (12.0, 32.0),
    waviness_mm: float = 0.03,
    defocus_px: float = 0.4,
) -> Scene:
    """Return a plate or pipe with as many of `defects` as fit in both photos, boxes apart.

    Waviness and defocus are drawn between zero and the values given.
    """
    chance = np.random.default_rng([seed, 2])

    def between(low: float, high: float) -> float:
        return float(chance.uniform(low, high))

    part = Part(
        finish=str(chance.choice(finishes)),
        radius_mm=between(55, 160) if chance.random() < 0.4 else None,
        pose=Pose(between(220, 290), (between(-20, 20), between(-20, 20)), between(0, 180)),
        size_mm=(380.0, 300.0),
        waviness_mm=between(0, waviness_mm),
        wavelength_mm=between(60, 140),
        background_mm=between(130, 200),
    )
    scene = Scene(
        part,
        rig or make_rig(str(chance.choice(["parallel", "toed-in"])), seed=seed % 8),
        Light((between(-110, 160), between(-140, 40), between(-40, 20)), between(0.25, 0.55)),
        Sensor(
            noise=between(1, 2.5),
            blur_px=between(0.4, 0.8),
            defocus_px=between(0, defocus_px),
            exposure=between(0.8, 1.3),
            right_gain=between(0.9, 1.1),
            jpeg_quality=int(between(88, 97)),
        ),
        seed,
    )
    placed: list[Defect] = []
    for _ in range(defects):
        defect = _random_defect(chance, str(chance.choice(shapes)), between(*lengths_mm))
        reach_round = min(0.6 * (part.radius_mm or np.inf) - defect.length_mm / 3, 85)
        for _ in range(_ATTEMPTS):
            defect = replace(defect, at_mm=(between(-85, 85), between(-1, 1) * reach_round))
            if _has_room(scene, part, defect, placed):
                placed.append(defect)
                break
    if defects and not placed:
        raise Refusal(
            "No defect fits in both photos of this rig at about 250 mm.",
            "Choose a shorter baseline or focal length.",
        )
    return replace(scene, subject=replace(part, defects=tuple(placed)))


def _random_defect(chance: np.random.Generator, shape: str, length_mm: float) -> Defect:
    length_mm *= 1.3 if shape in ("gouge", "dent") else 1
    width_mm = chance.uniform(4, 7) if shape == "gouge" else length_mm * chance.uniform(0.55, 0.95)
    ragged = shape not in ("pocket", "dent") and chance.random() < 0.75
    return Defect(
        shape,
        length_mm=length_mm,
        width_mm=min(width_mm, length_mm),
        depth_mm=min(chance.uniform(0.8, 3.5), 0.3 * width_mm),
        angle_deg=chance.uniform(0, 180),
        colour=str(chance.choice(["same", "corroded", "bare"], p=[0.5, 0.3, 0.2])),
        irregularity=chance.uniform(0.04, 0.15) * ragged,
        profile=chance.uniform(1.6, 4.5),
        seed=int(chance.integers(1 << 30)),
    )


def _has_room(scene: Scene, part: Part, defect: Defect, others: list[Defect]) -> bool:
    for other in others:
        apart = np.hypot(*np.subtract(defect.at_mm, other.at_mm))
        if apart < 0.7 * (defect.length_mm + other.length_mm) + 6:
            return False
    truth = true_defect(scene, part, defect)
    pixels = np.array(scene.rig.project(truth.outline_mm))
    margin = 0.25 * max(truth.box[2:])
    return bool(np.all((pixels > margin) & (pixels + margin < scene.rig.image_size)))
