"""A defect's quantities, each with its budget."""

from dataclasses import dataclass

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.quantity import COVERAGE_FACTOR, Quantity
from inspector_app.measure import bowl, budget, outlines
from inspector_app.measure.defect import Defect
from inspector_app.measure.floor import Floor
from inspector_app.measure.ground import Ground
from inspector_app.measure.rim import Rim
from inspector_app.measure.surface import Surface
from inspector_app.measure.survey import Survey
from inspector_app.stereo.reconstruction import Reconstruction

Parts = list[tuple[str, float]]

_UNITS = {"area": "mm2", "volume": "mm3"}
# No real defect is exactly one of the bowls: standard uncertainties for what the family misses.
_DEPTH_MODEL = 0.008
# A value whose 95 % interval is wider than this share of it says nothing.
_USELESS = 0.6


@dataclass(frozen=True, eq=False)
class Sizes:
    quantities: dict[str, Quantity]
    withheld: dict[str, str]


def box_sizes(
    reconstruction: Reconstruction,
    survey: Survey,
    defect: Defect,
    floor: Floor | None,
    rig_uncertainty: float,
) -> Sizes:
    ground = survey.ground
    found: dict[str, tuple[float, Parts]] = {}
    outline = defect.outline
    if defect.rim is not None:
        found |= _outline_sizes(ground, defect.rim, defect.reference_doubt_px)
    if floor is not None:
        found |= _depth_sizes(defect, floor, found["area"], ground)
    if ground.fit.shape == "cylinder":
        curvature_sigma = np.sqrt(ground.fit.covariance[3, 3] * ground.noise)
        radius = 1 / abs(ground.fit.surface.across)
        found["radius"] = radius, [(budget.REFERENCE, 1.5 * curvature_sigma * radius**2)]
    where = outline if outline is not None else outlines.trace(survey.box)
    stretches = _calibration_shares(reconstruction, ground, where, rig_uncertainty)
    quantities: dict[str, Quantity] = {}
    withheld: dict[str, str] = {}
    for name, (value, parts) in found.items():
        parts = [*parts, *((label, share * value) for label, share in stretches[name])]
        quantity = Quantity(float(value), _UNITS.get(name, "mm"), budget.contributions(*parts))
        if defect.may_continue and name not in ("depth", "radius"):
            withheld[name] = (
                "The defect is faint and seems to run on beyond its outline. "
                "Move closer, or correct the outline."
            )
        elif floor and floor.hidden and name in ("depth", "volume"):
            _bound(name, quantity, floor, quantities, withheld)
        elif quantity.u95 < _USELESS * abs(value) or (defect.kind == "stain" and name == "depth"):
            quantities[name] = quantity
        else:
            largest = max(quantity.budget, key=lambda part: part.standard)
            withheld[name] = f"Too uncertain to give ({largest.label.lower()}). {largest.remedy}"
    return Sizes(quantities, withheld)


def _bound(
    name: str,
    quantity: Quantity,
    floor: Floor,
    quantities: dict[str, Quantity],
    withheld: dict[str, str],
) -> None:
    """Where the floor is not seen, only the deepest wall that is seen can be vouched for."""
    others = [part.standard for part in quantity.budget if part.label.startswith("Calibration")]
    least = floor.deepest_seen_mm * (
        1 - COVERAGE_FACTOR * np.linalg.norm(others) / max(abs(quantity.value), 1e-9)
    )
    if name == "depth" and least > 0:
        quantities[name] = Quantity(float(least), "mm", quantity.budget, at_least=True)
    else:
        withheld[name] = (
            "The defect's floor is dark, glares or is hidden from one camera. "
            "Light it, and look straight into it."
        )


def _flat_sizes(flat_mm: Array, ground: Ground) -> dict[str, Array]:
    """Return the sizes of outlines (..., N, 2) laid flat."""
    calipers = outlines.calipers(flat_mm)
    sizes = {
        "length": calipers.max(-1),
        "width": calipers.min(-1),
        "area": np.abs(outlines.signed_area(flat_mm)),
    }
    if ground.fit.shape == "cylinder":
        sizes |= {
            "axial": np.ptp(flat_mm[..., 1], -1),
            "circumferential": np.ptp(flat_mm[..., 0], -1),
        }
    return sizes


def _outline_sizes(ground: Ground, rim: Rim, doubt_px: float) -> dict[str, tuple[float, Parts]]:
    rays = ground.frame.left.rays(rim.outline)

    def sizes_on(surface: Surface) -> dict[str, Array]:
        return _flat_sizes(surface.unroll(surface.intersect(rays)), ground)

    best, others = sizes_on(ground.fit.surface), [sizes_on(s) for s in ground.other_surfaces()]
    if doubt_px:
        # A rim that lies off the reference means that the reference may lean by as much.
        lean = doubt_px * ground.mm_per_px(rim.outline[0]) / (best["width"] / 2)
        others += [sizes_on(ground.fit.surface.moved(lean * tilt)) for tilt in np.eye(3)[1:]]
    outwards = rim.common_px[:, None] * outlines.outward_normals(rim.outline)
    wider, likely = (
        _flat_sizes(ground.flat_mm(xy), ground) for xy in (rim.outline + outwards, rim.likely)
    )
    return {
        name: (
            float(np.median(likely[name]) if rim.is_smoothed else size),
            [
                (budget.OUTLINE, float(wider[name] - size)),
                (budget.NOISE if rim.is_smoothed else budget.OUTLINE, float(likely[name].std())),
                *((budget.REFERENCE, float(other[name] - size)) for other in others),
            ],
        )
        for name, size in best.items()
    }


def _volumes(ground: Ground, parameters: Array) -> Array:
    areas = np.abs(outlines.signed_area(ground.flat_mm(bowl.outlines_of(parameters, 96))))
    return areas * parameters[:, bowl.DEPTH] * bowl.fullness(parameters)


def _depth_sizes(
    defect: Defect, floor: Floor, area: tuple[float, Parts], ground: Ground
) -> dict[str, tuple[float, Parts]]:
    assert defect.hollow is not None
    fit = defect.hollow.fit
    # The fit's own uncertainty holds the reference's; name that part separately.
    level_mm = min(float(np.sqrt(fit.covariance[bowl.LEVEL, bowl.LEVEL])), 0.9 * fit.depth_sigma_mm)
    reference_mm = np.hypot(level_mm, floor.waviness_mm)
    depth: Parts = [
        (budget.NOISE, np.sqrt(fit.depth_sigma_mm**2 - level_mm**2)),
        (budget.REFERENCE, reference_mm),
        (budget.SMOOTHING, np.hypot(floor.unresolved_mm, _DEPTH_MODEL * floor.depth_mm)),
        (budget.SHEEN, np.hypot(floor.sheen_mm, floor.highlight_mm)),
    ]
    if defect.kind == "stain":
        return {"depth": (floor.depth_mm, depth)}
    volumes = _volumes(ground, fit.draws())
    surface, area_mm2 = ground.fit.surface, area[0]
    # Under a convex surface, each layer is a little smaller than the one above.
    volume = np.median(volumes) * (1 - 0.37 * floor.depth_mm * (surface.across + surface.along))
    volume += floor.extra_volume_mm3
    parts: Parts = [
        (budget.NOISE, float(volumes.std())),
        (budget.REFERENCE, floor.waviness_mm * area_mm2),
        (budget.SMOOTHING, np.hypot(0.5 * floor.extra_volume_mm3, 2 * _DEPTH_MODEL * volume)),
        (budget.SHEEN, np.hypot(0.8 * floor.sheen_mm, 0.25 * floor.highlight_mm) * area_mm2),
        *(
            (label, part * volume / area_mm2)
            for label, part in area[1]
            if label == budget.REFERENCE
        ),
    ]
    if other := defect.unguided:
        # Two fits that differ only in how they treat the rim show what its blur can do.
        depth.append((budget.SMOOTHING, 0.4 * (other.depth - defect.hollow.depth)))
        parts.append(
            (
                budget.SMOOTHING,
                0.5 * np.ptp(_volumes(ground, np.array([other.fit.parameters, fit.parameters]))),
            )
        )
    return {"depth": (floor.depth_mm, depth), "volume": (float(volume), parts)}


def _calibration_shares(
    reconstruction: Reconstruction, ground: Ground, outline: Array, rig_uncertainty: float
) -> dict[str, Parts]:
    """Return each quantity's relative change by each of the calibration's possible errors."""
    surface, flat_mm = ground.fit.surface, ground.flat_mm(outline)
    calipers, centre = outlines.calipers(flat_mm), flat_mm.mean(axis=0)
    directions = np.vstack(
        [outlines.CALIPER_DIRECTIONS[[calipers.argmax(), calipers.argmin()]], np.eye(2)]
    )
    ends = centre + calipers.max() / 2 * np.stack([directions, -directions], axis=1)
    middle_mm = surface.roll(centre)
    points_mm = np.vstack(
        [surface.roll(ends.reshape(-1, 2)), middle_mm, middle_mm - surface.normals(middle_mm)]
    )
    errors = budget.calibration_errors(reconstruction, points_mm, rig_uncertainty)

    def sizes(points: Array) -> dict[str, float]:
        chords = points[:8:2] - points[1:8:2]
        face = np.cross(chords[2], chords[3])
        length, width, across, along, area = np.linalg.norm([*chords, face], axis=1)
        volume, bulge = face @ (points[8] - points[9]), points[8] - points[4:6].mean(axis=0)
        sag = np.linalg.norm(np.cross(bulge, chords[2])) / across + 1e-12
        return {
            "length": length, "width": width, "circumferential": across, "axial": along,
            "area": area, "volume": volume, "depth": volume / area, "radius": across**2 / sag,
        }  # fmt: skip

    best, moved = (
        sizes(points_mm),
        [(label, sizes(points_mm + move)) for label, move in errors.modes],
    )
    return {
        name: [(label, other[name] / size - 1) for label, other in moved]
        for name, size in best.items()
    }
