"""Reading and writing whole files, with the system's errors put in plain words."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from inspector_app.core.refusal import Refusal


def read_bytes(path: Path, limit_mb: int) -> bytes:
    """Read a file of at most `limit_mb` megabytes."""
    try:
        if path.stat().st_size > limit_mb * 1e6:
            raise Refusal(
                f"{path.name} is larger than the limit of {limit_mb} MB.",
                "Check that it is the right file.",
            )
        return path.read_bytes()
    except OSError as error:
        raise Refusal(
            f"{path} cannot be read: {error.strerror}.", "Check its name and your permissions."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix; it takes `path`'s place only once it is whole."""
    scratch = path.parent / f".partial-{secrets.token_hex(6)}{path.suffix}"
    try:
        scratch.touch(exist_ok=False)
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise Refusal(
            f"{path} cannot be written: {error.strerror}.",
            "Choose another folder or make room on the disk.",
        ) from error


def write_bytes(path: Path, content: bytes) -> None:
    """Write a file so that a crash leaves the old one or the new one, whole."""
    with replacing(path) as scratch:
        scratch.write_bytes(content)
