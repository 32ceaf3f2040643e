"""The samples that ship with the program. This module imports nothing slow."""

import json
from dataclasses import dataclass
from pathlib import Path

from inspector_app.core.folders import shipped


@dataclass(frozen=True)
class Sample:
    title: str
    description: str
    left: Path
    right: Path
    rig: Path
    thumbnail: Path
    boxes: tuple[tuple[int, int, int, int], ...]  # x, y, width and height round each defect


def list_samples() -> list[Sample]:
    """Return the samples in the order in which to offer them."""
    return [_sample(path.parent) for path in sorted(shipped("samples").glob("*/truth.json"))]


def _sample(folder: Path) -> Sample:
    truth = json.loads((folder / "truth.json").read_bytes())
    return Sample(
        truth["title"],
        truth["description"],
        next(folder.glob("left.*")),
        next(folder.glob("right.*")),
        folder / "rig.yaml",
        folder / "thumbnail.jpg",
        tuple(tuple(defect["box"]) for defect in truth["defects"]),
    )
