"""Writing `rig.yaml`, an OpenCV FileStorage file that OpenCV 4 reads too."""

import json
import zlib
from pathlib import Path

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.files import write_bytes
from inspector_app.core.rig import Rig

FORMAT_VERSION = 1
# OpenCV refuses a string of more than 4,096 bytes.
_LONGEST_TEXT = 1000


def _matrix_text(name: str, values: Array) -> str:
    rows = [", ".join(f"{number:.16e}" for number in row) for row in np.atleast_2d(values)]
    shape = f"   rows: {len(rows)}\n   cols: {values.shape[-1]}\n   dt: d"
    return f"{name}: !!opencv-matrix\n{shape}\n   data: [ " + ",\n       ".join(rows) + " ]"


def _quoted(text: str) -> str:
    printable = "".join(c if c.isprintable() or c == "\n" else " " for c in text[:_LONGEST_TEXT])
    return json.dumps(printable, ensure_ascii=False)


def _value_lines(rig: Rig) -> list[str]:
    lines = ["units: mm", f"model: {'fisheye' if rig.left.fisheye else 'pinhole'}"]
    if rig.image_size:
        lines += [f"image_width: {rig.image_size[0]}", f"image_height: {rig.image_size[1]}"]
    matrices = {
        "K1": rig.left.matrix,
        "D1": rig.left.distortion,
        "K2": rig.right.matrix,
        "D2": rig.right.distortion,
        "R": rig.rotation,
        "T": rig.translation_mm.reshape(3, 1),
        "covered_xy": rig.covered_xy,
        "covariance": rig.covariance,
    }
    lines += [_matrix_text(name, values) for name, values in matrices.items() if values is not None]
    lines += ["verifications:"] * bool(rig.verifications)
    for check in rig.verifications:
        lengths = (f"{n}: {getattr(check, n):.16e}" for n in ("known_mm", "measured_mm", "u95_mm"))
        fields = f"time: {_quoted(check.time)}", *lengths, f"passed: {int(check.passed)}"
        lines.append(f"   - {{ {', '.join(fields)} }}")
    return lines


def checksum(rig: Rig) -> str:
    """Sum up a rig's values, however their file is laid out, so that a damaged digit shows."""
    return f"crc{zlib.crc32(' '.join(_value_lines(rig)).encode()):08x}"


def rig_text(rig: Rig) -> str:
    """Return the text of `rig.yaml`. Reading it gives the same rig, bit for bit."""
    header = ["%YAML:1.0", "---", f"checksum: {checksum(rig)}", f"rig_format: {FORMAT_VERSION}"]
    return "\n".join([*header, f"provenance: {_quoted(rig.provenance)}", *_value_lines(rig), ""])


def write_rig(rig: Rig, path: Path | str) -> None:
    write_bytes(Path(path), rig_text(rig).encode())
