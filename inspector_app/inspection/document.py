"""The inspection: an immutable value. An edit makes a new one, so undo keeps the old."""

import re
from dataclasses import dataclass, field, replace
from datetime import datetime

from inspector_app.core.arrays import Array
from inspector_app.core.pair import Pair
from inspector_app.core.rig import Rig
from inspector_app.core.version import __version__
from inspector_app.measure.annotation import DEFAULT_RIG_UNCERTAINTY, TOOLS, Annotation, Limit
from inspector_app.measure.measurement import Measurement
from inspector_app.measure.verdict import Outcome, Verdict, judge, overall
from inspector_app.stereo.settings import MatchSettings

SUFFIX = ".inspection"


def now() -> str:
    """Return the local time with its offset, in ISO 8601."""
    return datetime.now().astimezone().isoformat(timespec="seconds")


@dataclass(frozen=True, eq=False)
class Entry:
    """An annotation and, once computed for the shot's current inputs, its result."""

    name: str
    annotation: Annotation
    limits: tuple[Limit, ...] = ()  # beside the inspection's own
    measurement: Measurement | None = None

    @property
    def result(self) -> Measurement:
        """The measurement or, while there is none, a refusal that says so."""
        waiting = "It has not been measured yet. Open the inspection and compute it again."
        return self.measurement or Measurement(self.annotation.tool, refused=waiting)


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

    def with_annotations(self, *annotations: Annotation) -> Shot:
        """Add an entry for each annotation, numbered on from the last: Box 1, Length 2."""
        endings = (re.search(r" (\d{1,6})$", entry.name) for entry in self.entries)
        last = max([len(self.entries), *(int(ending[1]) for ending in endings if ending)])
        added = (
            Entry(f"{TOOLS[annotation.tool].title} {number}", annotation)
            for number, annotation in enumerate(annotations, last + 1)
        )
        return replace(self, entries=(*self.entries, *added))

    def without_results(self) -> Shot:
        """Drop the results, as any change of pair, rig or settings must."""
        entries = tuple(replace(entry, measurement=None) for entry in self.entries)
        return replace(self, entries=entries)


@dataclass(frozen=True, eq=False)
class Inspection:
    shots: tuple[Shot, ...] = ()
    limits: tuple[Limit, ...] = ()  # for every entry that has the quantity
    part: str = ""
    operator: str = ""
    notes: str = ""
    time: str = field(default_factory=now)
    software_version: str = __version__

    def verdicts(self, entry: Entry) -> tuple[Verdict, ...]:
        """Judge an entry by the inspection's limits and its own."""
        return judge(entry.result, (*self.limits, *entry.limits))

    @property
    def outcome(self) -> Outcome | None:
        """The worst verdict of all, or None where nothing has a limit."""
        entries = (entry for shot in self.shots for entry in shot.entries)
        return overall(verdict for entry in entries for verdict in self.verdicts(entry))
