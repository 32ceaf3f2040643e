"""The Review workspace's words."""

import math

from inspector_app.core.arrays import Array
from inspector_app.stereo.disparity_map import Deviation, DisparityMap, Origin
from inspector_app.stereo.refine.review import Review

TITLES = {
    Deviation.EDGE: "Edge deviation",
    Deviation.EXPANSION: "Expansion",
    Deviation.SMALL_OBJECT: "Small-object loss",
    Deviation.UNIFORM_REGION: "Uniform-region distortion",
}
EXPLANATIONS = {
    Deviation.EDGE: "The value at an edge was not its own surface's. "
    "Focus sharply, and place points a little inside the edge.",
    Deviation.EXPANSION: "A near surface spilt over the one behind it. "
    "Put a textured backdrop of another colour behind the part.",
    Deviation.SMALL_OBJECT: "A needle or wire was missed, or given the background's depth. "
    "Move closer, and turn it upright in the photo.",
    Deviation.UNIFORM_REGION: "A blank surface came out wavy. "
    "Light it from the side, or dust or project a pattern on it.",
}
STAGES = (
    "As matched",
    "1 After edges",
    "2 After expansion",
    "3 After small objects",
    "4 After uniform regions",
    "Final, sub-pixel",
)
_ORIGINS = {
    Origin.MATCHED: "matched",
    Origin.REMATCHED: "matched again",
    Origin.COARSE: "matched coarsely",
    Origin.FILLED: "filled, not evidence",
    Origin.OCCLUDED: "hidden from the right camera",
    Origin.OUTSIDE: "outside one photo",
    Origin.GLARE: "glare",
    Origin.NO_TEXTURE: "no texture",
    Origin.AMBIGUOUS: "ambiguous",
}


def read_out(review: Review, stage: int, truth: Array | None, x: int, y: int) -> str:
    """Say all that is known of one pixel of the rectified frame."""
    after = review.stages[stage]
    parts = [
        f"({x}, {y})",
        TITLES.get(Deviation(review.classes[y, x]), "Nothing diagnosed"),
        f"before {_value(review.stages[0], x, y)}",
        f"after {_value(after, x, y)}",
    ]
    depth_mm = float(review.reconstruction.rectification.depth_mm(after.disparity[y, x]))
    if 0 < depth_mm < math.inf:
        parts.append(f"depth {depth_mm:,.1f} mm")
    if truth is not None and math.isfinite(truth[y, x]):
        parts.append(f"true {truth[y, x]:.2f} px")
    return "  ·  ".join(parts)


def _value(found: DisparityMap, x: int, y: int) -> str:
    disparity, origin = found.disparity[y, x], _ORIGINS[Origin(found.origin[y, x])]
    return f"{disparity:.2f} px ({origin})" if math.isfinite(disparity) else f"none ({origin})"
