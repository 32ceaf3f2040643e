"""An inspection written in the formats that other people and programs read."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.disparity_files import write_disparity
from inspector_app.core.files import write_bytes
from inspector_app.core.progress import Progress, portion, silent
from inspector_app.core.refusal import Refusal
from inspector_app.inspection import tables
from inspector_app.inspection.document import Entry, Inspection, Shot
from inspector_app.inspection.export_kinds import EXPORT_KINDS, export_kind
from inspector_app.inspection.results import results_json

if TYPE_CHECKING:
    from inspector_app.stereo.reconstruction import Reconstruction


def export(
    inspection: Inspection,
    path: Path | str,
    what: str | None = None,
    *,
    pair: int | str | None = None,
    defect: int | str | None = None,
    reconstruction: Reconstruction | None = None,
    progress: Progress = silent,
) -> None:
    """Write one of `EXPORT_KINDS`, whole or not at all.

    `pair` and `defect` are names, or numbers from 1. A `defect` crops a cloud, mesh or map to its
    box. Those are matched again, unless the pair's `reconstruction` is given.
    """
    path = Path(path)
    what = export_kind(path, what)
    scope = EXPORT_KINDS[what].scope
    if scope == "inspection":
        if pair is not None or defect is not None:
            raise Refusal(
                f"The {what} always covers the whole inspection.",
                "Name no pair or defect, or export a cloud, a map, a grid or a profile.",
            )
        shots = tuple(map(_complete, inspection.shots))
        _write_whole(replace(inspection, shots=shots), path, progress)
        return
    shot = pick(inspection.shots, pair, "pair")
    if scope == "defect":
        _write_defect(pick(_complete(shot).entries, defect, "defect"), path, what)
        return
    entry = None if defect is None else pick(shot.entries, defect, "defect")
    if reconstruction is None:
        from inspector_app.inspection.compute import reconstruct_shot

        reconstruction = reconstruct_shot(shot, portion(progress, 0, 0.8))
    progress(0.8, f"Writing {path.name}")
    _write_view(reconstruction, entry, path, what)


def pick[Named: (Shot, Entry)](
    items: Sequence[Named], wanted: int | str | None, noun: str
) -> Named:
    """Return the item of that name or number or, where none is named, the only one."""
    found = [item for item in items if wanted in (None, item.name)]
    found = found or [item for i, item in enumerate(items, 1) if str(i) == str(wanted)]
    if len(found) == 1:
        return found[0]
    if not items:
        raise Refusal(f"The inspection has no {noun}.", "Open it and add one.")
    listing = ", ".join(f"{number} ({item.name})" for number, item in enumerate(items, 1))
    cause = f"There is more than one {noun}." if found else f"There is no {noun} '{wanted}'."
    raise Refusal(cause, f"Choose one with --{noun}: {listing}.")


def _complete(shot: Shot) -> Shot:
    """Add the results that were still on their way when the shot was saved or handed over."""
    if all(entry.measurement for entry in shot.entries):
        return shot
    from inspector_app.inspection.compute import measure_shot

    return measure_shot(shot)


def _write_whole(inspection: Inspection, path: Path, progress: Progress) -> None:
    if path.suffix.lower() == ".pdf":
        from inspector_app.inspection.pdf.report import write_report

        write_report(inspection, path, progress)
    elif path.suffix.lower() == ".json":
        write_bytes(path, json.dumps(results_json(inspection), indent=2).encode())
    else:
        tables.write_csv(tables.measurement_rows(inspection), path)


def _write_defect(entry: Entry, path: Path, what: str) -> None:
    result = entry.result
    if what == "grid" and result.depth_grid:
        rows = tables.grid_rows(result.depth_grid)
    elif what == "profile" and result.profile:
        rows = tables.profile_rows(result.profile)
    else:
        raise Refusal(
            f"{entry.name} has no depth {what}.", result.refused or "Choose a box round a defect."
        )
    tables.write_csv(rows, path, for_people=False)


def _write_view(reconstruction: Reconstruction, entry: Entry | None, path: Path, what: str) -> None:
    from inspector_app.inspection.cloud_files import triangles, write_ply, write_stl
    from inspector_app.stereo.cloud import build_cloud

    disparity = reconstruction.map.disparity
    region = None if entry is None else _region(reconstruction, entry)
    if what == "disparity":
        write_disparity(path, disparity if region is None else np.where(region, disparity, np.nan))
        return
    cloud = build_cloud(reconstruction, region=region)
    if not len(cloud.points_mm):
        raise Refusal(
            f"No point of {entry.name if entry else 'this pair'} could be measured.",
            "Take the pair again with more texture and less glare.",
        )
    if what == "depth":
        depth_mm = np.full_like(disparity, np.nan)
        depth_mm[cloud.rectified_xy[:, 1], cloud.rectified_xy[:, 0]] = cloud.points_mm[:, 2]
        write_disparity(path, depth_mm)
    elif what == "cloud":
        write_ply(cloud, path)
    else:
        write = write_stl if path.suffix.lower() == ".stl" else write_ply
        write(cloud, path, triangles(cloud, reconstruction.rectification.focal_px))


def _region(reconstruction: Reconstruction, entry: Entry) -> Array:
    """Return the rectified pixels within the rectangle that holds an entry's points."""
    view = reconstruction.rectification.left
    points = np.clip(entry.annotation.points, 0, view.photo_size)
    (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
    corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
    border = np.linspace(corners, np.roll(corners, -1, axis=0), 16, axis=1).reshape(-1, 2)
    mask = np.zeros(view.size[::-1], np.uint8)
    cv2.fillPoly(mask, [view.from_photo(border).round().astype(np.int32)], 1)
    return mask.view(bool)
