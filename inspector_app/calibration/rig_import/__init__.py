"""Calibration files, ours and other tools', to a rig."""

from pathlib import Path

import cv2

from inspector_app.core.files import read_bytes
from inspector_app.core.lens import Lens
from inspector_app.core.rig import Rig


def parse_rig(text: str) -> Rig:
    """Read the text of a `rig.yaml`."""
    storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    node = storage.getNode
    fisheye = node("model").string() == "fisheye"
    left, right = (Lens(node(f"K{i}").mat(), node(f"D{i}").mat().ravel(), fisheye) for i in "12")
    size = int(node("image_width").real()), int(node("image_height").real())
    return Rig(left, right, node("R").mat(), node("T").mat().ravel(), size if size[0] > 0 else None)


def read_rig(*paths: Path | str) -> Rig:
    return parse_rig(read_bytes(Path(paths[0]), 500).decode("utf-8-sig"))
