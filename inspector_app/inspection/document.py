"""The inspection: an immutable value. An edit makes a new one, so undo keeps the old."""

from dataclasses import dataclass, field

from inspector_app.core.arrays import Array
from inspector_app.core.pair import Pair
from inspector_app.core.rig import Rig
from inspector_app.core.version import __version__
from inspector_app.measure.annotation import DEFAULT_RIG_UNCERTAINTY, Annotation, Limit
from inspector_app.measure.measurement import Measurement
from inspector_app.stereo.settings import MatchSettings


@dataclass(frozen=True, eq=False)
class Entry:
    """An annotation and, once computed for the shot's current inputs, its result."""

    name: str
    annotation: Annotation
    limits: tuple[Limit, ...] = ()  # beside the inspection's own
    measurement: Measurement | None = None


@dataclass(frozen=True, eq=False)
class Shot:
    """One pair of the part, with all that decides its numbers."""

    name: str
    pair: Pair
    rig: Rig
    settings: MatchSettings = field(default_factory=MatchSettings)
    rig_uncertainty: float = DEFAULT_RIG_UNCERTAINTY
    imported_disparity: Array | None = None
    entries: tuple[Entry, ...] = ()


@dataclass(frozen=True, eq=False)
class Inspection:
    shots: tuple[Shot, ...] = ()
    limits: tuple[Limit, ...] = ()  # for every entry that has the quantity
    part: str = ""
    operator: str = ""
    notes: str = ""
    time: str = ""  # ISO 8601
    software_version: str = __version__
