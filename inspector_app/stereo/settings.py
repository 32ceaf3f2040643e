"""The choices that decide a reconstruction. This module imports nothing slow."""

from dataclasses import dataclass

METHODS = ("banded", "pyramid-sgbm", "sgbm", "bm", "sad")
CORRECTIONS = ("edge", "expansion", "small-object", "uniform-region")


@dataclass(frozen=True)
class MatchSettings:
    """`corrections` are the refinement's modules that run; none leaves the map as matched."""

    method: str = METHODS[0]
    corrections: tuple[str, ...] = CORRECTIONS
