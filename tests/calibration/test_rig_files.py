"""Each format is written here as its own tool writes it, from one known rig."""

import io
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import yaml
from scipy.io import savemat

from inspector_app.calibration.rig_import import Ambiguous, parse_rig, read_rig, understand_rig
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Verification
from inspector_app.core.rig_file import rig_text
from tests.scenes import make_rig

RIG, FISHEYE = make_rig(baseline_mm=60.0), make_rig("fisheye")
K1, D1, K2, D2 = (
    value for lens in (RIG.left, RIG.right) for value in (lens.matrix, lens.distortion)
)
R, T, TURN = RIG.rotation, RIG.translation_mm, RIG.parameters[-6:-3]
PLAIN = {"K1": K1, "D1": D1, "K2": K2, "D2": D2, "R": R, "T": T}
ONE_BASED = np.array([[0, 0, 1], [0, 0, 1], [0, 0, 0]])
OURS = replace(
    RIG,
    covariance=np.cov(np.random.default_rng(0).normal(size=(24, 40))),
    covered_xy=np.array([[10.5, 20], [600, 30], [300, 1e3 / 3]]),
    provenance='Prüfung 検査: "a" \\ #b\n<i>{c}',
    verifications=tuple(
        Verification(f"2026-05-0{n}T06:00:00+02:00", 100.0, 100.1, 0.3, n > 1) for n in (1, 2)
    ),
)


def opencv(values, suffix=".yml"):
    storage = cv2.FileStorage(suffix, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    for key, value in values.items():
        storage.write(key, np.atleast_2d(value) if isinstance(value, np.ndarray) else value)
    return storage.releaseAndGetString()


def binary(save):
    stream = io.BytesIO()
    save(stream)
    return stream.getvalue()


def mat(values):
    return binary(lambda stream: savemat(stream, values, do_compression=True))


def matlab_lens(lens, newer=False):
    matrix = (
        {"K": lens.matrix + ONE_BASED}
        if newer
        else {"IntrinsicMatrix": (lens.matrix + ONE_BASED).T}
    )
    terms = {
        "RadialDistortion": lens.distortion[[0, 1, 4]],
        "TangentialDistortion": lens.distortion[2:4],
    }
    return matrix | terms | {"ImageSize": [480, 640], "WorldUnits": "millimeters"}


def matlab_struct(newer):
    lenses = {
        f"CameraParameters{n}": matlab_lens(x, newer) for n, x in ((1, RIG.left), (2, RIG.right))
    }
    return mat({"s": lenses | {"RotationOfCamera2": R.T, "TranslationOfCamera2": T}})


def matlab_copied(**more):
    lenses = ((1, RIG.left), (2, RIG.right))
    values = {
        f"{k}{n}": v
        for n, lens in lenses
        for k, v in matlab_lens(lens).items()
        if k[0] in "RT" or k[1] == "n"
    }
    return {"a.mat": mat(values | {"R": R.T, "T": T} | more)}


def ros(eye):
    turns_and_projections = cv2.stereoRectify(K1, D1, K2, D2, (640, 480), R, T[:, None] / 1000)
    names = "camera_matrix", "distortion_coefficients", "rectification_matrix", "projection_matrix"
    return dict(
        zip(names, ((K1, K2)[eye], (D1, D2)[eye], *turns_and_projections[eye:4:2]), strict=True)
    )


def ros_yaml(eye):
    matrices = {key: {"rows": len(m), "data": m.ravel().tolist()} for key, m in ros(eye).items()}
    return yaml.dump(
        {"image_width": 640, "image_height": 480, "distortion_model": "plumb_bob"} | matrices
    )


def ost(eye):
    titles = "camera matrix", "distortion", "rectification", "projection"
    blocks = [
        "\n".join([title, *(" ".join(map(str, row)) for row in np.atleast_2d(values))])
        for title, values in zip(titles, ros(eye).values(), strict=True)
    ]
    name = ("left", "right")[eye]
    head = f"# oST version 5.0 parameters\n[image]\nwidth\n640\nheight\n480\n[narrow_stereo/{name}]"
    return "\n\n".join([head, *blocks, ""])


def kalibr(rig):
    cameras = {
        f"cam{number}": {
            "camera_model": "pinhole",
            "distortion_model": "equidistant",
            "distortion_coeffs": lens.distortion.tolist(),
            "intrinsics": lens.parameters[:4].tolist(),
            "resolution": [640, 480],
        }
        for number, lens in enumerate((rig.left, rig.right))
    }
    pose = np.vstack([np.c_[rig.rotation, rig.translation_mm / 1000], [0, 0, 0, 1]])
    cameras["cam1"]["T_cn_cnm1"] = pose.tolist()
    return yaml.dump(cameras)


def zed():
    names, lines = ("fx", "fy", "cx", "cy", "k1", "k2", "p1", "p2", "k3"), []
    for mode in ("VGA", "HD"):
        for eye, lens in (("LEFT", RIG.left), ("RIGHT", RIG.right)):
            lines += [
                f"[{eye}_CAM_{mode}]",
                *map("{}={}".format, names, lens.parameters, strict=False),
            ]
    lines += ["[STEREO]", f"BaseLine={-T[0]}", f"TY={T[1]}", f"TZ={T[2]}"]
    return "\n".join([*lines, *map("{}_VGA={}".format, ("RX", "CV", "RZ"), TURN, strict=False), ""])


def bouguet():
    values = {"om": TURN, "T": T, "nx": 640, "ny": 480}
    for eye, lens in (("left", RIG.left), ("right", RIG.right)):
        parts = np.split(lens.parameters, [2, 4])
        values |= {
            f"{name}_{eye}": part for name, part in zip(("fc", "cc", "kc"), parts, strict=True)
        }
    return mat(values)


def renamed(*names):
    return dict(zip(names, PLAIN.values(), strict=True))


FORMATS = {
    "YAML in two files": {
        "extrinsics.yml": opencv({"R": R, "T": T, "R1": np.eye(3), "P1": np.eye(3, 4)}),
        "intrinsics.yml": opencv({"M1": K1, "D1": D1, "M2": K2, "D2": D2}),
    },
    "a file for each camera": {
        "cam_right.yml": opencv({"K": K2, "D": D2}),
        "cam_left.yml": opencv({"K": K1, "D": D1}),
        "stereo.yml": opencv({"R": R, "T": T}),
    },
    "XML": {
        "a.xml": opencv(
            renamed("cameraMatrixL", "distL", "cameraMatrixR", "distR", "rot", "trans"), ".xml"
        )
    },
    "JSON in metres": {
        "a.json": json.dumps({k: v.tolist() for k, v in (PLAIN | {"T": T / 1000}).items()})
    },
    "counted from 0": {
        "a.yml": opencv(renamed("K0", "dist0", "K1", "dist1", "R", "T") | {"R": TURN})
    },
    "NPZ": {
        "a.npz": binary(
            lambda s: np.savez(
                s,
                **renamed("mtx_left", "dist_left", "mtx_right", "dist_right", "R", "T"),
                notes=None,
            )
        )
    },
    "saved by Notepad": {"a.txt": "\ufeff" + rig_text(OURS).replace("\n", "\r\n")},
    "MATLAB struct": {"a.mat": matlab_struct(newer=False)},
    "MATLAB struct since R2022b": {"a.mat": matlab_struct(newer=True)},
    "MATLAB values with E": matlab_copied(E=np.cross(T, R.T).T),
    "Bouguet": {"a.mat": bouguet()},
    "ROS": {"b.yaml": ros_yaml(1), "a.yaml": ros_yaml(0)},
    "ost.txt": {"ost.txt": ost(0) + ost(1)},
}


@pytest.fixture
def saved(tmp_path):
    def save(files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        return [tmp_path / name for name in files]

    return save


@pytest.mark.parametrize("name", FORMATS)
def test_reads_each_format_as_the_same_rig(name, saved):
    rig = read_rig(*saved(FORMATS[name]))
    assert rig.parameters == pytest.approx(RIG.parameters, abs=1e-6)
    assert rig.image_size in (None, (640, 480)) and not rig.left.fisheye


def test_reads_kalibr_and_middlebury(saved):
    rig = read_rig(*saved({"camchain.yaml": kalibr(FISHEYE)}))
    assert rig.left.fisheye and rig.parameters == pytest.approx(FISHEYE.parameters)
    text = "cam0=[700 0 300; 0 700 240; 0 0 1]\ncam1=[700 0 400; 0 700 240; 0 0 1]\ndoffs=100\n"
    rig = read_rig(*saved({"calib.txt": text + "baseline=120\nwidth=640\nheight=480\n"}))
    assert rig.triangulate(np.array([300.0, 240]), np.array([120.0, 240]))[2] == pytest.approx(300)


def test_our_own_file_returns_bit_for_bit_and_opencv_reads_it():
    text = rig_text(OURS)
    rig = parse_rig(text)
    assert rig_text(rig) == text and np.array_equal(rig.covariance, OURS.covariance)
    assert (rig.provenance, rig.verifications) == (OURS.provenance, OURS.verifications)
    storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    assert np.array_equal(storage.getNode("T").mat().ravel(), T)
    assert storage.getNode("units").string() == "mm"


@pytest.mark.parametrize(("divisor", "note"), [(1000, "metres"), (1, "millimetres")])
def test_a_baseline_with_no_unit_is_read_where_plain_and_the_reading_is_shown(divisor, note, saved):
    reading = understand_rig(*saved({"a.yml": opencv(PLAIN | {"T": T / divisor})}))
    assert reading.rig.baseline_mm == pytest.approx(60)
    assert f"read as {note}" in reading.notes[0] and reading.notes[0] in reading.rig.provenance


FISHEYE_VALUES = opencv(
    dict(
        zip(
            PLAIN,
            (*vars(FISHEYE.left).values(),)[:2]
            + (*vars(FISHEYE.right).values(),)[:2]
            + (FISHEYE.rotation, FISHEYE.translation_mm),
            strict=True,
        )
    )
)


@pytest.mark.parametrize(
    ("files", "option", "answer", "true"),
    [
        ({"a.yml": opencv(PLAIN | {"T": T / 10})}, "unit", "cm", RIG),
        (
            {"a.yml": kalibr(replace(FISHEYE, translation_mm=1000 * FISHEYE.translation_mm))},
            "unit",
            "mm",
            FISHEYE,
        ),
        ({"a.yml": FISHEYE_VALUES}, "model", "fisheye", FISHEYE),
        (matlab_copied(), "rotation", "matlab", RIG),
        ({"SN1.conf": zed()}, "size", (672, 376), RIG),
    ],
    ids=["6 of no unit", "50 metres", "four terms", "MATLAB's R", "ZED's modes"],
)
def test_asks_what_is_ambiguous(files, option, answer, true, saved):
    with pytest.raises(Ambiguous, match=f"--{option}") as caught:
        read_rig(*saved(files))
    assert answer in caught.value.choices.values()
    assert read_rig(*saved(files), **{option: answer}).parameters == pytest.approx(true.parameters)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (opencv(PLAIN | {"K1": K1 * [[2], [1], [1]]}), "not plausible"),
        (opencv(PLAIN | {"K1": K1 + np.diag([9, 0], 1)}), "skew"),
        (opencv(PLAIN | {"R": 2 * R}), "not a rotation"),
        (opencv(PLAIN | {"T": 0 * T}), "no distance"),
        (opencv(PLAIN | {"M1": K2}), "more than one left camera matrix"),
        (opencv(PLAIN | {"units": "furlongs"}), "furlongs"),
        (opencv({"K": K1, "D": D1}), "one camera"),
        (opencv({"R": R, "T": T}), "give both"),
        (opencv({"Q": np.eye(4)}), "Remap tables"),
        (zed().replace(".", ","), "--size"),
        (kalibr(FISHEYE).replace("pinhole", "omni"), "not supported"),
        (rig_text(OURS).replace("rig_format: 1", "rig_format: 2"), "newer"),
        (rig_text(OURS).replace("passed: 0", "passed: 1"), "changed since"),
        (rig_text(OURS).encode("utf-16"), "UTF-8"),
        (b"MATLAB 7.3 MAT-file", "-v7"),
        ("[" * 100_000, "damaged"),
        ("", "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 35 else "",
)
def test_refuses_with_the_cause(content, cause, saved):
    with pytest.raises(Refusal, match=cause):
        read_rig(*saved({"a.yml": content}))


def test_another_size_is_refused_naming_both(saved):
    with pytest.raises(Refusal, match="640×480 pixels, not 1280×720"):
        read_rig(*saved({"rig.yaml": rig_text(RIG)}), size=(1280, 720))


def damaged(content, chance):
    start, content = chance.integers(len(content)), bytearray(content)
    kind, span = chance.integers(4), slice(start, start + chance.integers(1, 40))
    if kind == 0:
        del content[start:]
    elif kind == 1:
        del content[span]
    elif kind == 2:
        content[start] ^= 1 << chance.integers(8)
    else:
        content[span] = chance.bytes(len(content[span]))
    return bytes(content)


def test_no_flipped_bit_in_an_uncompressed_mat_file_ends_the_process(saved):
    whole, refusals = binary(lambda stream: savemat(stream, {"s": PLAIN})), 0
    for place in range(128, 400):
        content = whole[:place] + bytes([whole[place] ^ 8]) + whole[place + 1 :]
        try:
            read_rig(*saved({"a.mat": content}))
        except Refusal:
            refusals += 1
    assert refusals > 50


def test_a_damaged_rig_of_ours_is_right_or_refused(saved):
    chance, refusals = np.random.default_rng(0), 0
    for rig in [RIG, FISHEYE, OURS] * 70:
        try:
            found = read_rig(*saved({"rig.yaml": damaged(rig_text(rig).encode(), chance)}))
        except Refusal:
            refusals += 1
        else:
            assert rig_text(replace(found, provenance=rig.provenance)) == rig_text(rig)
    assert refusals > 150


@pytest.mark.parametrize("name", [*FORMATS, "Kalibr", "ZED"])
def test_any_damaged_file_gives_a_rig_or_a_plain_refusal(name, saved):
    """Text from other tools has no checksum, so a changed digit can pass; the pair's rows tell."""
    files = FORMATS.get(name) or {"a": kalibr(FISHEYE) if name == "Kalibr" else zed()}
    chance, path = np.random.default_rng(0), saved(files)[0]
    whole = path.read_bytes()
    for _ in range(25):
        paths = saved(files | {path.name: damaged(whole, chance)})
        try:
            rig = read_rig(*paths, size=(672, 376) if name == "ZED" else None)
        except Refusal as refusal:
            assert refusal.remedy.strip() and "Error" not in str(refusal)
        else:
            assert np.isfinite(rig.parameters).all()
            if path.suffix in (".npz", ".mat"):
                assert rig.parameters == pytest.approx(RIG.parameters)
