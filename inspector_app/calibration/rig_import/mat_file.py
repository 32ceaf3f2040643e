"""The numbers, texts and structs of a MATLAB file up to version 7.

SciPy's reader ends the whole process on some damaged files, and open work with it.
"""

import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

OBJECT = "a MATLAB object"
_NUMBERS = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8"}
_NUMBERS |= {13: "u8", 16: "u1", 17: "u2", 18: "u4"}
_MATRIX, _COMPRESSED = 14, 15
_STRUCT, _TEXT, _NUMERIC, _OPAQUE = 2, 4, range(6, 16), 17
# A variable that unpacks to more is a picture or a remap table.
_LARGEST_BYTES = 20_000_000


def read_mat(content: bytes) -> dict[str, Any]:
    """Return the variables. Cells and struct arrays are None; a damaged file raises."""
    if content[126:128] != b"IM":
        raise ValueError("not a little-endian MAT-file")
    variables = {}
    for kind, body in _elements(memoryview(content)[128:]):
        if kind == _COMPRESSED:
            unpacker = zlib.decompressobj()
            unpacked = unpacker.decompress(body, _LARGEST_BYTES)
            if len(unpacked) == _LARGEST_BYTES:
                continue
            if not unpacker.eof:
                raise ValueError("a variable is cut short")
            kind, body = next(_elements(memoryview(unpacked)))
        if kind == _MATRIX:
            name, variables[name] = _matrix(body)
    return variables


def _elements(data: memoryview) -> Iterator[tuple[int, memoryview]]:
    while len(data):
        kind, size = struct.unpack_from("<II", data)
        start, end = 8, 8 + size + (-size % 8) * (kind != _COMPRESSED)
        if kind >> 16:  # up to four bytes share their tag's eight
            kind, size, start, end = kind & 0xFFFF, kind >> 16, 4, 8
        if start + size > len(data):
            raise ValueError("an element is cut short")
        yield kind, data[start : start + size]
        data = data[end:]


def _matrix(body: memoryview) -> tuple[str, Any]:
    if not len(body):
        return "", None
    (_, flags), (_, shape), (_, name), *parts = _elements(body)
    if flags[0] == _OPAQUE:  # it has no shape, and its name comes first
        return _text(shape), OBJECT
    sides = np.frombuffer(shape, "<i4")
    value: Any = None
    if flags[0] == _STRUCT and sides.prod() == 1:
        (_, width), (_, names), *fields = parts
        keys = np.frombuffer(names, f"S{struct.unpack('<i', width)[0]}") if fields else ()
        value = {
            _text(key): _matrix(field)[1] for key, (_, field) in zip(keys, fields, strict=True)
        }
    elif flags[0] == _TEXT or flags[0] in _NUMERIC:
        kind, data = parts[0]
        numbers = np.frombuffer(data, "<" + _NUMBERS[kind])
        is_text = flags[0] == _TEXT
        value = _text(numbers.astype("u1").data) if is_text else numbers.reshape(sides, order="F")
    return _text(name), value


def _text(data: bytes | memoryview) -> str:
    return bytes(data).decode("latin-1")
