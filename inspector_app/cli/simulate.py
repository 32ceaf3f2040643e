"""`simulate`: render stereo photos with exact truth."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inspector_app.cli import options
from inspector_app.core.refusal import Refusal
from inspector_app.simulate.choices import KINDS, LAYOUTS
from inspector_app.simulate.finishes import FINISHES


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "kind",
        choices=(*KINDS, "samples"),
        help="damaged plates and pipes, a robot cell, a calibration board, or the shipped samples",
    )
    options.add_output(parser, "FOLDER", "where to write the photos, the rig and the truth")
    parser.add_argument("--count", type=int, default=1, help="how many pairs (default: 1)")
    parser.add_argument("--seed", type=int, default=0, help="of the first scene (default: 0)")
    parser.add_argument(
        "--finish", choices=FINISHES, action="append", help="of a part; repeat it (default: all)"
    )
    rig = parser.add_argument_group("the rig; a cell's is rectified, 955x579, 336 px and 80 mm")
    rig.add_argument("--layout", choices=LAYOUTS, help="default: parallel")
    rig.add_argument("--size", type=options.dimensions, metavar="WxH", help="default: 640x480")
    rig.add_argument("--focal", type=options.positive, metavar="PX", help="default: 1.1 widths")
    rig.add_argument("--baseline", type=options.positive, metavar="MM", help="default: 50")
    board = parser.add_argument_group("the board")
    board.add_argument(
        "--pattern", choices=("chessboard", "circles", "charuco"), default="chessboard"
    )
    board.add_argument("--board", type=options.dimensions, default=(11, 8), metavar="COLSxROWS")
    board.add_argument("--square", type=options.positive, default=20.0, metavar="MM")


def run(args: Namespace) -> int:
    from inspector_app.core.board import Board
    from inspector_app.simulate.series import scene_series, usual_rig
    from inspector_app.stereo.data_sets import write_data_set, write_samples

    if args.output.is_file():
        raise Refusal(f"{args.output} is a file.", "Give the name of a folder.")
    options.check_outputs(args, next(filter(Path.is_file, args.output.rglob("*")), None))
    with options.progress_bar() as progress:
        if args.kind == "samples":
            write_samples(args.output, progress)
        else:
            rig = usual_rig(args.kind, args.layout, args.size, args.focal, args.baseline)
            columns, rows = args.board
            board = Board(args.pattern, columns, rows, args.square)
            finishes = args.finish or tuple(FINISHES)
            scenes = scene_series(
                args.kind, args.count, args.seed, rig, finishes=finishes, board=board
            )
            write_data_set(scenes, args.output, progress)
    print(f"Wrote {args.output}")
    return 0
