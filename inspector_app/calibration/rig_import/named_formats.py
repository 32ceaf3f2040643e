"""OpenCV's, MATLAB's and ROS's values, under whatever names they were saved."""

from unicodedata import normalize

import cv2
import numpy as np

from inspector_app.calibration.rig_import.draft import (
    UNIT_NAMES,
    Ambiguous,
    Answers,
    Draft,
    Size,
    image_size,
)
from inspector_app.calibration.rig_import.entries import damaged
from inspector_app.calibration.rig_import.mat_file import OBJECT
from inspector_app.calibration.rig_import.roles import Roles
from inspector_app.core.arrays import Array
from inspector_app.core.lens import Lens
from inspector_app.core.refusal import Refusal

_EYES = ("left", "right")
_FISHEYE = ("fisheye", "equidistant", "kannalabrandt", "kannala_brandt")
_PINHOLE = ("pinhole", "plumb_bob", "rational_polynomial", "radtan", "rational", "standard")


def read_named(roles: Roles, answers: Answers) -> Draft:
    _refuse_known_dead_ends(roles)
    matrices = [roles.numbers("camera matrix", eye, 9).reshape(3, 3) for eye in _EYES]
    transposed = all(matrix[2, :2].all() and not matrix[:2, 2].any() for matrix in matrices)
    matlab = transposed or roles.has("radial distortion", "left")
    if matlab:
        # MATLAB's first pixel is (1, 1), and before R2022b it multiplied row vectors.
        first_pixel = np.array([[0, 0, 1], [0, 0, 1], [0, 0, 0]])
        matrices = [(matrix.T if transposed else matrix) - first_pixel for matrix in matrices]
    notes: list[str] = []
    terms = [_distortion(roles, eye) for eye in _EYES]
    fisheye = not matlab and _is_fisheye(roles, matrices[0], terms, answers, notes)
    lenses = [Lens(k, d, fisheye) for k, d in zip(matrices, terms, strict=True)]
    size = _size(roles, matrices[0])
    if not roles.has("translation") and roles.has("projection", "right"):
        ros = roles.name("projection", "right") in ("p", "projection", "projectionmatrix")
        name, unit = ("ROS camera_info", "m") if ros else ("OpenCV", None)
        return Draft(
            name, lenses, *_pose_from_rectification(roles), size, unit, _unit(roles), notes
        )
    rotation, translation = roles.numbers("rotation"), roles.numbers("translation", count=3)
    if len(rotation) == 3:
        rotation = cv2.Rodrigues(rotation)[0]
    else:
        rotation = roles.numbers("rotation", count=9).reshape(3, 3)
        if matlab and _is_transposed(roles, rotation, translation, transposed, answers):
            rotation = rotation.T
    name = "MATLAB" if matlab else "OpenCV"
    return Draft(name, lenses, rotation, translation, size, None, _unit(roles), notes)


def _refuse_known_dead_ends(roles: Roles) -> None:
    if roles.has("camera matrix", "left"):
        return
    for file in roles.files:
        if [OBJECT] in file.words.values():
            raise Refusal(
                f"{file.name} holds a MATLAB object, which only MATLAB can open.",
                "In MATLAB, run s = toStruct(stereoParams); save('rig.mat', 's'), and give that.",
            )
    if roles.has("camera matrix"):
        raise Refusal(
            "The calibration describes one camera, and does not say that it is the left or right.",
            "Give both cameras' files, with 'left' and 'right' in their names.",
        )
    if not (roles.has("rotation") or roles.has("camera matrix", "right")):
        raise Refusal(
            f"There is no camera matrix in {' and '.join(file.name for file in roles.files)}. "
            "Remap tables and a Q matrix alone do not describe the cameras.",
            "Save K1, D1, K2, D2, R and T from the calibration, or calibrate here.",
        )


def _distortion(roles: Roles, eye: str) -> Array:
    if not roles.has("radial distortion", eye):
        return roles.numbers("distortion", eye)
    radial = roles.numbers("radial distortion", eye)
    tangential = roles.numbers("tangential distortion", eye, 2)
    return np.concatenate([radial[:2], tangential, radial[2:] if len(radial) > 2 else [0]])


def _is_fisheye(
    roles: Roles, matrix: Array, terms: list[Array], answers: Answers, notes: list[str]
) -> bool:
    if roles.text("fisheye") in ("0", "1", "false", "true"):
        return roles.text("fisheye") in ("1", "true")
    if model := roles.text("model") or answers.model:
        if model not in _FISHEYE + _PINHOLE:
            raise Refusal(f"The lens model '{model}' is not supported.", "Use pinhole or fisheye.")
        return model in _FISHEYE
    if roles.has("unit") or any(len(d) != 4 for d in terms) or not np.any(terms):
        return False
    # Both models have four terms. A fisheye is wide, and tangential terms are small.
    if matrix[0, 2] < 0.82 * matrix[0, 0] and np.abs(terms)[:, 2:].max() < 0.01:
        notes.append("The four distortion terms were read as k1, k2, p1, p2: no fisheye.")
        return False
    raise Ambiguous(
        "The lenses have four distortion terms, as both of OpenCV's models do.",
        "model",
        {"Ordinary lens (k1, k2, p1, p2)": "pinhole", "Fisheye (k1 to k4)": "fisheye"},
    )


def _is_transposed(
    roles: Roles, rotation: Array, translation: Array, matrix_transposed: bool, answers: Answers
) -> bool:
    """Tell whether a rotation beside MATLAB's lens values is in MATLAB's older convention."""
    untouched = matrix_transposed or roles.name("camera matrix", "left") == "k"
    if untouched and roles.name("rotation") == "rotationofcamera2":
        return True
    if answers.rotation:
        return answers.rotation == "matlab"
    if np.allclose(rotation, rotation.T, atol=1e-7):
        return False
    if roles.has("essential matrix"):
        essential = roles.numbers("essential matrix", count=9).reshape(3, 3)
        fits = [
            np.allclose(np.cross(translation, r.T).T, essential, 0, 1e-4 * np.abs(essential).max())
            for r in (rotation, rotation.T)
        ]
        if sum(fits) == 1:
            return fits[1]
    raise Ambiguous(
        "The lens values are MATLAB's, but the rotation may or may not have been transposed.",
        "rotation",
        {"Copied from RotationOfCamera2": "matlab", "Transposed, or PoseCamera2.R": "opencv"},
    )


def _pose_from_rectification(roles: Roles) -> tuple[Array, Array]:
    left, right = (roles.numbers("rectification", eye, 9).reshape(3, 3) for eye in _EYES)
    offsets = []
    for eye in _EYES:
        projection = roles.numbers("projection", eye, 12).reshape(3, 4)
        if not np.diag(projection).min() > 0:
            raise damaged(f"The {eye} projection matrix has no focal length.")
        offsets.append(projection[:, 3] / np.diag(projection))
    return right.T @ left, right.T @ (offsets[1] - offsets[0])


def _size(roles: Roles, matrix: Array) -> Size | None:
    if roles.has("width") or roles.has("height"):
        return image_size(*(roles.numbers(side, count=1)[0] for side in ("width", "height")))
    if not roles.has("size") or len(sides := roles.numbers("size")) not in (2, 3):
        return None
    if sides.max() < 40:  # the board's
        return None
    # MATLAB and NumPy put the height first, OpenCV the width: the lens's centre tells which.
    orders = sides[:2], sides[1::-1]
    return image_size(*min(orders, key=lambda size: np.abs(size / 2 - matrix[:2, 2]).sum()))


def _unit(roles: Roles) -> str | None:
    word = normalize("NFKC", roles.text("unit")).strip(" .").replace("meter", "metre")
    for unit, name in UNIT_NAMES.items():
        if word in (unit, name, name[:-1], name[:-2]):
            return unit
    if word:
        raise Refusal(f"The calibration's unit '{word}' is not known.", "Use mm, cm or m.")
    return None
