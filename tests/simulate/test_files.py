import json
import subprocess
import sys

import cv2
import numpy as np
import pytest

from inspector_app import read_pair, read_rig
from inspector_app.cli.main import main
from inspector_app.core.disparity_files import read_disparity
from inspector_app.core.folders import shipped
from inspector_app.simulate.part import Part
from inspector_app.simulate.sample_scenes import sample_scenes
from inspector_app.simulate.samples import list_samples
from inspector_app.simulate.series import scene_series
from inspector_app.simulate.truth import true_defect


def simulate(kind, folder, *more):
    return main(["simulate", kind, "-o", str(folder), "--size", "160x120", *more])


def test_a_cell_comes_with_its_disparity_and_needles(tmp_path):
    folder = tmp_path / "Prüfung 検査"
    assert simulate("cell", folder, "--count", "2", "--focal", "200") == 0
    assert read_pair(folder / "left/0002.png", folder / "right/0002.png").left.size == (160, 120)
    needle = json.loads((folder / "truth/0002.json").read_text())["needles"][0]
    x, y = np.mean(needle["ends"], axis=0).round().astype(int)
    mask = cv2.imdecode(np.fromfile(folder / "truth/0002-needles.png", np.uint8), 0)
    on_needle = read_disparity(folder / "truth/0002-disparity.pfm")[y, x - 2 : x + 3]
    expected = 200 * read_rig(folder / "rig.yaml").baseline_mm / np.mean(needle["ends_mm"], 0)[2]
    assert on_needle[mask[y, x - 2 : x + 3] > 0].mean() == pytest.approx(expected, rel=0.01)


def test_nothing_is_overwritten_unasked_nor_left_beside_another_rig(tmp_path, capsys):
    assert simulate("board", tmp_path, "--count", "2") == 0
    assert simulate("board", tmp_path, "--count", "2") == 1
    assert "--overwrite" in capsys.readouterr().err
    assert simulate("part", tmp_path, "--overwrite") == 1
    assert "other photos" in capsys.readouterr().err
    assert simulate("board", tmp_path, "--count", "2", "--overwrite", "--pattern", "circles") == 0
    assert "dots" in json.loads((tmp_path / "truth/0001.json").read_text())["board"]


@pytest.mark.parametrize(
    "words",
    ["--count 0", "--seed -1", "--size 9000x9000", "--size 8x8", "--focal 3", "--baseline 900"],
)
def test_impossible_requests_are_refused_before_anything_is_written(tmp_path, words):
    assert simulate("part", tmp_path / "set", *words.split()) == 1
    assert not (tmp_path / "set").exists()


def test_a_hundred_cells_differ_and_share_the_published_rig():
    cells = scene_series("cell", 100)
    assert len({(cell.subject.pose, cell.light) for cell in cells}) == 100
    (rig,) = {cell.rig for cell in cells}
    assert (rig.image_size, rig.left.matrix[0, 0], rig.baseline_mm) == ((955, 579), 336, 80)


def test_the_samples_are_small_and_their_truth_is_that_of_their_scenes():
    assert sum(path.stat().st_size for path in shipped("samples").rglob("*")) < 6e6
    for sample, (title, _, scene) in zip(list_samples(), sample_scenes().values(), strict=True):
        assert (sample.title, sample.thumbnail.is_file()) == (title, True)
        assert read_rig(sample.rig).parameters == pytest.approx(scene.rig.parameters)
        stored = json.loads(sample.rig.with_name("truth.json").read_text())["defects"]
        defects = scene.subject.defects if isinstance(scene.subject, Part) else ()
        for defect, entry, box in zip(defects, stored, sample.boxes, strict=True):
            truth = true_defect(scene, scene.subject, defect)
            assert (box, entry["sizes"]) == (truth.box, pytest.approx(truth.sizes, abs=1e-3))


def test_listing_the_samples_imports_nothing_slow():
    script = (
        "import sys, inspector_app.simulate.samples as s; s.list_samples(); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"open3d", "numba", "numpy"} & set(loaded)
