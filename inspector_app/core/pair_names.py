"""Which photo files make pairs, from their names alone.

A name is cut into words and numbers. Two files are a pair when they differ only in what names
the eye: left and right in the usual spellings, a camera's number, or the folder.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from inspector_app.core.refusal import Refusal

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".mpo")
MOST_FILES = 100_000

_EYE_WORDS = (
    ("left", "right"),
    ("links", "rechts"),
    ("gauche", "droite"),
    ("izquierda", "derecha"),
    ("左", "右"),
    ("l", "r"),
)
_CAMERA_WORDS = ("cam", "camera", "kamera", "eye", "sensor", "view", "im")
# Words break at a change of case, so that StereoLeft and imgL show their eye.
_TOKEN = re.compile(r"\d+|[左右]|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_A-Za-z左右]+")

Words = tuple[str, ...]
# An eye's name and what is left of the file's name without it; None where it names no eye.
Reading = tuple[str, Words] | None


@dataclass(frozen=True)
class PairFiles:
    """Two files or, with no `right`, one that holds both eyes."""

    left: Path
    right: Path | None = None

    @property
    def paths(self) -> tuple[Path, ...]:
        return (self.left,) if self.right is None else (self.left, self.right)


@dataclass(frozen=True)
class Pairing:
    pairs: tuple[PairFiles, ...]  # in the order of their numbers
    leftovers: tuple[Path, ...] = ()  # photos whose other eye is missing


def find_pairs(paths: Iterable[Path | str]) -> Pairing:
    """Pair the photos among files and in folders, subfolders included.

    Where no name tells an eye, two folders are the two eyes in the order given, and any other
    photos are each taken as one frame that holds both eyes.
    """
    given = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (links keep their names)
    files = list(dict.fromkeys(file for path in given for file in _photos_in(path)))
    if not files:
        raise Refusal(
            f"There are no photos in {', '.join(map(str, given))}.",
            f"Choose a folder with {', '.join(PHOTO_SUFFIXES)} files.",
        )
    root = os.path.commonpath([file.parent for file in files])
    names = {file: _words(str(file.with_suffix(""))[len(root) :]) for file in files}
    pairs = _pairs_by_eye(names) or _pairs_by_folder(files)
    if not pairs:
        pairs = [PairFiles(file) for file in files]
    paired = {path for pair in pairs for path in pair.paths}
    return Pairing(
        tuple(sorted(pairs, key=lambda pair: _natural(names[pair.left]))),
        tuple(file for file in files if file not in paired),
    )


def find_partner(path: Path) -> PairFiles | None:
    """Return the pair that one eye's file belongs to, where its name or its folder's tells."""
    path = Path(os.path.abspath(path))  # noqa: PTH100
    for folders in ([path.parent], _twin_folders(path.parent)):
        files = [file for folder in folders for file in _listing(folder) if is_photo(file)]
        names = {file: _words(f"{file.parent.name}/{file.stem}") for file in files}
        for pair in _pairs_by_eye(names, wanted=path, strict=True):
            return pair
    return None


def pair_name(left: Path) -> str:
    """Name a pair after its left file, less the eye: part7_L is part7, and left its folder."""
    eye = r"(?:left|right|links|rechts|[lr左右]|im[01])"
    name = re.sub(rf"^{eye}(?:[\W_]+|$)(?=\d|$)|[\W_]+{eye}$", "", left.stem, count=1, flags=re.I)
    return name or left.absolute().parent.name or left.stem


def _listing(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError:
        return []


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES


def _photos_in(path: Path) -> list[Path]:
    if not path.exists():
        raise Refusal(f"{path} does not exist.", "Check its name.")
    if not path.is_dir():
        return [path] if is_photo(path) else []
    found: list[Path] = []
    seen = 0
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        found += [Path(folder, name) for name in sorted(names) if not name.startswith(".")]
        seen += len(names) + 1
        if seen > MOST_FILES:
            raise Refusal(
                f"{path} holds more than {MOST_FILES:,} files.", "Choose the photos' own folder."
            )
    return list(filter(is_photo, found))


def _twin_folders(folder: Path) -> list[Path]:
    """Return a folder with its neighbour whose name differs only in the eye."""
    names = {path: _words(path.name) for path in _listing(folder.parent) if path.is_dir()}
    return [path for pair in _pairs_by_eye(names, folder, strict=True) for path in pair.paths]


def _words(name: str) -> Words:
    words = []
    for token in _TOKEN.findall(name):
        # Also where nothing sets it off, as in leftcam; but bright is not right.
        words += re.split(r"(left|(?<![bf])right)", token.lower())
    return tuple(str(int(word)) if word.isdecimal() else word for word in words if word)


def _natural(words: Words) -> Words:
    return tuple(word.zfill(24) if word.isdecimal() else word for word in words)


def _by_eye_word(words: Words, eyes: tuple[str, str], *, last_only: bool) -> Reading:
    """With `last_only`, earlier sides belong to the part, as in left_wing_R."""
    places = [i for i, word in enumerate(words) if word in eyes]
    if not places or not (last_only or len({words[i] for i in places}) == 1):
        return None
    eye = str(eyes.index(words[places[-1]]))
    if last_only:
        return eye, words[: places[-1]] + words[places[-1] + 1 :]
    return eye, tuple(word for word in words if word not in eyes)


def _by_camera_number(words: Words) -> Reading:
    places = [i for i in range(1, len(words)) if words[i - 1] in _CAMERA_WORDS]
    places = [i for i in places if len(words[i]) == 1]
    if not places:
        return None
    eye = words[places[0]]
    return eye, tuple(word for i, word in enumerate(words) if not (i in places and word == eye))


def _readers() -> list[Callable[[Words], Reading]]:
    by_word = [
        lambda words, eyes=eyes, last=last: _by_eye_word(words, eyes, last_only=last)
        for last in (False, True)
        for eyes in _EYE_WORDS
    ]
    return [*by_word, _by_camera_number]


def _pairs_by_eye(
    names: dict[Path, Words], wanted: Path | None = None, *, strict: bool = False
) -> list[PairFiles]:
    """Take the reading of the names that makes most pairs, or that pairs the file `wanted`."""
    best: list[PairFiles] = []
    for read in _readers():
        eyes: dict[str, dict[Path, Words]] = defaultdict(dict)
        for file, words in names.items():
            if reading := read(words):
                eyes[reading[0]][file] = reading[1]
        if len(eyes) == 2:
            left, right = (eyes[eye] for eye in sorted(eyes))
            pairs = _match(left, right, strict=strict)
            pairs = [pair for pair in pairs if wanted is None or wanted in pair.paths]
            best = max(best, pairs, key=len)
    return best


def _pairs_by_folder(files: Sequence[Path]) -> list[PairFiles]:
    folders: dict[Path, dict[Path, Words]] = defaultdict(dict)
    for file in files:
        folders[file.parent][file] = _words(file.stem)
    if len(folders) != 2:
        return []
    left, right = folders.values()
    return _match(left, right, strict=False)


def _match(left: dict[Path, Words], right: dict[Path, Words], *, strict: bool) -> list[PairFiles]:
    """Match names that are alike; unless `strict`, also by their numbers alone.

    A name that two files of one eye share pairs nothing, unless their formats tell them apart.
    """
    keys: list[Callable[[Path, Words], Words]] = [
        lambda file, words: (*words, file.suffix.lower()),
        lambda file, words: words,
        # A camera's own number may stand beside the eye: left/camera1.image7.
        lambda file, words: (_by_camera_number(words) or ("", words))[1],
    ]
    left, right = dict(left), dict(right)
    pairs = [pair for key in keys for pair in _take_matches(left, right, key)]
    if pairs or strict:
        return pairs
    return _take_matches(left, right, lambda file, words: tuple(filter(str.isdecimal, words)))


def _take_matches(
    left: dict[Path, Words], right: dict[Path, Words], key: Callable[[Path, Words], Words]
) -> list[PairFiles]:
    """Remove and return the files whose key occurs once in each eye."""
    groups: dict[Words, tuple[list[Path], list[Path]]] = defaultdict(lambda: ([], []))
    for eye, names in enumerate((left, right)):
        for file, words in names.items():
            groups[key(file, words)][eye].append(file)
    found = [(a[0], b[0]) for a, b in groups.values() if len(a) == len(b) == 1]
    for left_file, right_file in found:
        del left[left_file], right[right_file]
    return [PairFiles(*files) for files in found]
