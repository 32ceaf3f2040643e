"""Frozen dataclasses to JSON values and back, checked against their type annotations.

Arrays do not go in the JSON: each is handed to a callback, and its name is kept in its place.
"""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from inspector_app.core.arrays import Array

_hints = cache(get_type_hints)


def encode(value: Any, keep_array: Callable[[Array], str]) -> Any:
    if isinstance(value, np.ndarray):
        return keep_array(value)
    if isinstance(value, np.generic):
        return value.item()
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: encode(item, keep_array) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [encode(item, keep_array) for item in value]
    return value


def decode(kind: Any, value: Any, fetch_array: Callable[[str], Array]) -> Any:
    """Rebuild a value of type `kind`; raise TypeError or ValueError where it is no such thing.

    A field that the JSON lacks takes its default, which is how older files open.
    """
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        (present,) = (part for part in parts if part is not NoneType)
        return None if value is None else decode(present, value, fetch_array)
    if kind == Array:
        return fetch_array(_expect(value, str))
    if isinstance(kind, type) and is_dataclass(kind):
        hints, given = _hints(kind), _expect(value, dict)
        return kind(**{name: decode(hints[name], given[name], fetch_array) for name in given})
    if origin in (Mapping, dict):
        items = _expect(value, dict).items()
        return {key: decode(parts[1], item, fetch_array) for key, item in items}
    if origin is tuple:
        kinds = parts[:1] * len(value) if parts[-1] is ... else parts
        typed = zip(kinds, _expect(value, list), strict=True)
        return tuple(decode(part, item, fetch_array) for part, item in typed)
    if origin is Literal:
        return parts[parts.index(value)]
    return float(value) if kind is float and type(value) is int else _expect(value, kind)


def plausible(value: Any) -> bool:
    """Tell whether every number in a JSON value is finite, and small enough to compute with."""
    if isinstance(value, dict | list):
        return all(map(plausible, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, float) or abs(value) < 1e15


def _expect(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError(f"expected {kind.__name__}, found {type(value).__name__}")
    return value
