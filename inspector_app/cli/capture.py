"""`capture`: list the cameras, or take a pair."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from inspector_app.capture.setup import SIMULATED, Mode, Setup
from inspector_app.cli import options
from inspector_app.core.refusal import Refusal

_CONTROLS = "exposure", "gain", "focus"


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Without -o it lists the cameras. Without a source it uses the window's last."
    options.add_output(parser, "NAME", "write NAME-left.png and NAME-right.png", required=False)
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--camera",
        action="append",
        metavar="N|NAME",
        help="a side-by-side camera; repeat it for a left and a right one",
    )
    source.add_argument("--video", type=Path, metavar="FILE", help="a side-by-side video")
    source.add_argument("--simulated", choices=("board", "part"), help="the simulated camera")
    parser.add_argument("--mode", type=options.dimensions, metavar="WxH", help="of a whole frame")
    for name in _CONTROLS:
        parser.add_argument(f"--{name}", type=int, metavar="N", help="in the driver's units")
    parser.add_argument("--swap", action="store_true", help="exchange the eyes")
    parser.add_argument("--burst", type=int, default=8, help="frames to average (default: 8)")
    parser.add_argument(
        "--rig",
        type=Path,
        action="append",
        metavar="FILE",
        help="default: the camera's own, if any",
    )
    options.add_rig_hints(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    return _list(args) if args.output is None else _take(args)


def _list(args: Namespace) -> int:
    from inspector_app.capture.cameras import list_cameras

    if args.camera or args.video or args.simulated:
        args.usage_error("give -o NAME to take a pair")
    cameras = [
        {"number": c.index, "name": c.name, "port": c.port, "modes": list(map(str, c.modes))}
        for c in list_cameras()
    ]
    if args.json:
        options.print_json({"cameras": cameras})
        return 0
    for camera in cameras:
        print("{number}: {name} ({port})".format(**camera), *camera["modes"], sep="\n    ")  # type: ignore[misc]
    if not cameras:
        print("No camera is plugged in. Try --simulated part -o NAME.")
    return 0


def _take(args: Namespace) -> int:
    from inspector_app.capture.memory import Station, recall
    from inspector_app.capture.simulated import Performance
    from inspector_app.capture.stream import open_stream
    from inspector_app.capture.take import take_pair
    from inspector_app.core.files import write_bytes
    from inspector_app.core.rig_file import write_rig
    from inspector_app.stereo.rig_fit import check_pair

    stem = str(args.output).removesuffix(".png")
    left, right, rig_path = (Path(f"{stem}-{end}") for end in ("left.png", "right.png", "rig.yaml"))
    source = _source(args)
    station = recall(source) or (source and Station(source))
    if not station:
        raise Refusal("No camera has been chosen yet.", "Give --camera, --video or --simulated.")
    station = replace(station, setup=_adjusted(station.setup, args))
    station = station.with_rig(options.load_rig(args)) if args.rig else station
    own_rig = None if args.rig else station.rig
    options.check_outputs(args, left, right, rig_path if own_rig else None)
    station.check_focus()
    show = Performance(args.simulated or "part")
    with open_stream(station.setup, show) as stream, options.progress_bar() as progress:
        capture = take_pair(stream, args.burst, progress)
        for remark in stream.departures:
            print(remark, file=sys.stderr)
    if station.rig:
        check_pair(capture.pair, station.rig)
    for path, file in zip((left, right), capture.pair.files, strict=True):
        write_bytes(path, file.content)
    if own_rig:
        write_rig(own_rig, rig_path)
    if args.json:
        files = {"left": str(left), "right": str(right), "rig": own_rig and str(rig_path)}
        options.print_json(files | {"averaged": capture.averaged, "skew_s": capture.skew_s})
    else:
        print(
            f"Wrote {left}{f', {right} and {rig_path}' if own_rig else f' and {right}'}: {capture}"
        )
    return 0


def _source(args: Namespace) -> Setup | None:
    from inspector_app.capture.cameras import cameras_called

    if args.camera:
        return Setup("usb", tuple(camera.key for camera in cameras_called(args.camera)))
    if args.video:
        return Setup("video", (str(args.video.resolve()),))
    return SIMULATED if args.simulated else None


def _adjusted(setup: Setup, args: Namespace) -> Setup:
    controls = {name: getattr(args, name) for name in _CONTROLS if getattr(args, name) is not None}
    if "exposure" in controls:
        controls["auto exposure"] = 0
    return replace(
        setup,
        mode=Mode(*args.mode) if args.mode else setup.mode,
        controls=setup.controls | controls,
        swapped=setup.swapped != args.swap,
    )
