import csv
import json
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from inspector_app.core.disparity_files import read_disparity
from inspector_app.core.refusal import Refusal
from inspector_app.inspection.compute import reconstruct_shot
from inspector_app.inspection.exports import export
from inspector_app.inspection.results import results_json
from inspector_app.inspection.tables import table_text
from tests import scenes
from tests.inspection.examples import AWKWARD, invented, measured


@pytest.fixture(scope="module")
def matched():
    return reconstruct_shot(measured().shots[0])


def test_csv_has_values_bounds_limits_and_verdicts(tmp_path):
    export(invented(), tmp_path / "a.CSV")
    with (tmp_path / "a.CSV").open(encoding="utf-8-sig") as stream:
        rows = {(row["name"], row["quantity"]): row for row in csv.DictReader(stream)}
    columns = "value", "U95", "at_least", "minimum", "maximum", "verdict"
    assert {key: [row[c] for c in columns] for key, row in rows.items()} == {
        ("Weld", "length"): ["24.13", "0.1", "", "20", "", "pass"],
        ("Weld", "depth"): ["-1.2", "0.1", "", "", "1.5", "pass"],
        ("Weld", "area"): ["80", "0.1", "", "", "", ""],
        ("Weld", "volume"): [""] * 6,
        ("'@Deep", "depth"): ["", "", "3", "", "1.5", "fail"],
        ("Lost", "depth"): ["", "", "", "", "1.5", "undecided"],
        ("Spot", "z"): ["250", "0.1", "", "", "", ""],
    }
    assert rows["Lost", "depth"]["part"] == f"'{AWKWARD}"
    assert "no texture" in rows["Lost", "depth"]["remarks"]


@pytest.mark.parametrize("name", ["=1", " +1", "\t-1", "\r@a", "a\n=1", "a;=1", "a\t=1", '"=1'])
def test_no_cell_becomes_a_formula_whatever_the_separator(name):
    text = table_text([["first", name]])
    for separator in ",;\t":
        (cells,) = csv.reader(text.splitlines(), delimiter=separator)
        assert not any(cell.strip().startswith(tuple("=+-@")) for cell in cells)


def test_json_has_the_documented_shape(tmp_path):
    export(invented(), tmp_path / "a.json")
    content = json.loads((tmp_path / "a.json").read_bytes())
    weld, deep, lost, spot = content["measurements"]
    assert (content["part"], content["verdict"]) == (AWKWARD, "fail")
    assert weld["reference"] == {"shape": "cylinder", "radius_mm": 57.1}
    assert weld["quantities"]["length"]["U95"] == pytest.approx(0.1)
    assert deep["quantities"] == {"depth": {"at_least": 3, "unit": "mm"}}
    assert (lost["quantities"], lost["verdict"]) == ({}, "undecided")
    assert spot["normal"] == {"direction": [0, 0, -1], "U95_deg": 2.4}


def test_results_that_were_still_missing_are_computed(tmp_path):
    early = replace(measured(), shots=(measured().shots[0].without_results(),))
    export(early, tmp_path / "a.json")
    assert json.loads((tmp_path / "a.json").read_bytes()) == results_json(measured())


def test_grid_and_profile(tmp_path):
    result = invented().shots[0].entries[0].result
    export(invented(), tmp_path / "grid.csv", "grid", defect="Weld")
    export(invented(), tmp_path / "profile.csv", "profile", defect=1)
    grid = np.genfromtxt(tmp_path / "grid.csv", delimiter=",")
    profile = np.genfromtxt(tmp_path / "profile.csv", delimiter=",", names=True)
    np.testing.assert_allclose(grid[1:, 1:], result.depth_grid.depth_mm, atol=1e-6)
    assert (grid[0, 3], grid[2, 0]) == (1.0, 0.5)
    np.testing.assert_allclose(profile["depth_mm"], result.profile.depth_mm, atol=1e-6)


def test_open3d_reads_the_cloud_on_the_true_surface(tmp_path, matched):
    import open3d

    export(measured(), tmp_path / "all.ply", reconstruction=matched)
    export(measured(), tmp_path / "one.ply", defect=1, reconstruction=matched)
    whole, one = (open3d.t.io.read_point_cloud(str(tmp_path / f"{n}.ply")) for n in ("all", "one"))
    assert all(name in whole.point for name in ("colors", "sigma_z", "class"))
    assert 0 < np.median(whole.point.sigma_z.numpy()) < 1
    scene, points = scenes.small_pit(), one.point.positions.numpy()[::7]
    pixels = scene.rig.left.project(points)
    x, y, width, height = scene.defects[0].box
    np.testing.assert_allclose(pixels.min(axis=0), (x, y), atol=2)
    np.testing.assert_allclose(pixels.max(axis=0), (x + width, y + height), atol=2)
    assert np.median(np.linalg.norm(points - scene.surface_at(pixels)[0], axis=1)) < 0.5


@pytest.mark.parametrize("name", ["mesh.ply", "mesh.stl"])
def test_open3d_reads_the_mesh_facing_the_camera(tmp_path, matched, name):
    import open3d

    export(measured(), tmp_path / name, "mesh", defect=1, reconstruction=matched)
    mesh = open3d.io.read_triangle_mesh(str(tmp_path / name)).compute_triangle_normals()
    *_, width, height = scenes.small_pit().defects[0].box
    assert len(mesh.triangles) > 1.5 * width * height
    assert np.mean(np.asarray(mesh.triangle_normals)[:, 2] < 0) > 0.99


def test_maps(tmp_path, matched):
    export(measured(), tmp_path / "disparity.pfm", "disparity", reconstruction=matched)
    export(measured(), tmp_path / "depth.tif", "depth")
    disparity, depth = (read_disparity(tmp_path / n) for n in ("disparity.pfm", "depth.tif"))
    np.testing.assert_array_equal(disparity, matched.map.disparity)
    ratio = depth / matched.rectification.depth_mm(disparity)
    assert np.nanmedian(ratio) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.docx", {}, r"one of \.pdf"),
        ("a.tif", {}, "depths or disparities"),
        ("a.csv", {"what": "mesh"}, r"\.ply, \.stl"),
        ("a.csv", {"what": "grid"}, r"more than one defect.*2 \(@Deep\)"),
        ("a.csv", {"what": "grid", "defect": "Lost"}, "no depth grid.*Spray"),
        ("a.ply", {"pair": 2}, "no pair '2'"),
        ("a.pdf", {"defect": 1}, "whole inspection"),
    ],
)
def test_refusals_write_nothing(tmp_path, name, options, cause):
    with pytest.raises(Refusal, match=cause):
        export(invented(), tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def report_text(inspection, path):
    export(inspection, path)
    return subprocess.check_output(["pdftotext", "-layout", path, "-"], encoding="utf-8")


needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")


@needs_poppler
def test_the_report_says_all_that_a_customer_must_know(tmp_path, qapp):
    text = " ".join(report_text(invented(), tmp_path / "a.pdf").split())
    expected = (
        "=SUM(A1:A9) <b>|Zoë|second line|24.13 ± 0.10 mm|at most 1.5 mm|at least 3.00 mm|Pass|Fail|"
        "Undecided|whole 95 % interval|matching noise 64|expansion (25 %)|corrected by hand|"
        "Glare hides the floor|It has no texture|Passed on 2026-03-01|Along the axis"
    )
    assert [words for words in expected.split("|") if words not in text] == []
    assert (tmp_path / "a.pdf").read_bytes().count(b"/Subtype /Image") >= 3


@needs_poppler
def test_long_notes_run_on_to_further_pages(tmp_path, qapp):
    notes = [f"note{number}end" for number in range(200)]
    text = report_text(replace(invented(), notes="\n".join(notes)), tmp_path / "a.pdf")
    assert all(note in text for note in notes)
    assert "Page 5 of" in text
