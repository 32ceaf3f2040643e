"""The cameras that are plugged in."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
from cv2_enumerate_cameras import enumerate_cameras

from inspector_app.capture import v4l2
from inspector_app.capture.setup import Mode
from inspector_app.core.refusal import Refusal

LINUX = sys.platform == "linux"
BACKEND = {"linux": cv2.CAP_V4L2, "win32": cv2.CAP_DSHOW}.get(sys.platform, cv2.CAP_AVFOUNDATION)
_AT = " @ "
# Only Linux tells a camera's modes. Elsewhere these are offered, and what is granted is read back.
_COMMON_MODES = tuple(
    Mode(eyes * width, height)
    for eyes in (1, 2)
    for width, height in ((640, 480), (1280, 720), (1280, 960), (1600, 1200), (1920, 1080))
)


@dataclass(frozen=True)
class Camera:
    index: int  # OpenCV's; it may differ after a restart
    name: str
    port: str
    path: str

    @property
    def key(self) -> str:
        """What to remember a camera by. Identical cameras differ only in their ports."""
        return f"{self.name}{_AT}{self.port}"

    @property
    def modes(self) -> tuple[Mode, ...]:
        return (LINUX and v4l2.modes(self.path)) or _COMMON_MODES


def list_cameras() -> list[Camera]:
    cameras, nodes = [], Counter[tuple[str, str]]()
    for found in sorted(enumerate_cameras(BACKEND), key=lambda found: found.index):
        path = found.path or ""
        name, port = (LINUX and v4l2.name_and_port(path)) or (found.name, path)
        # One device may have several nodes, as for colour and infrared.
        nodes[name, port] += 1
        port = f"{port} #{nodes[name, port]}" if nodes[name, port] > 1 else port
        cameras.append(Camera(found.index, name, port, path))
    return cameras


def cameras_called(wishes: Sequence[str]) -> list[Camera]:
    """Return one or two cameras, each given by its number or by a part of its name."""
    cameras, chosen = list_cameras(), []
    for wish in wishes:
        named = [c for c in cameras if wish.casefold() in c.name.casefold()]
        fitting = [c for c in cameras if str(c.index) == wish] if wish.isdigit() else named
        if len(fitting) != 1:
            raise Refusal(
                f"{'Several cameras are' if fitting else 'No camera is'} called '{wish}'.",
                "List the cameras, and give one's number.",
            )
        chosen += fitting
    if len(set(chosen)) != len(chosen) or len(chosen) > 2:
        raise Refusal("These are not two eyes.", "Give one side-by-side camera, or two cameras.")
    return chosen


def name_in(key: str) -> str:
    return key.rsplit(_AT, 1)[0]


def find_cameras(keys: Sequence[str], cameras: Sequence[Camera]) -> list[Camera | None]:
    """Return each key's camera: the one in its port, or else a spare one of the same name."""
    by_key = {camera.key: camera for camera in cameras}
    found = [by_key.pop(key, None) for key in keys]
    for place, key in enumerate(keys):
        if found[place] is None:
            spare = next((other for other in by_key if name_in(other) == name_in(key)), "")
            found[place] = by_key.pop(spare, None)
    return found
