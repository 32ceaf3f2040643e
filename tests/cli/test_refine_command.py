import cv2
import numpy as np
import pytest

from inspector_app import read_disparity, refine, write_disparity
from inspector_app.cli.main import main
from tests.stereo.refine.scenes import NEAR_PX, SHAPE, WALL_PX, layered, line_cover, wall


@pytest.fixture
def scene(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene = layered(wall(), (line_cover((90, 20), (115, 100), 3), 40, NEAR_PX))
    cv2.imwrite("left.png", scene.left)
    cv2.imwrite("right.png", scene.right)
    write_disparity("given.png", np.full(SHAPE, WALL_PX))
    return scene


def run(*words):
    return main(["refine", "left.png", "right.png", "--disparity", "given.png", *words])


def test_the_command_gives_what_python_gives(scene, capsys):
    assert run("-o", "out.pfm", "--classes", "classes.png") == 0
    expected = refine(scene.left, scene.right, read_disparity("given.png"))
    np.testing.assert_array_equal(read_disparity("out.pfm"), expected.disparity)
    np.testing.assert_array_equal(cv2.imread("classes.png", cv2.IMREAD_UNCHANGED), expected.classes)
    assert expected.disparity[60, 102] == pytest.approx(NEAR_PX, abs=0.5)
    assert f"{np.count_nonzero(expected.classes == 3)} px" in capsys.readouterr().out


def test_a_skipped_class_is_left_as_it_was(scene):
    assert run("-o", "out.npy", "--skip", "small-object") == 0
    assert read_disparity("out.npy")[60, 102] == WALL_PX


def test_refusals_write_nothing(scene, tmp_path, capsys):
    before = (tmp_path / "given.png").read_bytes()
    assert run("-o", "given.png") == 1
    assert (tmp_path / "given.png").read_bytes() == before
    write_disparity("given.png", 16 * np.full(SHAPE, WALL_PX))
    assert run("-o", "out.pfm") == 1
    assert "16 times" in capsys.readouterr().err
    assert not (tmp_path / "out.pfm").exists()
