"""The entry point. Each command is a module here with `add_arguments(parser)` and `run(args)`."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from inspector_app.core.refusal import Refusal
from inspector_app.core.version import __version__

PROGRAM = "stereo-inspector"
COMMANDS = {
    "measure": "measure defects, lengths and points on a pair",
    "export": "write an inspection's report, table, cloud or maps",
    "batch": "apply an inspection's annotations and limits to a folder of pairs",
    "capture": "list cameras, or take a pair",
    "board": "write a calibration board as a true-to-scale PDF",
    "calibrate": "make a rig from photos of a board",
    "rig": "show or convert a calibration",
    "plan": "predict a rig's depth uncertainty against distance",
    "match": "compute a pair's disparity map",
    "refine": "diagnose and mend a disparity map",
    "evaluate": "compare a disparity map with the true one",
    "simulate": "render stereo photos with exact truth",
}
_ON_ONE_PAIR = ("measure", "export", "match", "refine", "evaluate")


def start() -> int:
    """Run as a process. Looking for garbage among the libraries would take a third of its time."""
    words = sys.argv[1:]
    if words and words[0] in _ON_ONE_PAIR:
        gc.set_threshold(50_000)
    status = main(words)
    gc.freeze()
    return status


def main(words: Sequence[str]) -> int:
    words = list(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal has every script.
    try:
        if words and words[0] in COMMANDS:
            return _run_command(words[0], words[1:])
        if words == ["warm-up"]:  # run by the launcher, and by the window as a child process
            import_module("inspector_app.inspection.warm_up").compile_kernels()
            return 0
        return _open_window(words)
    except Refusal as refusal:
        print(refusal, file=sys.stderr)
        return 1
    except MemoryError:
        print(
            "There is not enough memory. Close other programs, or use smaller photos.",
            file=sys.stderr,
        )
        return 1
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130


def _run_command(name: str, words: Sequence[str]) -> int:
    command = import_module(f"inspector_app.cli.{name}")
    parser = argparse.ArgumentParser(f"{PROGRAM} {name}", description=COMMANDS[name])
    parser.set_defaults(usage_error=parser.error)
    command.add_arguments(parser)
    return int(command.run(parser.parse_args(words)))


def _open_window(words: Sequence[str]) -> int:
    listing = "\n".join(f"  {name:11}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        PROGRAM,
        usage="%(prog)s [FILE...]\n       %(prog)s COMMAND [--help] ...",
        description="Measure defects on metal parts with a stereo camera.",
        epilog=f"commands:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="an inspection, or photos and a rig"
    )
    parser.add_argument("--version", action="version", version=__version__)
    if words and not (words[0].startswith("-") or Path(words[0]).exists()):
        parser.error(f"'{words[0]}' is no file, and none of the commands: {', '.join(COMMANDS)}")
    files = parser.parse_args(words).files
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        raise Refusal(
            "There is no display to open the window on.",
            f"Start it from a desktop, or use a command: see {PROGRAM} --help.",
        )
    from inspector_app.gui.application import run_window

    return run_window(files)
