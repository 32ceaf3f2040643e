"""The `.inspection` file: a ZIP archive that `docs/file-formats.md` describes."""

import io
import json
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from inspector_app.calibration.rig_import import parse_rig
from inspector_app.core.arrays import Array
from inspector_app.core.files import reading, replacing
from inspector_app.core.pair import Pair, PhotoFile
from inspector_app.core.pair_names import PHOTO_SUFFIXES
from inspector_app.core.photo_files import SwappedPair, decode_pair, encode_photo, swapped
from inspector_app.core.progress import Cancelled, Progress, silent
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig_file import rig_text
from inspector_app.inspection.document import Entry, Inspection, Shot
from inspector_app.inspection.encoding import decode, encode, plausible
from inspector_app.measure.annotation import Limit
from inspector_app.measure.measurement import Measurement
from inspector_app.stereo.settings import CORRECTIONS, METHODS, MatchSettings

FORMAT_VERSION = 1
# Of the members unpacked and the photos decoded, together.
LARGEST_UNPACKED_MB = 8000
LARGEST_MANIFEST_MB = 100
_FORMAT = "stereo-inspector inspection"
_MANIFEST = "inspection.json"


@dataclass(frozen=True)
class _StoredPhoto:
    name: str  # as the user named it
    member: str


@dataclass(frozen=True, eq=False)
class _StoredShot:
    name: str
    photos: tuple[_StoredPhoto, ...]
    exchanged: bool
    white: tuple[int, int]
    rig: str  # a member's name
    settings: MatchSettings
    rig_uncertainty: float
    imported_disparity: Array | None
    entries: tuple[Entry, ...]


@dataclass(frozen=True, eq=False)
class _Manifest:
    format: str
    version: int
    software_version: str
    time: str
    part: str
    operator: str
    notes: str
    limits: tuple[Limit, ...]
    pairs: tuple[_StoredShot, ...]


def save_inspection(inspection: Inspection, path: Path | str) -> None:
    """Write the file so that a crash or a full disk leaves the old one or the new one, whole."""
    with replacing(Path(path)) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        _Writer(archive, Path(path).name).inspection(inspection)


def load_inspection(path: Path | str, progress: Progress = silent) -> Inspection:
    """Read the file, with the numbers as they were saved: nothing is computed again."""
    path = Path(path)
    with reading(path, LARGEST_UNPACKED_MB) as stream:
        try:
            return _Reader(zipfile.ZipFile(stream), path.name).inspection(progress)
        except _Unreadable, Cancelled:
            raise
        except Exception as error:  # ZIP, JSON and NPY readers raise many kinds on damaged bytes.
            raise Refusal(
                f"{path.name} is damaged or cut short, or it is not an inspection.",
                "Copy it again, or open a backup.",
            ) from error


class _Unreadable(Refusal):
    """The file may be sound, but it is too new or too large."""


class _Allowance:
    """Holds writing to the limits of reading, so that whatever is saved can be opened."""

    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self.archive, self.name, self.spent = archive, name, 0

    def spend(self, size: int, limit_mb: int | None = None) -> None:
        self.spent += size
        if self.spent > LARGEST_UNPACKED_MB * 1e6 or (limit_mb and size > limit_mb * 1e6):
            raise _Unreadable(
                f"{self.name} unpacks to more than the limit of {LARGEST_UNPACKED_MB} MB, "
                f"{LARGEST_MANIFEST_MB} MB of it text.",
                "Keep fewer pairs in one inspection.",
            )

    def spend_on(self, pair: Pair) -> None:
        self.spend(pair.left.pixels.nbytes + pair.right.pixels.nbytes)


class _Writer(_Allowance):
    def inspection(self, inspection: Inspection) -> None:
        manifest = _Manifest(
            _FORMAT,
            FORMAT_VERSION,
            inspection.software_version,
            inspection.time,
            inspection.part,
            inspection.operator,
            inspection.notes,
            inspection.limits,
            tuple(self._shot(f"pairs/{i}", shot) for i, shot in enumerate(inspection.shots, 1)),
        )
        self._text(_MANIFEST, json.dumps(encode(manifest, self._array), indent=1))

    def _shot(self, folder: str, shot: Shot) -> _StoredShot:
        pair = shot.pair
        self.spend_on(pair)
        files = pair.files or (
            PhotoFile("left.png", encode_photo(pair.left.pixels)),
            PhotoFile("right.png", encode_photo(pair.right.pixels)),
        )
        return _StoredShot(
            shot.name,
            tuple(self._photo(f"{folder}/photo-{i}", file) for i, file in enumerate(files, 1)),
            bool(pair.files) and isinstance(pair, SwappedPair),
            (int(pair.left.white), int(pair.right.white)),
            self._text(f"{folder}/rig.yaml", rig_text(shot.rig)),
            shot.settings,
            shot.rig_uncertainty,
            shot.imported_disparity,
            shot.entries,
        )

    def _photo(self, stem: str, file: PhotoFile) -> _StoredPhoto:
        suffix = Path(file.name).suffix.lower()
        member = stem + suffix * (suffix in PHOTO_SUFFIXES)
        return _StoredPhoto(file.name, self._member(member, file.content))

    def _array(self, values: Array) -> str:
        stream = io.BytesIO()
        np.save(stream, values, allow_pickle=False)
        return self._member(f"arrays/{len(self.archive.filelist)}.npy", stream.getvalue())

    def _text(self, member: str, text: str) -> str:
        self.spend(len(text), LARGEST_MANIFEST_MB)
        self.archive.writestr(member, text, zipfile.ZIP_DEFLATED)
        return member

    def _member(self, member: str, content: bytes) -> str:
        """Photos and measured noise hardly shrink, so they are stored as they are."""
        self.spend(len(content))
        self.archive.writestr(member, content)
        return member


class _Reader(_Allowance):
    def inspection(self, progress: Progress) -> Inspection:
        declared = sum(member.file_size for member in self.archive.infolist())
        _Allowance(self.archive, self.name).spend(declared)
        content = json.loads(self._member(_MANIFEST, LARGEST_MANIFEST_MB))
        if content["format"] != _FORMAT:
            raise ValueError("another program's archive")
        if content["version"] > FORMAT_VERSION:
            raise _Unreadable(
                f"{self.name} was saved by a newer Stereo Inspector, in format "
                f"{content['version']}; this one reads up to format {FORMAT_VERSION}.",
                "Update the program to open it.",
            )
        manifest: _Manifest = decode(_Manifest, content, self._array)
        own_limits = (e.limits for shot in manifest.pairs for e in shot.entries)
        if not plausible(encode([manifest.limits, *own_limits], str)):
            raise ValueError("impossible limits")
        shots = []
        for done, stored in enumerate(manifest.pairs):
            progress(done / len(manifest.pairs), "Reading the photos")
            shots.append(self._shot(stored))
        return Inspection(
            tuple(shots),
            manifest.limits,
            manifest.part,
            manifest.operator,
            manifest.notes,
            manifest.time,
            manifest.software_version,
        )

    def _shot(self, stored: _StoredShot) -> Shot:
        settings = stored.settings
        known = settings.method in METHODS and set(settings.corrections) <= set(CORRECTIONS)
        if not (known and min(stored.white) > 0 and stored.rig_uncertainty >= 0):
            raise ValueError("impossible settings")
        pair = decode_pair([PhotoFile(p.name, self._member(p.member)) for p in stored.photos])
        self.spend_on(pair)
        if stored.exchanged:
            pair = swapped(pair)
        left, right = (
            replace(photo, white=white)
            for photo, white in zip((pair.left, pair.right), stored.white, strict=True)
        )
        return Shot(
            stored.name,
            replace(pair, left=left, right=right),
            parse_rig(self._member(stored.rig, LARGEST_MANIFEST_MB).decode()),
            settings,
            stored.rig_uncertainty,
            stored.imported_disparity,
            tuple(map(_checked, stored.entries)),
        )

    def _array(self, member: str) -> Array:
        values = np.lib.format.read_array(io.BytesIO(self._member(member)), allow_pickle=False)
        if values.dtype.kind not in "fiub":
            raise ValueError("not numbers")
        return values

    def _member(self, member: str, limit_mb: int | None = None) -> bytes:
        listed = self.archive.getinfo(member)
        self.spend(listed.file_size, limit_mb)
        if listed.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("a method whose output cannot be bounded")
        with self.archive.open(listed) as stream:
            return stream.read(listed.file_size + 1)


def _checked(entry: Entry) -> Entry:
    """Turn a result that no tool could have given into a refusal, and keep the rest."""
    result, tool = entry.result, entry.annotation.tool
    grid, profile = result.depth_grid, result.profile
    paths = [result.outline_xy, *result.reference_region_xy, grid.outline_mm if grid else None]
    sound = (
        result.tool == tool
        and plausible(encode(result, lambda array: ""))
        and all(path is None or path.shape[1:] == (2,) for path in paths)
        and (result.points_mm is None or result.points_mm.shape[1:] == (3,))
        and (grid is None or (grid.depth_mm.ndim == 2 and grid.pitch_mm > 0))
        and (
            profile is None
            or {column.shape for column in (profile.along_mm, profile.depth_mm, profile.u95_mm)}
            == {(np.isfinite(profile.along_mm).sum(),)}
        )
    )
    damaged = Measurement(tool, "The stored result is damaged. Compute it again.")
    return entry if sound else replace(entry, measurement=damaged)
