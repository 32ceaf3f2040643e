"""What can be exported. This module imports nothing slow."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from inspector_app.core.refusal import Refusal


@dataclass(frozen=True)
class ExportKind:
    title: str
    suffixes: tuple[str, ...]
    scope: Literal["inspection", "pair", "defect"]


# A suffix alone chooses the first kind that has it.
EXPORT_KINDS = {
    "report": ExportKind("Report", (".pdf",), "inspection"),
    "table": ExportKind("Measurements", (".csv", ".json"), "inspection"),
    "cloud": ExportKind("Point cloud", (".ply",), "pair"),
    "mesh": ExportKind("Mesh", (".ply", ".stl"), "pair"),
    "depth": ExportKind("Depth map", (".tif", ".tiff", ".pfm", ".npy"), "pair"),
    "disparity": ExportKind("Disparity map", (".pfm", ".tif", ".tiff", ".npy", ".png"), "pair"),
    "grid": ExportKind("Depth grid", (".csv",), "defect"),
    "profile": ExportKind("Depth profile", (".csv",), "defect"),
}


def export_kind(path: Path, what: str | None = None) -> str:
    """Return the kind that `what` names or, without it, the one that the suffix tells."""
    if what is not None and what not in EXPORT_KINDS:
        raise Refusal(f"There is no export '{what}'.", f"Choose one of {', '.join(EXPORT_KINDS)}.")
    names = [what] if what else list(EXPORT_KINDS)
    fitting = [name for name in names if path.suffix.lower() in EXPORT_KINDS[name].suffixes]
    if not fitting:
        suffixes = dict.fromkeys(s for name in names for s in EXPORT_KINDS[name].suffixes)
        raise Refusal(
            f"{path.name} does not name a format for {f'the {what}' if what else 'an export'}.",
            f"End the name with one of {', '.join(suffixes)}.",
        )
    if fitting == ["depth", "disparity"]:
        raise Refusal(
            f"{path.name} could hold depths or disparities.",
            "Say which, with --what depth or --what disparity.",
        )
    return fitting[0]
