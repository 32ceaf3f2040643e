"""Rendered scenes as folders of files, with the true disparity where it is wanted."""

import json
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from inspector_app.core.disparity_files import write_disparity
from inspector_app.core.files import make_folder, write_bytes
from inspector_app.core.photo_files import encode_photo
from inspector_app.core.progress import Progress, silent
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig_file import write_rig
from inspector_app.simulate.boards import ShownBoard
from inspector_app.simulate.cell import Cell
from inspector_app.simulate.render import Rendering, render
from inspector_app.simulate.sample_scenes import sample_scenes
from inspector_app.simulate.scene import Scene
from inspector_app.simulate.truth_file import truth_json
from inspector_app.stereo.true_disparity import rectified_truth

_THUMBNAIL = 400, 300


def write_data_set(
    scenes: Sequence[Scene], folder: Path | str, progress: Progress = silent
) -> None:
    """Write scenes of one rig: `rig.yaml`, `left/`, `right/` and `truth/`, numbered from 1."""
    folder = Path(folder)
    names = {f"{n}{'.jpg' if s.sensor.jpeg_quality else '.png'}" for n, s in _numbered(scenes)}
    if any(path.name not in names for path in folder.glob("left/*")):
        raise Refusal(
            f"{folder} holds other photos, which would not fit the new rig.yaml.",
            "Choose an empty folder.",
        )
    for name in "left", "right", "truth":
        make_folder(folder / name)
    write_rig(scenes[0].rig, folder / "rig.yaml")
    for done, (number, scene) in enumerate(_numbered(scenes)):
        progress(done / len(scenes), f"Rendering pair {done + 1} of {len(scenes)}")
        rendering = render(scene)
        for file in rendering.pair.files:
            eye, suffix = file.name.split(".")
            write_bytes(folder / eye / f"{number}.{suffix}", file.content)
        _write_truth(rendering, folder / "truth" / f"{number}.json")
        if not isinstance(scene.subject, ShownBoard):
            _write_maps(rendering, folder / "truth", f"{number}-")


def write_samples(folder: Path | str, progress: Progress = silent) -> None:
    """Render the shipped samples, each into a folder of its own."""
    samples = sample_scenes()
    for done, (name, (title, description, scene)) in enumerate(samples.items()):
        progress(done / len(samples), title)
        rendering, home = render(scene), Path(folder) / name
        make_folder(home)
        for file in rendering.pair.files:
            write_bytes(home / file.name, file.content)
        write_rig(scene.rig, home / "rig.yaml")
        _write_truth(rendering, home / "truth.json", title=title, description=description)
        height, width = rendering.left.shape[:2]
        middle = cv2.getRectSubPix(
            rendering.left, (height * 4 // 3, height), (width / 2, height / 2)
        )
        thumbnail = cv2.resize(middle, _THUMBNAIL, interpolation=cv2.INTER_AREA)
        write_bytes(home / "thumbnail.jpg", encode_photo(thumbnail, ".jpg"))
        if isinstance(scene.subject, Cell):
            write_disparity(home / "true-disparity.png", rectified_truth(rendering).disparity)


def _numbered(scenes: Sequence[Scene]) -> list[tuple[str, Scene]]:
    return [(f"{number:04}", scene) for number, scene in enumerate(scenes, 1)]


def _write_truth(rendering: Rendering, path: Path, **more: str) -> None:
    write_bytes(path, f"{json.dumps(more | truth_json(rendering))}\n".encode())


def _write_maps(rendering: Rendering, folder: Path, prefix: str) -> None:
    truth, subject = rectified_truth(rendering), rendering.scene.subject
    write_disparity(folder / f"{prefix}disparity.pfm", truth.disparity)
    masks = {"visible": truth.visible}
    if isinstance(subject, Cell):
        masks["needles"] = np.isin(truth.meshes, range(len(subject.needles)))
    for name, mask in masks.items():
        write_bytes(folder / f"{prefix}{name}.png", encode_photo(mask * np.uint8(255)))
