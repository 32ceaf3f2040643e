import json
import os
import random
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from inspector_app.core.pair import PhotoFile
from inspector_app.core.photo_files import decode_pair, encode_photo, swapped
from inspector_app.core.refusal import Refusal
from inspector_app.inspection import archive
from inspector_app.inspection.archive import load_inspection, save_inspection
from inspector_app.inspection.results import results_json
from inspector_app.inspection.tables import measurement_rows
from tests.inspection.examples import contents, invented, measured


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "Prüfung 検査.inspection"
    save_inspection(invented(), path)
    return path


def members(path):
    with zipfile.ZipFile(path) as saved:
        return {name: saved.read(name) for name in saved.namelist()}


def repack(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as saved:
        for name, content in files.items():
            saved.writestr(name, content)


def test_several_pairs_reopen_exactly(path):
    both = replace(invented(), shots=(*invented().shots, *measured().shots))
    save_inspection(both, path)
    reopened = load_inspection(path)
    assert contents(reopened) == contents(both)
    assert reopened.shots[1].pair.files == both.shots[1].pair.files
    assert results_json(reopened) == results_json(both)


def test_version_1_opens_to_the_numbers_that_it_was_saved_with():
    """Never make these two files again: they stand for what users have on their disks."""
    old = Path(__file__).with_name("version-1.inspection")
    inspection = load_inspection(old)
    expected = json.loads(old.with_suffix(".json").read_bytes())
    for found, saved in zip(results_json(inspection)["measurements"], expected, strict=True):
        for quantity in found["quantities"].values():
            quantity.pop("budget", None)
        assert {key: found[key] for key in saved} == saved
    rendered, made_up = inspection.shots
    assert (rendered.pair.left.size, rendered.rig.baseline_mm) == (
        (320, 240),
        pytest.approx(35, 0.01),
    )
    assert rendered.entries[0].result.depth_grid.depth_mm.ndim == 2
    assert made_up.rig.verifications[0].measured_mm == 100.02


def test_a_swapped_frame_stays_swapped(path):
    (shot,) = invented().shots
    frame = encode_photo(np.hstack([shot.pair.left.rgb, shot.pair.right.rgb]))
    pair = swapped(decode_pair([PhotoFile("../frame.png", frame)]))
    save_inspection(replace(invented(), shots=(replace(shot, pair=pair),)), path)
    reopened = load_inspection(path).shots[0].pair
    assert np.array_equal(reopened.left.pixels, shot.pair.right.rgb)
    assert members(path)["pairs/1/photo-1.png"] == frame


def test_refuses_a_newer_file(path):
    files = members(path)
    newer = json.loads(files["inspection.json"]) | {"version": 2, "pairs": "otherwise"}
    repack(path, files | {"inspection.json": json.dumps(newer)})
    with pytest.raises(Refusal, match=r"newer.*format 2"):
        load_inspection(path)


def test_refuses_what_unpacks_beyond_the_limit_and_saves_no_such_file(path, monkeypatch):
    monkeypatch.setattr(archive, "LARGEST_UNPACKED_MB", 1)
    with pytest.raises(Refusal, match="limit of 1 MB"):
        save_inspection(invented(size=(640, 480)), path)
    repack(path, members(path) | {"zeros": bytes(2_000_000)})
    with pytest.raises(Refusal, match="limit of 1 MB"):
        load_inspection(path)


def test_damage_ends_in_the_same_contents_or_a_refusal(path):
    whole, chance = path.read_bytes(), random.Random(0)
    expected, refused = contents(load_inspection(path)), 0
    for _ in range(300):
        at, run = chance.randrange(len(whole)), chance.choice((1, 1, 16, 512))
        filling = chance.choice((b"", bytes(run), chance.randbytes(run)))
        path.write_bytes(whole[:at] + filling + whole[at + run :] * (chance.random() < 0.9))
        try:
            assert contents(load_inspection(path)) == expected
        except Refusal as refusal:
            assert path.name in str(refusal)
            refused += 1
    assert refused > 200


def test_an_edited_manifest_is_refused_or_exports(path, tmp_path, qapp):
    from inspector_app.inspection.pdf.report import write_report

    def places(node):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            yield node, key
            if isinstance(node[key], dict | list):
                yield from places(node[key])

    files, chance = members(path), random.Random(0)
    odd = None, -1, 0, 1e308, "", "x", [], {}, True, float("nan"), "arrays/3.npy", "arrays/5.npy"
    for turn in range(int(os.getenv("DAMAGE_ROUNDS", 100))):
        manifest = json.loads(files["inspection.json"])
        node, key = chance.choice(list(places(manifest)))
        node[key] = chance.choice(odd)
        repack(path, files | {"inspection.json": json.dumps(manifest)})
        try:
            inspection = load_inspection(path)
        except Refusal:
            continue
        assert json.dumps(results_json(inspection), allow_nan=False), (turn, key)
        assert list(measurement_rows(inspection))
        write_report(inspection, tmp_path / "report.pdf")


@pytest.mark.skipif(os.name == "nt", reason="it forks")
def test_kills_and_a_full_disk_leave_a_whole_file(pytestconfig):
    command = [sys.executable, "-m", "tests.inspection.interrupted_saves", "12"]
    run = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert "'refused for room': 14" in run.stdout, run.stderr
