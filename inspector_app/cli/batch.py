"""`batch`: one inspection's annotations and limits on every pair of a folder."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from inspector_app.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Run an interrupted batch again, and it goes on where it stopped."
    parser.add_argument(
        "template", type=Path, metavar="FILE.inspection", help="gives the rig, marks and limits"
    )
    parser.add_argument(
        "photos", type=Path, nargs="+", metavar="PATH", help="folders or files of photos"
    )
    options.add_output(parser, "FOLDER", "gets summary.csv and an inspection for each pair")
    parser.add_argument("--pair", metavar="NAME", help="the template's pair, where it has several")
    parser.add_argument("--operator", default="", metavar="NAME", help="who runs the batch")


def run(args: Namespace) -> int:
    from inspector_app.inspection.archive import load_inspection
    from inspector_app.inspection.batch import run_batch
    from inspector_app.inspection.batch_summary import SUMMARY_NAME, tally_text

    with options.progress_bar() as progress:
        rows = run_batch(
            load_inspection(args.template),
            args.photos,
            args.output,
            pair=args.pair,
            operator=args.operator,
            overwrite=args.overwrite,
            progress=progress,
        )
    width = max(len(row.name) for row in rows)
    for row in rows:
        print(f"{row.name:{width}}  {row.status:10}  {row.problem}".rstrip())
    if resumed := sum(row.resumed for row in rows):
        print(f"{resumed} had been measured by an earlier run.", file=sys.stderr)
    print(f"{tally_text(rows)}; the values are in {args.output / SUMMARY_NAME}")
    return 0 if all(row.passed for row in rows) else 3
