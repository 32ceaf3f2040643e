"""Where shipped files lie, and where the user's own state goes."""

import os
from pathlib import Path

import platformdirs

from inspector_app.core.version import __version__

_APPLICATION = "stereo-inspector"
_PACKAGE = Path(__file__).parent.parent


def shipped(name: str) -> Path:
    """Return `resources` or `samples`: inside the package when installed, else beside it."""
    installed = _PACKAGE / name
    return installed if installed.is_dir() else _PACKAGE.parent / name


def state_folder() -> Path:
    """Return the folder for settings, recovery files and logs."""
    given = os.environ.get("STEREO_INSPECTOR_HOME")
    folder = Path(given) if given else platformdirs.user_data_path(_APPLICATION, appauthor=False)
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder


def cache_folder() -> Path:
    """Return the folder for what can be made again, such as compiled kernels."""
    return platformdirs.user_cache_path(_APPLICATION, appauthor=False)


def kernel_folder() -> Path:
    """Return the folder of this version's compiled kernels."""
    return Path(os.environ.get("NUMBA_CACHE_DIR") or cache_folder() / "kernels" / __version__)
