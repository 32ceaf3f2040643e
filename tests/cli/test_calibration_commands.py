import json
import shutil
import subprocess
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

import inspector_app as si
from inspector_app.calibration.finding import find_board
from inspector_app.cli.main import main
from inspector_app.core.photo_files import encode_photo
from tests import scenes

BOARD = si.Board(columns=7, rows=5, pitch_mm=20.0)
OPTIONS = "--board", "7x5", "--square", "20"


def run(*words):
    return main([str(word) for word in words])


@cache
def views():
    return scenes.boards(7, BOARD, scenes.small_pit().rig)


def write_views(folder, left, right=None):
    for number, view in zip((1, 2, 3, 5, 10, 11, 20), views(), strict=True):
        eyes = (
            {left: view.left, right: view.right}
            if right
            else {left: np.hstack([view.left, view.right])}
        )
        for name, pixels in eyes.items():
            path = folder / name.format(number)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(encode_photo(pixels, path.suffix.lower()))
    return folder


@pytest.mark.parametrize(
    "names",
    [
        ("links/pic ({}).JPG", "rechts/pic ({}).JPG"),
        ("camera1.image{}.jpg", "camera2.image{}.jpg"),
        ("{}.png",),
    ],
    ids=["two folders", "prefixes", "side by side"],
)
def test_calibrates_photos_however_they_are_named(names, tmp_path, capsys):
    folder = write_views(tmp_path / "Prüfung 検査", *names)
    if len(names) == 2:
        (folder / names[1].format(2)).unlink()
    assert run("calibrate", folder, *OPTIONS, "--json", "-o", tmp_path / "rig.yaml") == 0
    result = json.loads(capsys.readouterr().out)
    assert result["baseline_mm"] == pytest.approx(35, abs=0.1)
    assert si.read_rig(tmp_path / "rig.yaml").baseline_mm == result["baseline_mm"]
    if len(names) == 2:
        assert names[0].format(2).split("/")[-1] in result["notes"][0]


def test_says_what_was_taken_when_squares_were_counted_and_skips_a_damaged_photo(tmp_path, capsys):
    folder = write_views(tmp_path, "left{}.png", "right{}.png")
    (folder / "right5.png").write_bytes(b"")
    assert (
        run("calibrate", folder, "--board", "8x6", "--square", 20, "-o", tmp_path / "rig.yaml") == 0
    )
    said = capsys.readouterr().out
    assert "taken as: chessboard, 8×6 squares (7×5 corners)" in said and "right5.png" in said
    assert run("calibrate", folder, *OPTIONS, "-o", tmp_path / "rig.yaml") == 1
    assert "--overwrite" in capsys.readouterr().err


def test_photos_with_no_board_write_nothing(tmp_path, capsys):
    photos = scenes.write(scenes.small_pit(), tmp_path)[:2]
    assert run("calibrate", *photos, *OPTIONS, "-o", tmp_path / "new.yaml") == 1
    assert "was not found" in capsys.readouterr().err and not (tmp_path / "new.yaml").exists()


@pytest.mark.parametrize(("printed", "status"), [(1.0, 0), (0.97, 3)])
def test_only_a_known_length_reveals_a_board_printed_at_97_per_cent(
    printed, status, tmp_path, capsys
):
    # The photos show squares of 20 mm: those of a board meant to be larger, printed small.
    described = replace(BOARD, pitch_mm=20 / printed, pitch_uncertainty_mm=0.01)
    calibration = si.calibrate(write_views(tmp_path / "views", "{}.png"), described)
    assert calibration.accuracy.held_out < 0.001
    part, ends = scenes.small_pit(), np.array([[110.0, 30], [290, 210]])
    *photos, rig = scenes.write(part, tmp_path)
    si.write_rig(calibration.rig, rig)
    known = np.linalg.norm(np.diff(part.surface_at(ends)[0], axis=0))
    check = "--verify", *photos, "--ends", "110,30,290,210", "--known", known
    assert run("rig", rig, *check, "-o", rig, "--overwrite") == status
    assert ("too long" in capsys.readouterr().err) == bool(status)
    (kept,) = si.read_rig(rig).verifications
    assert kept.passed == (not status) and kept.measured_mm == pytest.approx(
        known / printed, rel=0.003
    )


def test_a_length_too_short_to_show_anything_verifies_nothing():
    part, ends = scenes.small_pit(), np.array([[110.0, 30], [130, 30]])
    known = np.linalg.norm(np.diff(part.surface_at(ends)[0], axis=0))
    with pytest.raises(si.Refusal, match="longer length"):
        si.verify(si.reconstruct(part.pair, part.rig), ends.tolist(), known)


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs Poppler to render the page")
@pytest.mark.parametrize(
    "board", [si.Board(), si.Board("charuco", 12, 9), si.Board("circles")], ids=str
)
def test_the_printed_board_is_true_to_scale(board, tmp_path, qapp, capsys):
    assert run("board", "--pattern", board.pattern, "-o", tmp_path / "board.pdf") == 0
    assert "A4" in capsys.readouterr().out
    page = subprocess.check_output(["pdftoppm", "-r", "127", "-gray", tmp_path / "board.pdf"])
    xy = find_board(cv2.imdecode(np.frombuffer(page, np.uint8), 0), board).xy
    slopes = [np.polyfit(board.points_mm[:, axis], xy[:, axis], 1)[0] for axis in (0, 1)]
    assert slopes == pytest.approx([127 / 25.4] * 2, rel=3e-4)


def test_impossible_boards_are_refused(tmp_path, capsys):
    for words in (
        ["--board", "2x9"],
        ["--square", "900"],
        ["--pattern", "charuco", "--marker", "25"],
    ):
        assert run("board", *words, "-o", tmp_path / "board.pdf") == 1
    assert not list(tmp_path.iterdir()) and len(capsys.readouterr().err.splitlines()) == 3
