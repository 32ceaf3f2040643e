# PyInstaller's recipe. build_bundle.py runs it, after it has drawn the icon.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_dynamic_libs, collect_submodules

root = Path(SPECPATH).parent
icon = str(root / "build" / "stereo-inspector.png")

found = Analysis(
    [str(root / "inspector_app" / "__main__.py")],
    pathex=[str(root)],
    # Commands and workspaces are imported by name.
    hiddenimports=collect_submodules("inspector_app"),
    binaries=collect_dynamic_libs("open3d", search_patterns=["*.dll", "*.dylib", "lib*.so*"]),
    datas=[(str(root / name), f"inspector_app/{name}") for name in ("resources", "samples")],
    excludes=["IPython", "ipywidgets", "jedi", "mypy", "pkg_resources", "pytest", "readline", "tkinter"],
    # Numba keys its cache by a kernel's source file. Code from an archive has no such path,
    # and would be compiled again in every folder that the program starts in.
    module_collection_mode={"inspector_app": "py"},
)
# The system's graphics drivers need the system's own C++ runtime and buffer manager.
systems_own = ("libstdc++", "libgcc_s.", "libgbm")
binaries = [item for item in found.binaries if not item[0].startswith(systems_own)]
program = EXE(
    PYZ(found.pure),
    found.scripts,
    exclude_binaries=True,
    name="stereo-inspector",
    icon=None if sys.platform == "linux" else icon,
    hide_console="hide-late" if sys.platform == "win32" else None,
    upx=False,
)
folder = COLLECT(program, binaries, found.datas, name="stereo-inspector", upx=False)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Stereo Inspector.app",
        icon=icon,
        info_plist={
            "LSBackgroundOnly": False,
            "NSCameraUsageDescription": "Stereo Inspector measures with your stereo camera.",
        },
    )
