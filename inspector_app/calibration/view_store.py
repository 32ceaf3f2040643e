"""The views of a calibration under way, kept on disk so that they survive a crash."""

import json
import secrets
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from inspector_app.calibration.centres import Sighting
from inspector_app.calibration.views import Collection, View
from inspector_app.core.board import Board
from inspector_app.core.files import make_folder, read_bytes, write_bytes
from inspector_app.core.pair import Pair
from inspector_app.core.pair_names import PairFiles
from inspector_app.core.photo_files import encode_photo
from inspector_app.core.refusal import Refusal

_EYES = ("left", "right")
_INDEX = "views.json"
_LARGEST_INDEX_MB = 500


class ViewStore:
    """A folder with the photos of live views, and one index that is replaced whole."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def place_photos(self, view: View) -> View:
        """Return a live view with the paths that `write_photos` will fill."""
        token = secrets.token_hex(4)
        return replace(
            view, files=PairFiles(*(self.folder / f"{token}-{eye}.png" for eye in _EYES))
        )

    def write_photos(self, view: View, pair: Pair) -> None:
        assert view.files
        make_folder(self.folder)
        for path, photo in zip(view.files.paths, (pair.left, pair.right), strict=True):
            write_bytes(path, encode_photo(photo.pixels))

    def remove_other_photos(self, collection: Collection) -> None:
        wanted = {path for view in collection.views if view.files for path in view.files.paths}
        for path in set(self.folder.glob("*.png")) - wanted:
            path.unlink(missing_ok=True)

    def save(self, collection: Collection) -> None:
        make_folder(self.folder)
        views = [
            {
                "name": view.name,
                "size": view.size,
                "eyes": [eye and [eye.xy.tolist(), eye.blur_px] for eye in view.eyes],
                "files": [str(path) for path in view.files.paths] if view.files else [],
            }
            for view in collection.views
        ]
        index = {"board": asdict(collection.board), "views": views, "notes": collection.notes}
        write_bytes(self.folder / _INDEX, json.dumps(index).encode())

    def load(self) -> Collection | None:
        if not (self.folder / _INDEX).exists():
            return None
        try:
            index = json.loads(read_bytes(self.folder / _INDEX, _LARGEST_INDEX_MB))
            board = Board(**index["board"])
            views = tuple(_view(entry, len(board.points_mm)) for entry in index["views"])
            return Collection(board, views, tuple(index["notes"]))
        except (ValueError, LookupError, TypeError) as error:
            raise Refusal(
                "The views kept from the last calibration are damaged.",
                f"Collect them again; photos that were taken live are in {self.folder}.",
            ) from error


def _view(entry: dict[str, Any], points: int) -> View:
    left, right = (
        eye and Sighting(np.array(eye[0], float).reshape(points, 2), float(eye[1]))
        for eye in entry["eyes"]
    )
    files = PairFiles(*map(Path, entry["files"])) if entry["files"] else None
    width, height = map(int, entry["size"])
    return View(str(entry["name"]), (width, height), left, right, files)
