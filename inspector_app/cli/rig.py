"""`rig`: show a calibration, convert it, or verify it on a known length."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inspector_app.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("rig", type=Path, nargs="+", metavar="FILE", help="one calibration's files")
    options.add_rig_hints(parser)
    parser.add_argument(
        "--model", choices=("pinhole", "fisheye"), help="what four distortion terms mean"
    )
    parser.add_argument(
        "--rotation", choices=("matlab", "opencv"), help="matlab: R is RotationOfCamera2 as it was"
    )
    options.add_json(parser)
    options.add_output(parser, "rig.yaml", "write it as a rig file", required=False)


def run(args: Namespace) -> int:
    from inspector_app.calibration.rig_import import read_rig
    from inspector_app.calibration.summary import describe_rig, rig_json
    from inspector_app.core.rig_file import write_rig

    options.check_outputs(args, args.output)
    rig = read_rig(
        *args.rig, unit=args.unit, size=args.size, model=args.model, rotation=args.rotation
    )
    if args.output:
        write_rig(rig, args.output)
    if args.json:
        options.print_json(rig_json(rig))
    else:
        print("\n".join(f"{title}: {text}" for title, text in describe_rig(rig)))
    return 0
