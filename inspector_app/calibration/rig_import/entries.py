"""Any calibration file's container (YAML, JSON, XML, INI, NPZ, MAT) as one flat table."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import yaml

from inspector_app.calibration.rig_import.mat_file import read_mat
from inspector_app.core.arrays import Array
from inspector_app.core.refusal import Refusal

FORMATS = "OpenCV YAML, XML or NPZ, MATLAB, Bouguet, ROS, Kalibr, ZED or Middlebury"
_DEEPEST = 12
# Anything larger is a remap table or a list of corners.
_LARGEST_ARRAY = 10_000

Key = tuple[str, ...]
Pairs = Iterator[tuple[Key, list[str]]]


@dataclass(frozen=True)
class Entries:
    """One file's values as words, row by row. A key is a path of lower-case letters and digits."""

    name: str
    words: dict[Key, list[str]]

    def __contains__(self, key: Key) -> bool:
        return key in self.words

    def text(self, *key: str) -> str:
        return " ".join(self.words.get(key, []))

    def numbers(self, *key: str, count: int | None = None) -> Array:
        """Return a value's finite numbers, of which there must be `count` if that is given."""
        where = f"'{'/'.join(key)}' in {self.name}"
        if key not in self.words:
            raise damaged(f"There is no {where}.")
        try:
            numbers = np.array(self.words[key], np.float64)
        except ValueError:
            numbers = np.array([np.nan])
        if not (np.abs(numbers) < 1e15).all():
            raise Refusal(
                f"{where} holds something that is not a number.",
                "Write numbers with a decimal point and no unit, or export the file again.",
            )
        if count not in (None, len(numbers)):
            raise damaged(f"{where} has {len(numbers)} numbers instead of {count}.")
        return numbers

    def number(self, *key: str, default: float | None = None) -> float:
        if default is not None and key not in self.words:
            return default
        return float(self.numbers(*key, count=1)[0])


def damaged(cause: str) -> Refusal:
    return Refusal(cause, "The file is incomplete or damaged: copy or export it again.")


def plain(name: object) -> str:
    return re.sub(r"[^a-z0-9]", "", str(name).lower())


def read_entries(name: str, content: bytes) -> Entries:
    """Tell the container by its content, since people rename these files."""
    if not content.strip():
        raise damaged(f"{name} is empty.")
    words: dict[Key, list[str]] = {}
    try:
        for key, values in _pairs(name, content):
            if key[-1:] == ("data",) and len(key) > 1:  # an opencv-matrix, or ROS's
                key = key[:-1]
            # Names such as K1 and k1 differ only in case: the matrix is the one that matters.
            if len(values) > len(words.setdefault(key, values)):
                words[key] = values
            elif len(values) == len(words[key]) and values != words[key]:
                words[key] = ["stated twice"]
    except Refusal:
        raise
    except Exception as error:  # each parser has many errors of its own for a damaged file
        line = getattr(getattr(error, "problem_mark", None), "line", None)
        raise Refusal(
            f"{name} is damaged{f' near line {line + 1}' if line else ''}, or is no calibration.",
            f"Give a whole file from {FORMATS}; save text as UTF-8.",
        ) from error
    return Entries(name, words)


def _pairs(name: str, content: bytes) -> Pairs:
    if content.startswith(b"PK"):
        return _npz(content)
    if content.startswith(b"MATLAB"):
        return _mat(name, content)
    text = "\n".join(content.decode("utf-8-sig", "replace").splitlines())
    if text.lstrip().startswith("<"):
        from xml.etree import ElementTree

        return _xml(ElementTree.fromstring(text.strip()), ())
    if re.search(r"(?im)^[ \t]*(\[(image|stereo)\][ \t]*$|cam0[ \t]*=)", text):
        return _sections(text)
    return _yaml(text)


def _yaml(text: str) -> Pairs:
    """Walk the parser's events, which builds no objects and follows no aliases."""
    # OpenCV's dialect has its own first line, and allows tabs and `key:value`.
    text = re.sub(r"(?m)^ *%YAML.*", "", text.expandtabs(4).replace("\xa0", " "))
    text = re.sub(r"(?m)^( *[\w.]+):(?=\S)", r"\1: ", text)
    path: list[str | None] = []  # per open collection: a mapping's key, "" before it, None in lists
    listed: dict[Key, list[str]] = {}
    for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        if isinstance(event, yaml.CollectionStartEvent):
            path.append("" if isinstance(event, yaml.MappingStartEvent) else None)
            if len(path) > _DEEPEST:
                raise ValueError("nested too deeply")
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            path.pop()
        elif isinstance(event, yaml.ScalarEvent | yaml.AliasEvent) and path:
            word = getattr(event, "value", "alias")
            if path[-1] == "":
                path[-1] = plain(word) or "?"
                continue
            listed.setdefault(tuple(filter(None, path)), []).append(word)
        if path and path[-1] is not None:
            path[-1] = ""
        if None not in path:
            yield from listed.items()
            listed = {}


def _xml(element: Any, key: Key) -> Pairs:
    if len(element) == 0 or element[0].tag == "_":
        yield key, " ".join(element.itertext()).replace('"', " ").split()
    else:
        for child in element:
            yield from _xml(child, (*key, plain(child.tag)))


def _sections(text: str) -> Pairs:
    """Read `[section]`s of `key=values` lines or, in ost.txt, of a name above rows of numbers."""
    section: Key = ()
    found: list[tuple[Key, list[str]]] = []
    for line in (line.partition("#")[0].strip() for line in text.splitlines()):
        name, equals, values = line.partition("=")
        if line.startswith("["):
            section = (plain(line),)
        elif equals:
            matrix = "[" in values
            words = re.sub(r"[\[\];,]", " ", values) if matrix else values.partition(";")[0]
            if matrix and "]" not in values:
                raise ValueError("a matrix is cut short")
            found.append(((*section, plain(name)), words.split()))
        elif line[:1].isalpha():
            found.append(((*section, plain(line)), []))
        elif found and not line.startswith(";"):
            found[-1][1].extend(line.split())
    return iter(found)


def _npz(content: bytes) -> Pairs:
    with np.load(io.BytesIO(content), allow_pickle=False) as archive:
        for member in archive.zip.infolist():
            if member.file_size < 8 * _LARGEST_ARRAY:
                with archive.zip.open(member) as stream:
                    pickled = b"'|O'" in stream.read(256)
                if not pickled:
                    name = member.filename.removesuffix(".npy")
                    yield from _values(archive[name], (plain(name),))


def _mat(name: str, content: bytes) -> Pairs:
    if content.startswith(b"MATLAB 7.3"):
        raise Refusal(
            f"{name} is in MATLAB's version 7.3 format.", "Save it again with the option '-v7'."
        )
    return _values(read_mat(content), ())


def _values(value: Any, key: Key) -> Pairs:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _values(inner, (*key, plain(name)))
    elif isinstance(value, np.ndarray | str):
        array = np.asarray(value)
        if array.dtype.kind in "fiubU" and array.size < _LARGEST_ARRAY:
            yield key, [str(item) for item in array.ravel().tolist()]
