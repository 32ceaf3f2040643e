"""Reading and writing whole files, with the system's errors put in plain words."""

import errno
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from inspector_app.core.refusal import Refusal


@contextmanager
def reading(path: Path, limit_mb: int) -> Iterator[BinaryIO]:
    """Open a file of at most `limit_mb` megabytes."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Refusal(f"{path} is not a file.", "Choose a file, not a folder or a device.")
        if status.st_size > limit_mb * 1e6:
            raise Refusal(
                f"{path.name} is larger than the limit of {limit_mb} MB.",
                "Check that it is the right file.",
            )
        with path.open("rb") as stream:
            yield stream
    except OSError as error:
        raise Refusal(
            f"{path} cannot be read: {error.strerror}.", "Check its name and your permissions."
        ) from error


def read_bytes(path: Path, limit_mb: int) -> bytes:
    with reading(path, limit_mb) as stream:
        return stream.read()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        raise Refusal(
            f"{path} cannot be written: {error.strerror}.",
            "Make room on the disk, or choose another." if full else "Choose another place.",
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix; it takes `path`'s place only once it is whole."""
    with _writing(path):
        target = Path(os.path.realpath(path))  # A link stays a link.
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise Refusal(f"{path} is write-protected, or is not a file.", "Choose another name.")
        scratch = target.parent / f".partial-{secrets.token_hex(6)}{path.suffix}"
        scratch.touch(exist_ok=False)
        try:
            # Only where it differs: some shares and memory cards refuse any change of mode.
            if target.exists() and target.stat().st_mode != scratch.stat().st_mode:
                shutil.copymode(target, scratch)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    """Write a file so that a crash leaves the old one or the new one, whole."""
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def make_folder(path: Path) -> None:
    with _writing(path):
        path.mkdir(parents=True, exist_ok=True)


def file_name_for(text: str) -> str:
    """Turn a user's words into a file name, without a suffix, that any system accepts."""
    kept = "".join(c if c.isprintable() and c not in '<>:"/\\|?*' else "_" for c in text)
    return kept.encode()[:150].decode(errors="ignore").strip(" .") or "unnamed"
