"""`match` and `evaluate`."""

import json

import numpy as np
import pytest

from inspector_app import match, read_pair
from inspector_app.cli.main import main
from inspector_app.core.disparity_files import read_disparity, write_disparity
from tests import scenes


@pytest.fixture
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    left, right, rig = scenes.write(scenes.small_pit("toed-in"), tmp_path)
    write_disparity("truth.pfm", scenes.truth(scenes.small_pit("toed-in")).disparity)
    return [str(left), str(right), "--rig", str(rig)]


def test_match_writes_the_map_and_its_pair(photos, capsys):
    words = ["match", *photos, "-o", "map.pfm", "--rectified", "a.png", "b.png"]
    assert main(words) == 0
    assert np.nanmedian(np.abs(read_disparity("map.pfm") - read_disparity("truth.pfm"))) < 0.05
    assert main(words) == 1 and "--overwrite" in capsys.readouterr().err
    assert main(["match", "a.png", "b.png", "--method=sgbm", "--no-refine", "-o", "sgbm.npy"]) == 0
    pair = read_pair("a.png", "b.png")
    expected = match(pair.left.rgb, pair.right.rgb, method="sgbm").disparity
    np.testing.assert_array_equal(read_disparity("sgbm.npy"), expected)


def test_evaluate_before_and_after(photos, capsys):
    assert main(["evaluate", *photos, "--truth=truth.pfm", "--method=sad", "--json"]) == 0
    before, after = json.loads(capsys.readouterr().out).values()
    assert after["regions"]["non-occluded"]["end_point_px"] < 0.1
    assert after["type_a"]["sigma_px"] < before["type_a"]["sigma_px"]
    assert after["depth_uncertainty"]["distance_mm"] == pytest.approx(250, abs=15)
    assert main(["evaluate", "--disparity=truth.pfm", "--truth=truth.pfm", *photos[2:]]) == 0
    printed = capsys.readouterr().out
    assert "0.00 %" in printed and "sigma 0.000 px" in printed and "U 0 mm" in printed


@pytest.mark.parametrize(
    "words",
    [
        "evaluate --truth=t.pfm",
        "evaluate --truth=t.pfm --disparity=t.pfm --distance=300",
        "match a.png -o m.png --rectified m.png r.png",
        "match a.png -o m.png --rectified l.xyz r.png",
    ],
)
def test_wrong_usage(words):
    with pytest.raises(SystemExit, match="2"):
        main(words.split())
