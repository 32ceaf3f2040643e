"""Clouds and meshes as binary PLY, and meshes as STL.

Open3D's writer drops a mesh's extra attributes and only warns when a write fails.
"""

from pathlib import Path

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.files import replacing
from inspector_app.stereo.cloud import Cloud

_PLY_TYPES = {"<f4": "float", "|u1": "uchar"}
_FRAME = "millimetres, left camera frame: x right, y down, z forward"
# A face whose longest edge is this many pixel footprints bridges two surfaces.
_LONGEST_EDGE = 8


def triangles(cloud: Cloud, focal_px: float) -> Array:
    """Join the points of neighbouring pixels into faces (F, 3) that look at the camera."""
    columns, rows = ((cloud.rectified_xy - cloud.rectified_xy.min(axis=0)) // cloud.step).T
    index = np.full((rows.max() + 1, columns.max() + 1), -1, np.int32)
    index[rows, columns] = np.arange(len(rows))
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, :-1], index[1:, 1:]
    faces = np.stack([a, c, b, b, c, d], axis=-1).reshape(-1, 3)
    faces = faces[(faces[:, 0] >= 0) & (faces[:, 1] >= 0) & (faces[:, 2] >= 0)]
    first, second, third = np.linalg.norm(cloud.points_mm, axis=1)[faces.T]
    nearest = np.minimum(np.minimum(first, second), third)
    farthest = np.maximum(np.maximum(first, second), third)
    return faces[farthest - nearest < _LONGEST_EDGE * cloud.step / focal_px * nearest]


def write_ply(cloud: Cloud, path: Path, faces: Array | None = None) -> None:
    properties = {
        **dict(zip("xyz", cloud.points_mm.astype("<f4").T, strict=True)),
        **dict(zip(("red", "green", "blue"), cloud.colours.T, strict=True)),
        "sigma_z": cloud.sigma_z_mm.astype("<f4"),
        "class": cloud.classes,
    }
    blocks: list[Array] = [np.rec.fromarrays(list(properties.values()))]
    header = ["ply", "format binary_little_endian 1.0", f"comment {_FRAME}"]
    header.append(f"element vertex {len(cloud.points_mm)}")
    header += [f"property {_PLY_TYPES[v.dtype.str]} {name}" for name, v in properties.items()]
    if faces is not None:
        header += [f"element face {len(faces)}", "property list uchar int vertex_indices"]
        blocks.append(np.rec.fromarrays([np.full(len(faces), 3), faces], dtype="u1, (3,)<i4"))
    _write(path, "\n".join([*header, "end_header\n"]).encode(), blocks)


def write_stl(cloud: Cloud, path: Path, faces: Array) -> None:
    corners = cloud.points_mm[faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    fields = [normals, corners, np.zeros(len(faces))]
    records = np.rec.fromarrays(fields, dtype="(3,)<f4, (3,3)<f4, <u2")
    _write(path, _FRAME.encode().ljust(80) + len(faces).to_bytes(4, "little"), [records])


def _write(path: Path, header: bytes, blocks: list[Array]) -> None:
    with replacing(path) as scratch, scratch.open("wb") as stream:
        stream.writelines([header, *(block.tobytes() for block in blocks)])
