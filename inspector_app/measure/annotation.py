"""What the operator marked on the left photo. This module imports nothing slow."""

import math
from dataclasses import dataclass

from inspector_app.core.refusal import Refusal

PhotoXY = tuple[float, float]

# Relative standard uncertainty, in per cent, of a calibration that carries no covariance.
DEFAULT_RIG_UNCERTAINTY = 0.5
REFERENCE_SHAPES = ("auto", "plane", "cylinder", "quadric")
MOST_POINTS = 500


@dataclass(frozen=True)
class Tool:
    title: str
    hint: str  # what to mark, in order
    fewest_points: int
    most_points: int
    quantities: tuple[str, ...]


TOOLS = {
    "box": Tool(
        "Box",
        "Drag a box round the defect, with some sound metal inside it.",
        2,
        2,
        ("length", "width", "area", "depth", "volume", "radius", "axial", "circumferential"),
    ),
    "point": Tool("Point", "Mark a point.", 1, 1, ("x", "y", "z", "range")),
    "length": Tool("Length", "Mark both ends.", 2, 2, ("length",)),
    "polyline": Tool("Polyline", "Mark each point along the path.", 2, MOST_POINTS, ("length",)),
    "point-line": Tool(
        "Point to line", "Mark two points on the line, then the point.", 3, 3, ("distance",)
    ),
    "plane-depth": Tool(
        "Depth from plane", "Mark three points on the plane, then the point.", 4, 4, ("depth",)
    ),
    "area": Tool("Polygon area", "Mark each corner.", 3, MOST_POINTS, ("area", "perimeter")),
    "angle": Tool("Angle", "Mark one arm, the corner, then the other arm.", 3, 3, ("angle",)),
    "profile": Tool(
        "Profile", "Mark both ends, on sound metal.", 2, 2, ("length", "depth", "height")
    ),
}


@dataclass(frozen=True)
class Limit:
    """An upper limit, or with `lower` a lower one, on a quantity's magnitude in its own unit."""

    quantity: str
    value: float
    lower: bool = False


@dataclass(frozen=True)
class Annotation:
    """One use of a tool. A box's points are two opposite corners."""

    tool: str
    points: tuple[PhotoXY, ...]
    reference: str = "auto"  # a box's reference shape
    outline: tuple[PhotoXY, ...] = ()  # a box's outline, where the operator corrected it

    def __post_init__(self) -> None:
        if self.tool not in TOOLS or self.reference not in REFERENCE_SHAPES:
            raise Refusal(
                f"There is no tool '{self.tool}' with the reference '{self.reference}'.",
                f"The tools are {', '.join(TOOLS)}; the references {', '.join(REFERENCE_SHAPES)}.",
            )
        tool = TOOLS[self.tool]
        numbers = [number for point in (*self.points, *self.outline) for number in point]
        fits = tool.fewest_points <= len(self.points) <= tool.most_points
        if not (fits and all(map(math.isfinite, numbers))):
            raise Refusal(f"These points do not suit the {tool.title.lower()} tool.", tool.hint)

    @classmethod
    def box(
        cls, x: float, y: float, width: float, height: float, reference: str = "auto"
    ) -> Annotation:
        return cls("box", ((x, y), (x + width, y + height)), reference)
