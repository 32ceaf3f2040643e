"""The launcher's decisions, with the installers that it would run recorded instead."""

import importlib.util
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


@pytest.fixture
def launch(pytestconfig, tmp_path):
    source = pytestconfig.rootpath / "packaging" / "launch.py"
    spec = importlib.util.spec_from_file_location("launch", source)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.VENV, module.PYTHON, module.ran = tmp_path / ".venv", tmp_path / ".venv/python", []
    module.missing_from_system = lambda programs: {}

    def succeeds(*command):
        module.ran.append(" ".join(map(str, command)))
        if "venv" in command:
            module.VENV.mkdir(exist_ok=True)
            module.PYTHON.touch()
        return True

    module.succeeds = succeeds
    return module


def steps(launch, task):
    launch.ran.clear()
    launch.prepare(task)
    return "\n".join(launch.ran)


def test_sets_up_once_and_again_when_the_pins_change(launch, tmp_path):
    first = steps(launch, "")
    assert all(step in first for step in ("-m venv", "pins.txt --editable .\n", "warm-up"))
    assert steps(launch, "") == ""
    assert "--editable .[dev]" in steps(launch, "test")
    assert steps(launch, "test") == ""
    launch.PINS = tmp_path / "pins.txt"
    launch.PINS.write_text("numpy==9")
    again = steps(launch, "")
    assert "pip install" in again and "-m venv" not in again


def test_another_python_has_uv_provide_the_projects_own(launch):
    launch.VERSION = "3.99"
    ran = steps(launch, "")
    assert f"uv venv --quiet --python 3.99 {launch.VENV}" in ran
    assert ran.index("ensurepip") < ran.index("--editable")


def test_without_the_projects_python_it_says_which_to_install(launch):
    launch.VERSION, launch.succeeds = "3.99", lambda *command: "uv" not in command
    with pytest.raises(SystemExit, match=r"install Python 3\.99"):
        launch.prepare("")


def test_a_failed_install_is_tried_again(launch):
    working = launch.succeeds
    launch.succeeds = lambda *command: working(*command) and "install" not in command
    with pytest.raises(SystemExit, match="could not be installed"):
        launch.prepare("")
    launch.succeeds = working
    assert "pip install" in steps(launch, "")


@pytest.mark.parametrize(
    ("debian", "user", "answer", "installs", "said"),
    [
        (True, 0, False, "env", "libgl1"),
        (True, 1000, True, "sudo", "libgl1"),
        (True, 1000, False, None, "sudo apt-get install libgl1"),
        (False, 0, True, None, "libGL.so.1"),
    ],
)
def test_system_libraries(launch, monkeypatch, capsys, debian, user, answer, installs, said):
    launch.missing_from_system = lambda programs: {"libGL.so.1": "libgl1"}
    launch.is_debian, launch.agreed = lambda: debian, lambda question: answer
    monkeypatch.setattr("os.geteuid", lambda: user, raising=False)
    monkeypatch.setattr("shutil.which", lambda name: name)
    apt = [line.split()[0] for line in steps(launch, "").splitlines() if line.endswith("libgl1")]
    assert apt == ([installs] if installs else [])
    output = capsys.readouterr()
    assert said in output.err and not output.out


def test_tests_get_a_virtual_screen_only_where_there_is_no_display(launch, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setenv("DISPLAY", "")
    assert launch.command_for(["test", "-q"])[0] == "xvfb-run"
    monkeypatch.setenv("DISPLAY", ":0")
    assert launch.command_for(["test", "-q"])[1:] == ["-m", "pytest", "-q"]


def test_every_requirement_has_a_pin_that_meets_it(launch):
    project = tomllib.loads((launch.ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = (line.split("==") for line in launch.PINS.read_text().splitlines() if "==" in line)
    pins = {canonicalize_name(name): version for name, version in lines}
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for need in map(Requirement, group):
            assert pins[canonicalize_name(need.name)] in need.specifier
