"""Compiled kernels: serial and free of the GIL, spread over one shared pool of threads."""

import hashlib
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numba.extending
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from inspector_app.core.folders import kernel_folder

# The installation itself may be read-only.
numba.config.CACHE_DIR = str(kernel_folder())  # type: ignore[attr-defined]

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
_POOL = ThreadPoolExecutor(THREADS, thread_name_prefix=f"kernel-{os.getpid()}")
# Every fast-maths licence except those that assume there is no NaN or infinity.
_FAST_MATHS = {"nsz", "arcp", "contract", "afn", "reassoc"}


class _Cache(FunctionCache):
    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """Numba watches a kernel's own file only, but helpers and constants are compiled in too."""
        folder = Path(self._py_func.__code__.co_filename).parent
        return super()._index_key(sig, codegen), _kernel_sources(folder)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Load without first importing all of Numba's compiler, which takes 0.3 s."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


@cache
def _kernel_sources(folder: Path) -> str:
    """Return a digest of the files with compiled code in a folder and in the one above."""
    sources = (
        path.read_bytes() for f in (folder, folder.parent) for path in sorted(f.glob("*.py"))
    )
    compiled = (source for source in sources if b"core.kernels" in source or b"llvmlite" in source)
    return hashlib.sha256(b"".join(compiled)).hexdigest()


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function on first use and keep the result on disk."""
    compiled: Any = numba.njit(nogil=True, error_model="numpy", fastmath=_FAST_MATHS)(function)
    compiled._cache = _Cache(function)
    return compiled


def inline(function: Callable[..., Any]) -> Any:
    """Compile a kernel's helper into its callers. It may not allocate arrays."""
    options = {"error_model": "numpy", "fastmath": _FAST_MATHS, "_nrt": False}
    return numba.extending.register_jitable(forceinline=True, **options)(function)


def spread[Item, Result](
    work: Callable[[Item], Result],
    items: Iterable[Item],
    report: Callable[[float], None] | None = None,
) -> list[Result]:
    """Do `work` on each item, on every core. `work` must not itself call `spread`.

    `report` hears the fraction done, on the calling thread; if it raises, the rest is dropped.
    """
    jobs = [_POOL.submit(work, item) for item in items]
    try:
        results = []
        for job in jobs:
            results.append(job.result())
            if report:
                report(len(results) / len(jobs))
        return results
    finally:
        for job in jobs:
            job.cancel()


def together(*jobs: Callable[[], Any]) -> list[Any]:
    """Do different jobs side by side, and return their results."""
    return spread(lambda job: job(), jobs)


def over_rows(
    rows_kernel: Callable[..., Any], height: int, *arguments: Any, strips: int = 2
) -> None:
    """Call `rows_kernel(*arguments, first_row, end_row)` on strips that cover `height` rows.

    Each thread gets `strips` of them; more share out uneven work better.
    """
    step = max(-(-height // (strips * THREADS)), 8)
    spread(
        lambda row: rows_kernel(*arguments, row, min(row + step, height)), range(0, height, step)
    )
