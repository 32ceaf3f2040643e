"""Build a self-contained copy in dist/, and try it. Run `python3 packaging/launch.py bundle`."""

import compileall
import shutil
import subprocess
import sys
from pathlib import Path
from py_compile import PycInvalidationMode

from notices import notices_text
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from try_sample import try_sample

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
NAME = "stereo-inspector"


def draw_icon(path: Path) -> None:
    image = QImage(256, 256, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ROOT / "resources" / "icons" / f"{NAME}.svg")).render(painter)
    path.parent.mkdir(exist_ok=True)
    image.save(str(path))


def main() -> None:
    icon, bundle = ROOT / "build" / f"{NAME}.png", ROOT / "dist" / NAME
    draw_icon(icon)
    pyinstaller = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN"]
    subprocess.run([*pyinstaller, PACKAGING / f"{NAME}.spec"], cwd=ROOT, check=True)
    # The bundle never writes bytecode itself, and copying it changes the sources' times.
    package = bundle / "_internal" / "inspector_app"
    compileall.compile_dir(package, quiet=1, invalidation_mode=PycInvalidationMode.UNCHECKED_HASH)
    notices = bundle / "THIRD-PARTY-NOTICES.txt"
    notices.write_text(notices_text(bundle), encoding="utf-8")
    if sys.platform == "linux":
        for file in (icon, PACKAGING / f"{NAME}.desktop", PACKAGING / "add-to-menu.sh"):
            shutil.copy(file, bundle)
    elif sys.platform == "darwin":
        shutil.copy(notices, bundle.parent)
    try_sample(bundle / NAME, package / "samples")
    print(f"The bundle is {bundle}")


if __name__ == "__main__":
    main()
