"""Start Stereo Inspector from a checkout, installing what it needs the first time.

    python3 packaging/launch.py [ARGS]       the program
    python3 packaging/launch.py test [ARGS]  its tests; ARGS go to pytest
    python3 packaging/launch.py bundle       a self-contained copy in dist/

It needs only the standard library of Python 3.10 or newer. What it says goes to standard error.
"""

import ctypes
import hashlib
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = ROOT / "packaging" / "pins.txt"
VERSION = (ROOT / ".python-version").read_text().strip()
PIP_INSTALL = "-m", "pip", "install", "--quiet", "--disable-pip-version-check"

# What Qt and Open3D load from the system, and the Debian package of each.
LIBRARIES = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libusb-1.0.so.0": "libusb-1.0-0",
    "libidn2.so.0": "libidn2-0",
}
_TEST_PROGRAMS = {
    "xvfb-run": "xvfb",
    "xauth": "xauth",
    "pdftotext": "poppler-utils",
    "cc": "build-essential",
}
# For each task: the project's extra, and the programs it needs with their packages.
TASKS = {"test": ("dev", _TEST_PROGRAMS), "bundle": ("bundle", {"objdump": "binutils"})}


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def succeeds(*command: object) -> bool:
    words = [str(word) for word in command]
    return subprocess.run(words, stdout=sys.stderr, cwd=ROOT, check=False).returncode == 0


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_from_system(programs: dict[str, str]) -> dict[str, str]:
    """Return each missing library or program with its Debian package."""
    if sys.platform != "linux":
        return {}
    missing = {name: package for name, package in LIBRARIES.items() if not loads(name)}
    missing.update({name: package for name, package in programs.items() if not shutil.which(name)})
    if importlib.util.find_spec("ensurepip") is None:
        missing["Python's venv module"] = "python{}.{}-venv".format(*sys.version_info)
    return missing


def is_debian() -> bool:
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        return False
    return bool({"debian", "ubuntu"} & {release["ID"], *release.get("ID_LIKE", "").split()})


def agreed(question: str) -> bool:
    if not sys.stdin.isatty():
        return False
    print(question, "[y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def install_system_packages(missing: dict[str, str]) -> bool:
    """Install what is missing, or say how. Commands that need none of it work either way."""
    if not is_debian():
        say(f"Install these with your system's package manager: {', '.join(missing)}.")
        return False
    packages = sorted(set(missing.values()))
    say(f"These system packages are missing: {' '.join(packages)}")
    root = os.geteuid() == 0
    if root or (shutil.which("sudo") and agreed("Install them now, with sudo?")):
        apt = [*["sudo"] * (not root), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        succeeds(*apt, "update")  # One dead source must not stop the rest.
        if succeeds(*apt, "install", "--no-install-recommends", *packages):
            return True
    say(f"To install them, run: sudo apt-get install {' '.join(packages)}")
    return False


def make_environment() -> bool:
    """Make .venv on the project's Python. Where this is another, uv finds or fetches it."""
    if "{}.{}".format(*sys.version_info) == VERSION:
        return succeeds(sys.executable, "-m", "venv", "--clear", VENV)
    say(f"Looking for Python {VERSION}. If this machine has none, uv downloads it.")
    shutil.rmtree(VENV, ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder:
        helper = Path(folder) / PYTHON.relative_to(VENV)
        return (
            succeeds(sys.executable, "-m", "venv", folder)
            and succeeds(helper, *PIP_INSTALL, "--constraint", PINS, "uv")
            and succeeds(helper, "-m", "uv", "venv", "--quiet", "--python", VERSION, VENV)
            and succeeds(PYTHON, "-m", "ensurepip", "--default-pip")
        )


def install_project(extra: str) -> None:
    say(f"Installing into {VENV}. This takes a few minutes, once.")
    # It is made anew where it is half made, or where its Python has gone or is another.
    probe = f"import pip, sys; sys.exit(not sys.version.startswith('{VERSION}.'))"
    if not ((PYTHON.exists() and succeeds(PYTHON, "-c", probe)) or make_environment()):
        sys.exit(
            f"{VENV} could not be made; see above. Check that you may write there, or install "
            f"Python {VERSION} and start again with it."
        )
    project = f".[{extra}]" if extra else "."
    if not succeeds(PYTHON, *PIP_INSTALL, "--constraint", PINS, "--editable", project):
        sys.exit("The packages could not be installed. Check the network, then start again.")


def prepare(task: str) -> None:
    """Do each step of the set-up that has not left its mark for this checkout and these pins."""
    extra, programs = TASKS.get(task, ("", {}))
    inputs = PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    inputs += os.fsencode(f"{VERSION} {ROOT}")
    marks = VENV / f"ready-{hashlib.sha256(inputs).hexdigest()[:16]}"

    def done(step: str) -> bool:
        # Any task's set-up includes the program's own.
        return PYTHON.exists() and any(marks.glob(f"{step}-{extra}*"))

    missing = {} if done("system") else missing_from_system(programs)
    system_ready = not missing or install_system_packages(missing)
    if not done("packages"):
        for older in set(VENV.glob("ready-*")) - {marks}:
            shutil.rmtree(older)
        install_project(extra)
        say("Compiling the matcher for this processor.")
        succeeds(PYTHON, "-m", "compileall", "-q", "inspector_app")
        succeeds(PYTHON, "-m", "inspector_app", "warm-up")
        marks.mkdir(exist_ok=True)
        (marks / f"packages-{extra}").touch()
    if system_ready and not done("system"):
        (marks / f"system-{extra}").touch()


def command_for(words: list[str]) -> list[str]:
    if words[:1] == ["bundle"]:
        return [str(PYTHON), str(ROOT / "packaging" / "build_bundle.py"), *words[1:]]
    if words[:1] != ["test"]:
        # -P keeps the current folder, which may hold anything, out of the import path.
        return [str(PYTHON), "-P", "-m", "inspector_app", *words]
    pytest = [str(PYTHON), "-m", "pytest", *words[1:]]
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if has_display or not shutil.which("xvfb-run"):
        return pytest
    return ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1920x1080x24", *pytest]


def main(words: list[str]) -> None:
    task = words[0] if words and words[0] in TASKS else ""
    prepare(task)
    if task:
        os.chdir(ROOT)
    command = command_for(words)
    if os.name == "nt":
        sys.exit(subprocess.run(command, check=False).returncode)
    os.execvp(command[0], command)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
