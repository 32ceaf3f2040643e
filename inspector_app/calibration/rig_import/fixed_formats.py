"""Formats whose names and conventions are fixed by one tool."""

from collections.abc import Callable

import cv2
import numpy as np

from inspector_app.calibration.rig_import.draft import (
    Ambiguous,
    Answers,
    Draft,
    camera_matrix,
    image_size,
)
from inspector_app.calibration.rig_import.entries import Entries, damaged
from inspector_app.core.arrays import Array
from inspector_app.core.lens import Lens
from inspector_app.core.refusal import Refusal

_EYES = ("left", "right")
_ZED_MODES = {
    "2k": (2208, 1242),
    "fhd1200": (1920, 1200),
    "fhd": (1920, 1080),
    "hd": (1280, 720),
    "svga": (960, 600),
    "vga": (672, 376),
}

Reader = Callable[[Entries, Answers], Draft]


def reader_for(file: Entries) -> Reader | None:
    signs: dict[tuple[str, ...], Reader] = {
        ("cam0", "intrinsics"): _kalibr,
        ("cam0",): _middlebury,
        ("stereo", "baseline"): _zed,
        ("fcleft",): _bouguet,
    }
    return next((reader for key, reader in signs.items() if key in file), None)


def _kalibr(file: Entries, answers: Answers) -> Draft:
    lenses = []
    for camera in ("cam0", "cam1"):
        projection, model = file.text(camera, "cameramodel"), file.text(camera, "distortionmodel")
        if not (projection and model):
            raise damaged(f"{file.name} does not describe a camera '{camera}'.")
        fisheye = model in ("equidistant", "equi")
        if projection != "pinhole" or not (fisheye or model in ("radtan", "none")):
            raise Refusal(
                f"Kalibr's lens model '{projection}-{model}' is not supported.",
                "Calibrate with pinhole-radtan or pinhole-equi.",
            )
        terms = np.zeros(4) if model == "none" else file.numbers(camera, "distortioncoeffs")
        matrix = camera_matrix(*file.numbers(camera, "intrinsics", count=4))
        lenses.append(Lens(matrix, terms, fisheye))
    size, other = (image_size(*file.numbers(c, "resolution", count=2)) for c in ("cam0", "cam1"))
    if size != other or lenses[0].fisheye != lenses[1].fisheye:
        raise Refusal(
            f"The cameras in {file.name} differ in resolution or lens model.",
            "Calibrate both with the same.",
        )
    pose = _kalibr_pose(file)
    notes = ["Of its cameras, cam0 and cam1 were taken."] * (("cam2", "intrinsics") in file)
    return Draft("Kalibr", lenses, pose[:3, :3], pose[:3, 3], size, "m", notes=notes)


def _kalibr_pose(file: Entries) -> Array:
    def transform(camera: str, name: str) -> Array:
        return file.numbers(camera, name, count=16).reshape(4, 4)

    if ("cam1", "tcncnm1") not in file and ("cam1", "tcamimu") in file:
        return transform("cam1", "tcamimu") @ np.linalg.pinv(transform("cam0", "tcamimu"))
    if ("cam1", "tcncnm1") not in file and ("cam1", "timucam") in file:
        return np.linalg.pinv(transform("cam1", "timucam")) @ transform("cam0", "timucam")
    return transform("cam1", "tcncnm1")


def _middlebury(file: Entries, answers: Answers) -> Draft:
    left, right = (file.numbers(camera, count=9).reshape(3, 3) for camera in ("cam0", "cam1"))
    if abs(right[0, 2] - left[0, 2] - file.number("doffs")) > 0.05:
        raise damaged(f"In {file.name}, doffs is not the distance between the principal points.")
    lenses = [Lens(matrix, np.zeros(5)) for matrix in (left, right)]
    translation = np.array([-file.number("baseline"), 0, 0])
    size = image_size(file.number("width"), file.number("height"))
    return Draft("Middlebury", lenses, np.eye(3), translation, size, "mm")


def _zed(file: Entries, answers: Answers) -> Draft:
    modes = {size: mode for mode, size in _ZED_MODES.items() if (f"leftcam{mode}", "fx") in file}
    if not modes:
        raise damaged(f"{file.name} describes no camera mode.")
    size = next(iter(modes)) if len(modes) == 1 else answers.size
    if size not in modes:
        raise Ambiguous(
            f"{file.name} holds a calibration for each of several sizes of one eye's photo.",
            "size",
            {f"{width}×{height}": (width, height) for width, height in modes},
        )
    mode = modes[size]
    lenses = [_zed_lens(file, eye, mode) for eye in _EYES]
    turn = np.array([file.number("stereo", axis + mode) for axis in ("rx", "cv", "rz")])
    offsets = [
        file.number("stereo", axis + mode, default=file.number("stereo", axis, default=0))
        for axis in ("ty", "tz")
    ]
    translation = np.array([-file.number("stereo", "baseline"), *offsets])
    both = ("leftdisto", "k1") in file and (f"leftcam{mode}", "k1") in file
    notes = ["The mode's own distortion terms were used, not the DISTO sections."] * both
    name, rotation = f"ZED, mode {mode.upper()}", cv2.Rodrigues(turn)[0]
    return Draft(name, lenses, rotation, translation, size, "mm", notes=notes)


def _zed_lens(file: Entries, eye: str, mode: str) -> Lens:
    section = f"{eye}cam{mode}"
    matrix = camera_matrix(*(file.number(section, name) for name in ("fx", "fy", "cx", "cy")))
    source = section if (section, "k1") in file else f"{eye}disto"
    # Four radial terms and no tangential ones are a fisheye's.
    fisheye = (source, "k4") in file and (source, "p1") not in file
    names = ["k3", "k4"] if fisheye else ["p1", "p2", "k3"]
    names += ["k4", "k5", "k6"] * (not fisheye and (source, "k4") in file)
    terms = [file.number(source, "k1"), file.number(source, "k2")]
    terms += [file.number(source, name, default=0) for name in names]
    return Lens(matrix, np.array(terms), fisheye)


def _bouguet(file: Entries, answers: Answers) -> Draft:
    lenses = []
    for eye in _EYES:
        (fx, fy), (cx, cy) = (file.numbers(name + eye, count=2) for name in ("fc", "cc"))
        matrix = camera_matrix(fx, fy, cx, cy, fx * file.number("alphac" + eye, default=0))
        lenses.append(Lens(matrix, file.numbers("kc" + eye, count=5)))
    rotation = cv2.Rodrigues(file.numbers("om", count=3))[0]
    size = image_size(file.number("nx"), file.number("ny")) if ("nx",) in file else None
    return Draft("Bouguet's toolbox", lenses, rotation, file.numbers("t", count=3), size, "mm")
