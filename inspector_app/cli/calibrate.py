"""`calibrate`: make a rig from photos of a board."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inspector_app.cli import options
from inspector_app.cli.board import add_board, load_board


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="folders or photos")
    add_board(parser, required=True)
    parser.add_argument(
        "--square-uncertainty",
        type=options.not_negative,
        metavar="MM",
        help="the standard uncertainty of a measured --square (default: 0.3 %% of it)",
    )
    options.add_json(parser)
    options.add_output(parser, "rig.yaml", "the rig file to write")


def run(args: Namespace) -> int:
    from inspector_app.calibration.solve import calibrate
    from inspector_app.calibration.summary import calibration_json, describe_rig
    from inspector_app.core.rig_file import write_rig

    options.check_outputs(args, args.output)
    board = load_board(args, args.square_uncertainty)
    with options.progress_bar() as progress:
        calibration = calibrate(args.paths, board, progress)
    write_rig(calibration.rig, args.output)
    if args.json:
        options.print_json(calibration_json(calibration))
    else:
        lines = [f"{title}: {text}" for title, text in describe_rig(calibration.rig)]
        lines += ["", *calibration.remarks, calibration.details, calibration.verdict]
        print("\n".join(lines + calibration.advice))
    return 0
