"""`export`: a saved inspection as a report, a table, a cloud, a mesh or a map."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inspector_app.cli import options
from inspector_app.inspection.export_kinds import EXPORT_KINDS, export_kind


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inspection", type=Path, metavar="FILE.inspection")
    options.add_output(parser, "OUT", "the file to write; its suffix chooses the format")
    kinds = "; ".join(f"{name} {' '.join(kind.suffixes)}" for name, kind in EXPORT_KINDS.items())
    parser.add_argument(
        "--what", choices=EXPORT_KINDS, help=f"default: the first with that suffix, of {kinds}"
    )
    parser.add_argument("--pair", metavar="NAME", help="a pair's name or number, among several")
    parser.add_argument(
        "--defect",
        metavar="NAME",
        help="a measurement's name or number: whose grid or profile, or what to crop to",
    )


def run(args: Namespace) -> int:
    what = export_kind(args.output, args.what)
    options.check_outputs(args, args.output)
    from inspector_app.inspection.archive import load_inspection
    from inspector_app.inspection.exports import export

    inspection = load_inspection(args.inspection)
    with options.progress_bar() as progress:
        export(inspection, args.output, what, pair=args.pair, defect=args.defect, progress=progress)
    return 0
