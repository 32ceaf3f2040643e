"""Writing `rig.yaml`, an OpenCV FileStorage file that OpenCV 4 reads too."""

from pathlib import Path

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.files import write_bytes
from inspector_app.core.rig import Rig


def _matrix_text(name: str, values: Array) -> str:
    rows, columns = np.atleast_2d(values).shape
    numbers = ", ".join(f"{number:.16e}" for number in values.ravel())
    header = f"{name}: !!opencv-matrix\n   rows: {rows}\n   cols: {columns}\n   dt: d"
    return f"{header}\n   data: [ {numbers} ]"


def rig_text(rig: Rig) -> str:
    lines = ["%YAML:1.0", "---"]
    if rig.image_size:
        lines += [f"image_width: {rig.image_size[0]}", f"image_height: {rig.image_size[1]}"]
    matrices = {
        "K1": rig.left.matrix,
        "D1": rig.left.distortion,
        "K2": rig.right.matrix,
        "D2": rig.right.distortion,
        "R": rig.rotation,
        "T": rig.translation_mm.reshape(3, 1),
    }
    lines += [_matrix_text(name, values) for name, values in matrices.items()]
    lines += ["units: mm"] + ["model: fisheye"] * rig.left.fisheye
    return "\n".join(lines) + "\n"


def write_rig(rig: Rig, path: Path | str) -> None:
    write_bytes(Path(path), rig_text(rig).encode())
