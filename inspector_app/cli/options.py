"""What the commands share. This module imports nothing slow, so that `--help` starts fast."""

import json
import math
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inspector_app.core.progress import Progress, silent
from inspector_app.core.refusal import Refusal
from inspector_app.stereo.settings import METHODS

if TYPE_CHECKING:
    from inspector_app.core.pair import Pair
    from inspector_app.core.rig import Rig

_BAR_WIDTH = 24


def number(text: str) -> float:
    """Parse a finite number. This and the next three are argument types."""
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ArgumentTypeError(f"'{text}' is not a number; write it like 1.5")
    return value


def positive(text: str) -> float:
    if not number(text) > 0:
        raise ArgumentTypeError(f"'{text}' must be more than 0")
    return number(text)


def not_negative(text: str) -> float:
    if number(text) < 0:
        raise ArgumentTypeError(f"'{text}' must be 0 or more")
    return number(text)


def dimensions(text: str) -> tuple[int, int]:
    """Parse `1280x960` or `11x8`."""
    found = re.fullmatch(r"\s*([1-9]\d{0,5})\s*[xX×*]\s*([1-9]\d{0,5})\s*", text)
    if not found:
        raise ArgumentTypeError(f"'{text}' is not two whole numbers joined by x")
    return int(found[1]), int(found[2])


def add_pair(parser: ArgumentParser) -> None:
    parser.add_argument(
        "left", type=Path, metavar="LEFT", help="the left photo, or one frame with both eyes"
    )
    parser.add_argument(
        "right", type=Path, nargs="?", metavar="RIGHT", help="default: found by LEFT's name"
    )


def add_rig(parser: ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument(
        "--rig",
        type=Path,
        action="append",
        required=required,
        metavar="FILE",
        help="the calibration; repeat it where that is kept in two files",
    )
    add_rig_hints(parser)


def add_rig_hints(parser: ArgumentParser) -> None:
    """Add what a calibration file may leave unsaid."""
    parser.add_argument(
        "--unit", choices=("mm", "cm", "m"), help="the calibration's unit, where it states none"
    )
    parser.add_argument(
        "--size", type=dimensions, metavar="WxH", help="one eye's size, where it states none"
    )


def add_method(parser: Any) -> None:
    """Add `--method` to a parser or to a group of its arguments."""
    parser.add_argument(
        "--method", choices=METHODS, default=METHODS[0], help="the matcher (default: %(default)s)"
    )


def add_output(parser: ArgumentParser, metavar: str, help: str, *, required: bool = True) -> None:
    parser.add_argument("-o", "--output", type=Path, required=required, metavar=metavar, help=help)
    add_overwrite(parser)


def add_overwrite(parser: ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON and nothing else")


def check_outputs(args: Namespace, *paths: Path | None) -> None:
    """Refuse, before any work is done, a file that exists or that has no folder to go in."""
    for path in filter(None, paths):
        if path.is_dir():
            raise Refusal(f"{path} is a folder.", "Give the name of a file.")
        if path.exists() and not args.overwrite:
            raise Refusal(f"{path} exists already.", "Choose another name, or add --overwrite.")
        if not path.parent.is_dir():
            raise Refusal(f"There is no folder {path.parent}.", "Make it, or choose another.")


def load_rig(args: Namespace) -> Rig:
    from inspector_app.calibration.rig_import import understand_rig

    reading = understand_rig(*args.rig, unit=args.unit, size=args.size)
    for note in reading.notes:
        print(note, file=sys.stderr)
    return reading.rig


def load_pair(args: Namespace, rig: Rig | None = None) -> Pair:
    """Read the pair. A rig's photo size tells one eye from a side-by-side frame."""
    from inspector_app.core.photo_files import read_pair

    pair = read_pair(args.left, args.right, eye_size=rig.image_size if rig else None)
    if args.right is None and len(pair.files) == 2:
        print(f"Left: {pair.files[0].name}; right: {pair.files[1].name}", file=sys.stderr)
    return pair


def print_json(content: Any) -> None:
    print(json.dumps(content, indent=2, allow_nan=False))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a callback that draws a bar on standard error, where that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return

    def show(line: str) -> None:
        print(f"\r{line[:79]:79}\r", end="", file=sys.stderr, flush=True)

    try:
        yield lambda fraction, step: show(
            f"[{'#' * round(fraction * _BAR_WIDTH):{_BAR_WIDTH}}] {fraction:4.0%} {step}"
        )
    finally:
        show("")
