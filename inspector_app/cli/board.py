"""`board`: write a calibration board to print."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from inspector_app.cli import options

if TYPE_CHECKING:
    from inspector_app.core.board import Board


def add_board(parser: ArgumentParser, *, required: bool) -> None:
    parser.add_argument(
        "--pattern", choices=("chessboard", "circles", "charuco"), default="chessboard"
    )
    parser.add_argument(
        "--board",
        type=options.dimensions,
        required=required,
        metavar="COLSxROWS",
        help="inner corners, dots or, for ChArUco, squares",
    )
    parser.add_argument(
        "--square",
        type=options.positive,
        required=required,
        default=20.0,
        metavar="MM",
        help="the distance between neighbouring corners or dots",
    )
    parser.add_argument(
        "--marker", type=options.positive, metavar="MM", help="a ChArUco marker's side"
    )
    parser.add_argument(
        "--dictionary", default="DICT_4X4_250", help="ChArUco's markers (default: %(default)s)"
    )


def load_board(args: Namespace, uncertainty_mm: float | None = None) -> Board:
    from inspector_app.core.board import USUAL_COUNTS, Board

    columns, rows = args.board or USUAL_COUNTS[args.pattern]
    dictionary = "DICT_" + args.dictionary.upper().removeprefix("DICT_")
    return Board(args.pattern, columns, rows, args.square, uncertainty_mm, args.marker, dictionary)


def add_arguments(parser: ArgumentParser) -> None:
    add_board(parser, required=False)
    options.add_output(parser, "board.pdf", "the file to print at 100 %%")


def run(args: Namespace) -> int:
    from inspector_app.inspection.pdf.board import write_board_pdf

    options.check_outputs(args, args.output)
    board = load_board(args)
    paper = write_board_pdf(board, args.output)
    print(f"{board}. Print it on {paper} at 100 %, then check its ruler.")
    return 0
