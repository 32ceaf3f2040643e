"""Finding a calibration's values under the names that people give them."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from inspector_app.calibration.rig_import.entries import Entries, Key
from inspector_app.core.arrays import Array
from inspector_app.core.refusal import Refusal

# Role -> its names, and the fewest numbers that it has: `k1` alone is no camera matrix.
_OF_AN_EYE = {
    "camera matrix": (
        "k|m|cm|mtx|intrinsics?|(?:cam|camera|intrinsics?)(?:matrix|mat|mtx|intrinsics?)",
        5,
    ),
    "distortion": (
        "d|dc|(?:cam|camera)?dist(?:ort|ortions?)?(?:coe?ff?s?|coefficients?|params|vector)?",
        2,
    ),
    "radial distortion": ("radialdistortion", 2),
    "tangential distortion": ("tangentialdistortion", 2),
    "rectification": ("r|rect|rectification(?:matrix)?", 9),
    "projection": ("p|proj(?:ection)?(?:matrix)?", 12),
}
_OF_THE_RIG = {
    "rotation": "(?:stereo)?(?:r|om|(?:rot|rotation)(?:matrix|mat|vector|ofcamera2)?)(?:stereo)?",
    "translation": "(?:stereo)?(?:t|tra?ns(?:lation)?(?:matrix|vector|vec|ofcamera2)?)(?:stereo)?",
    "essential matrix": "e|essential(?:matrix)?",
    "width": "(?:image|img|frame)?width",
    "height": "(?:image|img|frame)?height",
    "size": "(?:image|img|frame)?size|resolution|dim",
    "unit": "(?:world|length)?units?",
    "model": "(?:distortion|lens)?model",
    "fisheye": "(?:is|use)?fisheye(?:model)?",
}
_EYE = "(?:cam|camera)?(left|right|l|r|0|1|2)(?:cam|camera)?"
_PARENT = re.compile(r"(left|right)|^(?:cam|camera|cameraparameters)(l|r|0|1|2)$")
_SIDES = {"left": "left", "l": "left", "right": "right", "r": "right"}

Place = tuple[Entries, Key]


class Roles:
    """The values of one to three files, by role and by eye ("left", "right" or "")."""

    def __init__(self, files: Sequence[Entries]) -> None:
        self.files = files
        found = [
            (*named, file, key)
            for file in files
            for key in file.words
            if (named := _role(file, key))
        ]
        numbers = sorted({eye for role, eye, *_ in found if role == "camera matrix"} & set("012"))
        if len(numbers) > 2:
            raise Refusal("The calibration holds more than two cameras.", "Export one pair.")
        sides = _SIDES | dict(zip("01" if "0" in numbers else "12", ("left", "right"), strict=True))
        self._places: dict[tuple[str, str], list[Place]] = {}
        for role, eye, file, key in found:
            if role in _OF_AN_EYE:
                eye = sides.get(eye) or (_eye_of_file(file, found) if not eye else "")
            self._places.setdefault((role, eye), []).append((file, key))

    def has(self, role: str, eye: str = "") -> bool:
        return (role, eye) in self._places

    def name(self, role: str, eye: str = "") -> str:
        return self._place(role, eye)[1][-1]

    def text(self, role: str) -> str:
        if not self.has(role):
            return ""
        file, key = self._place(role, "")
        return file.text(*key).lower()

    def numbers(self, role: str, eye: str = "", count: int | None = None) -> Array:
        file, key = self._place(role, eye)
        return file.numbers(*key, count=count)

    def _place(self, role: str, eye: str) -> Place:
        names, what = " and ".join(file.name for file in self.files), f"{eye} {role}".strip()
        if not self.has(role, eye):
            raise Refusal(
                f"There is no {what} in {names}.",
                "A stereo calibration has K1, D1, K2, D2, R and T. If it was saved as two files, "
                "give both; if the file is cut short, copy it again.",
            )
        # A rotation is often saved both as a matrix and as a vector.
        most = max(len(file.words[key]) for file, key in self._places[role, eye])
        places = [
            (file, key) for file, key in self._places[role, eye] if len(file.words[key]) == most
        ]
        if len({_value(*place) for place in places}) > 1:
            keys = ", ".join(f"'{'/'.join(key)}'" for _, key in places[:4])
            raise Refusal(
                f"There is more than one {what} in {names}: {keys}.",
                "Give the files of one calibration, with each value once.",
            )
        return places[0]


def _value(file: Entries, key: Key) -> tuple[object, ...]:
    try:
        return tuple(file.numbers(*key))
    except Refusal:
        return tuple(file.words[key])


def _role(file: Entries, key: Key) -> tuple[str, str] | None:
    if not key:
        return None
    parents = [match for name in key[:-1] if (match := _PARENT.search(name))]
    parent_eye = (parents[-1][1] or parents[-1][2]) if parents else ""
    name, count = key[-1], len(file.words[key])
    # A lone R is the rig's rotation beside a T, and one camera's rectification beside a P.
    rectifies = name == "r" and (*key[:-1], "p") in file and (*key[:-1], "t") not in file
    for role, names in _OF_THE_RIG.items():
        about_board = len(key) > 1 and re.search("board|pattern|target|roi", key[-2])
        pose_of_an_eye = parent_eye and role in ("rotation", "translation")
        if re.fullmatch(names, name) and not (rectifies or about_board or pose_of_an_eye):
            return role, ""
    for role, (names, fewest) in _OF_AN_EYE.items():
        match = re.fullmatch(f"(?:{_EYE})??(?:{names})(?:{_EYE})?", name)
        if match and count >= fewest:
            return role, match[1] or match[2] or parent_eye
    return None


def _eye_of_file(file: Entries, found: Sequence[tuple[str, str, Entries, Key]]) -> str:
    """Tell which camera a file of one camera describes."""
    named = set(re.findall("left|right", PurePath(file.name).stem.lower()))
    if len(named) == 1:
        return named.pop()
    offsets = {
        other.name: bool(other.numbers(*key, count=12)[[3, 7]].any())
        for role, _, other, key in found
        if role == "projection"
    }
    if file.name in offsets and len(set(offsets.values())) == 2:
        return "right" if offsets[file.name] else "left"
    return ""
