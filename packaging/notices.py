"""The licences of all that a bundle carries, gathered from the installed packages."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_OPENING = """Stereo Inspector carries the software below, each part under its own terms.

Qt and PySide6 (https://code.qt.io) and FFmpeg (https://ffmpeg.org) are used unchanged under the
GNU Lesser General Public License (https://www.gnu.org/licenses/). They are separate libraries in
the folder _internal, where you may replace them with builds of your own."""


def notices_text(bundle: Path) -> str:
    python = Path(sysconfig.get_path("stdlib"), "LICENSE.txt")
    parts = [
        (f"Python {sys.version.split()[0]}", _text(python) or "Python Software Foundation License"),
        *map(_package_notice, _packages()),
        *_system_notices(bundle),
    ]
    return "\n\n".join([_OPENING, *(f"{'=' * 80}\n{title}\n\n{text}" for title, text in parts)])


def _packages() -> list[metadata.Distribution]:
    """Return what the program needs, directly or not, and PyInstaller for its loader."""
    found: dict[str, metadata.Distribution] = {}
    waiting = ["stereo-inspector"]
    while waiting:
        package = metadata.distribution(waiting.pop())
        if found.setdefault(package.name.lower(), package) is package:
            needs = map(Requirement, package.requires or ())
            waiting += [n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
    found["pyinstaller"] = metadata.distribution("pyinstaller")
    return [found[name] for name in sorted(found) if name != "stereo-inspector"]


def _package_notice(package: metadata.Distribution) -> tuple[str, str]:
    about = package.metadata
    stated = about.get_all("License-Expression") or about.get_all("License") or []
    files = (file for file in package.files or () if file.suffix not in (".py", ".pyc"))
    texts = [_text(Path(file.locate())) for file in files if _LICENCE_FILE.search(str(file))]
    return f"{package.name} {package.version}", "\n\n".join(dict.fromkeys([*stated, *texts]))


def _system_notices(bundle: Path) -> Iterator[tuple[str, str]]:
    """Yield the terms of the libraries that were copied from a Debian system."""
    if not shutil.which("dpkg-query"):
        return
    copied = [f"*/{path.name}" for path in bundle.glob("_internal/*.so*") if not path.is_symlink()]
    owners = subprocess.run(["dpkg-query", "-S", *copied], capture_output=True, text=True).stdout
    for name in sorted({line.partition(":")[0] for line in owners.splitlines()}):
        yield name, _text(Path("/usr/share/doc", name, "copyright"))
    for name in ("Apache-2.0", "GPL-2", "GPL-3", "LGPL-2.1", "LGPL-3"):
        yield f"The text of {name}", _text(Path("/usr/share/common-licenses", name))


def _text(path: Path) -> str:
    return path.read_text("utf-8", errors="replace") if path.is_file() else ""
