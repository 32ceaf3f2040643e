"""Calibration files, ours and other tools', to a rig: container, then format, then plausibility."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from inspector_app.calibration.rig_import.draft import Ambiguous, Answers, Size, finish
from inspector_app.calibration.rig_import.entries import Entries, read_entries
from inspector_app.calibration.rig_import.fixed_formats import reader_for
from inspector_app.calibration.rig_import.named_formats import read_named
from inspector_app.calibration.rig_import.own_keys import is_ours, with_own_keys
from inspector_app.calibration.rig_import.roles import Roles
from inspector_app.core.files import read_bytes
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig

__all__ = ["RIG_SUFFIXES", "Ambiguous", "Reading", "parse_rig", "read_rig", "understand_rig"]

RIG_SUFFIXES = (".yaml", ".yml", ".xml", ".json", ".npz", ".mat", ".conf", ".txt", ".ini")
LARGEST_FILE_MB = 200


@dataclass(frozen=True)
class Reading:
    """A rig, and what was assumed in reading it. The user should see the `notes`."""

    rig: Rig
    notes: tuple[str, ...] = ()
    converted: bool = False  # it was not a rig.yaml


def understand_rig(
    *paths: Path | str,
    unit: str | None = None,
    size: Size | None = None,
    model: str | None = None,
    rotation: str | None = None,
) -> Reading:
    """Read one calibration from one to three files. The options answer an `Ambiguous`."""
    if not 1 <= len(paths) <= 3:
        raise Refusal(f"{len(paths)} calibration files were given.", "Give one to three.")
    files = [read_entries(Path(p).name, read_bytes(Path(p), LARGEST_FILE_MB)) for p in paths]
    return _understand(files, Answers(unit, size, model, rotation))


def read_rig(
    *paths: Path | str,
    unit: str | None = None,
    size: Size | None = None,
    model: str | None = None,
    rotation: str | None = None,
) -> Rig:
    """Read a calibration. What was assumed in doing so is in the rig's `provenance`."""
    return understand_rig(*paths, unit=unit, size=size, model=model, rotation=rotation).rig


def parse_rig(text: str) -> Rig:
    """Read the text of a `rig.yaml`."""
    return _understand([read_entries("rig.yaml", text.encode(errors="replace"))], Answers()).rig


def _understand(files: Sequence[Entries], answers: Answers) -> Reading:
    ours = next((file for file in files if is_ours(file)), None)
    reader = reader_for(files[0]) if len(files) == 1 else None
    draft = reader(files[0], answers) if reader else read_named(Roles(files), answers)
    rig = finish(draft, answers)
    if ours:
        stored = with_own_keys(replace(rig, image_size=draft.size), ours)
        return Reading(replace(stored, image_size=rig.image_size))
    source = f"Read from {' and '.join(file.name for file in files)} ({draft.format})."
    rig = replace(rig, provenance=" ".join([source, *draft.notes]))
    return Reading(rig, tuple(draft.notes), draft.format != "OpenCV" or not draft.stated_unit)
