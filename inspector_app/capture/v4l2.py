"""What a Linux camera can do, which OpenCV does not tell. Layouts are from `linux/videodev2.h`."""

import os
import struct
from collections.abc import Iterator
from itertools import count
from typing import Any

from inspector_app.capture.setup import Mode

# Each request's direction (2 reads, 3 reads and writes), number and structure.
_CAPABILITY = 2, 0, "16s32s32s6I"
_FRAME_SIZE = 3, 74, "I4s9I"
_FRAME_INTERVAL = 3, 75, "I4s11I"
_CONTROL = 3, 36, "2I32s4i3I"
_CONTROL_IDS = {"exposure": 0x9A0902, "gain": 0x980913, "focus": 0x9A090A}
_DISCRETE = _DISABLED = 1
_ENOUGH_FPS = 30


def name_and_port(path: str) -> tuple[str, str] | None:
    """Return a camera's name and the USB port that it is plugged into."""
    found = _ask(path, _CAPABILITY, "")
    if found is None:
        return None
    name, port = (text.split(b"\0")[0].decode(errors="replace") for text in found[1:3])
    return name, port


def modes(path: str) -> tuple[Mode, ...]:
    """Return a mode for each size, MJPG's where there is one."""
    by_size = {}
    for code in b"GREY", b"YUYV", b"MJPG":
        for _, _, kind, width, height, *_ in _listed(path, _FRAME_SIZE, "4s", code):
            intervals = _listed(path, _FRAME_INTERVAL, "4s2I", code, width, height)
            rates = [interval[6] / interval[5] for interval in intervals if interval[5]]
            if kind == _DISCRETE:
                fps = min(rates, key=lambda rate: abs(rate - _ENOUGH_FPS), default=_ENOUGH_FPS)
                by_size[width, height] = Mode(width, height, fps)
    return tuple(by_size[size] for size in sorted(by_size))


def control_range(path: str, name: str) -> tuple[int, int] | None:
    found = _ask(path, _CONTROL, "I", _CONTROL_IDS[name])
    return None if found is None or found[7] & _DISABLED else (found[3], found[4])


def _listed(path: str, request: tuple[int, int, str], layout: str, *given: Any) -> Iterator[Any]:
    for index in count():
        found = _ask(path, request, f"I{layout}", index, *given)
        if found is None:
            return
        yield found


def _ask(path: str, request: tuple[int, int, str], layout: str, *given: Any) -> Any:
    """Return the driver's answer to a structure that begins with `given`, or None."""
    import fcntl

    direction, number, whole = request
    buffer = bytearray(struct.calcsize(whole))
    struct.pack_into(layout, buffer, 0, *given)
    try:
        node = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            fcntl.ioctl(node, direction << 30 | len(buffer) << 16 | ord("V") << 8 | number, buffer)
        finally:
            os.close(node)
    except OSError:
        return None
    return struct.unpack(whole, buffer)
