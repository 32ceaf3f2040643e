"""Compile the kernels once per installation, and never in the window's own process.

Numba's compiler holds the GIL, so a child process fills the cache on disk and this one loads it.
"""

import hashlib
import platform
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from inspector_app.core.folders import kernel_folder
from inspector_app.core.progress import Progress, silent

_PACKAGE = Path(__file__).parent.parent
_USUAL_SECONDS = 50
_working, _ready = threading.Lock(), threading.Event()


def warm_up(progress: Progress = silent) -> None:
    """Make every kernel ready. Any thread but the GUI's may call it, any number of times."""
    start = time.monotonic()

    def report() -> None:
        seconds = time.monotonic() - start
        progress(seconds / (seconds + _USUAL_SECONDS / 2), "Preparing for first use")

    while not _working.acquire(timeout=0.1):
        report()
    try:
        if not _ready.is_set() and not _stamp().exists():
            with _compiler() as child:
                try:
                    while child.poll() is None:
                        report()
                        time.sleep(0.1)
                finally:
                    child.kill()
        if not _ready.is_set():
            compile_kernels()
    finally:
        _working.release()


def compile_kernels() -> None:
    """Compile or load, in this process, every kernel that the window may need."""
    from inspector_app.inspection.rehearsal import rehearse

    rehearse()
    with suppress(OSError):  # a read-only home only makes the next start slower
        _stamp().touch()
    _ready.set()


def _compiler() -> subprocess.Popen[bytes]:
    frozen = getattr(sys, "frozen", False)
    command = [sys.executable, *([] if frozen else ["-m", _PACKAGE.name]), "warm-up"]
    return subprocess.Popen(
        command,
        cwd=_PACKAGE.parent,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _stamp() -> Path:
    """Return the file whose presence says that this very installation has been compiled."""
    sources = [Path(sys.executable), *sorted(_PACKAGE.rglob("*.py"))]
    identity = platform.node(), [(p, p.stat().st_mtime_ns) for p in sources]
    return kernel_folder() / f"ready-{hashlib.sha256(repr(identity).encode()).hexdigest()[:16]}"
