"""`measure`, and the commands that take up what it saves."""

import json
import subprocess
import sys

import pytest

from inspector_app.cli.main import COMMANDS, main
from inspector_app.inspection.results import results_json
from inspector_app.measure.annotation import TOOLS
from tests import scenes
from tests.inspection.examples import measured

LENGTH = "--length=90,60,230,180"


@pytest.fixture
def measure(tmp_path, monkeypatch):
    left, _, rig = scenes.write(scenes.small_pit(), tmp_path / "Prüfung 検査")
    monkeypatch.chdir(tmp_path)
    return lambda *words: main(["measure", str(left), "--rig", str(rig), *words])


def test_gives_pythons_numbers_and_exports_them_again(measure, capsys, tmp_path):
    box = ",".join(map(str, scenes.small_pit().defects[0].box))
    assert measure("--box", box, LENGTH, "--limit=depth=4", "--json", "--save=a.inspection") == 0
    printed = json.loads(capsys.readouterr().out)["measurements"]
    expected = results_json(measured())["measurements"]
    assert [entry | {"pair": "pit"} for entry in printed] == expected
    assert main(["export", "a.inspection", "-o", "a.json"]) == 0
    assert json.loads((tmp_path / "a.json").read_bytes())["measurements"] == printed


def test_every_tool_has_an_option(measure, capsys):
    points = ["100,60", "220,70", "210,190", "160,120"]
    names = [name for name in TOOLS if name != "box"]
    words = [f"--{name}={','.join(points[: TOOLS[name].fewest_points])}" for name in names]
    assert measure(*words, "--json") == 0
    found = json.loads(capsys.readouterr().out)["measurements"]
    assert [(entry["tool"], entry["refused"]) for entry in found] == [(n, None) for n in names]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ((LENGTH, "--limit", "length=10"), "FAIL"),
        ((LENGTH, "--minimum", "length=500"), "FAIL"),
        (("--box=900,900,50,50", "--limit", "depth=1"), "outside the photo"),
    ],
)
def test_anything_but_a_pass_is_status_3(measure, capsys, words, said):
    assert measure(*words) == 3
    assert said in capsys.readouterr().out


@pytest.mark.parametrize(
    "words",
    [
        "",
        "--box=1,2,3",
        "--point=1,nan",
        "--angle=1,2,3,4",
        f"{LENGTH} --limit=length=1,5",
        f"{LENGTH} --limit=lenght=1",
        f"{LENGTH} --limit=depth=1",
        f"{LENGTH} --rig-uncertainty=-1",
        f"{LENGTH} --save=left.png",
    ],
)
def test_wrong_usage_is_status_2(measure, words):
    with pytest.raises(SystemExit, match="2"):
        measure(*words.split())


def test_nothing_is_overwritten_unasked(measure, capsys, tmp_path):
    for name in ("a.inspection", "a.csv"):
        (tmp_path / name).write_text("mine")
    assert measure(LENGTH, "--save=a.inspection") == 1
    assert main(["export", "a.inspection", "-o", "a.csv"]) == 1
    assert capsys.readouterr().err.count("--overwrite") == 2
    assert {path.read_text() for path in tmp_path.glob("a.*")} == {"mine"}
    assert measure(LENGTH, "--save=a.inspection", "--overwrite") == 0


def test_batch(measure, capsys, tmp_path):
    assert measure(LENGTH, "--limit=length=10", "--save=a.inspection") == 3
    assert main(["batch", "a.inspection", "Prüfung 検査", "-o", "out"]) == 3
    assert "1 fail" in capsys.readouterr().out
    assert (tmp_path / "out" / "summary.csv").exists()


def test_a_mistyped_command_does_not_open_the_window(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["mesure", "left.png"])
    assert "measure" in capsys.readouterr().err


def test_help_loads_nothing_slow(pytestconfig):
    script = f"""
import contextlib, sys
from inspector_app.cli.main import main
for words in [[], *([name] for name in {list(COMMANDS)})]:
    with contextlib.suppress(SystemExit):
        main([*words, "--help"])
    slow = {{"numpy", "cv2", "numba", "PySide6", "open3d"}} & set(sys.modules)
    assert not slow, (words, slow)
"""
    command = [sys.executable, "-c", script]
    run = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
