"""`measure`: sizes with their uncertainty, and verdicts on them."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path

from inspector_app.cli import options
from inspector_app.core.refusal import Refusal
from inspector_app.measure.annotation import (
    DEFAULT_RIG_UNCERTAINTY,
    REFERENCE_SHAPES,
    TOOLS,
    Annotation,
    Limit,
)

_QUANTITIES = tuple(dict.fromkeys(name for tool in TOOLS.values() for name in tool.quantities))


def add_arguments(parser: ArgumentParser) -> None:
    options.add_pair(parser)
    options.add_rig(parser)
    tools = parser.add_argument_group(
        "tools", "Each can be repeated. Positions are pixels of the left photo as it was taken."
    )
    for name, tool in TOOLS.items():
        tools.add_argument(
            f"--{name}",
            type=partial(_annotation, name),
            action="append",
            dest="annotations",
            default=[],
            metavar=_spelling(name),
            help=f"{tool.hint} Gives {', '.join(tool.quantities)}.",
        )
    tools.add_argument(
        "--reference",
        choices=REFERENCE_SHAPES,
        default="auto",
        help="the undamaged surface's shape, for every box (default: %(default)s)",
    )
    source = parser.add_mutually_exclusive_group()
    options.add_method(source)
    source.add_argument(
        "--disparity", type=Path, metavar="FILE", help="another matcher's map of the rectified pair"
    )
    parser.add_argument(
        "--rig-uncertainty",
        type=options.not_negative,
        default=DEFAULT_RIG_UNCERTAINTY,
        metavar="PERCENT",
        help="standard uncertainty of a calibration with no covariance (default: %(default)s)",
    )
    for flag, lower in (("--limit", False), ("--minimum", True)):
        parser.add_argument(
            flag,
            type=partial(_limit, lower),
            action="append",
            dest="limits",
            default=[],
            metavar="QUANTITY=VALUE",
            help=f"{'a lower' if lower else 'an upper'} limit on a magnitude, such as depth=1.5",
        )
    parser.add_argument("--part", default="", metavar="NAME", help="the part, for the record")
    parser.add_argument("--operator", default="", metavar="NAME", help="who inspected it")
    parser.add_argument("--notes", default="", metavar="TEXT", help="anything else to record")
    parser.add_argument("--save", type=Path, metavar="FILE.inspection", help="keep all of it")
    options.add_overwrite(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    _check_usage(args)
    options.check_outputs(args, args.save)
    from inspector_app.core.pair_names import pair_name
    from inspector_app.inspection.compute import measure_shot
    from inspector_app.inspection.document import Inspection, Shot
    from inspector_app.inspection.results import results_json, results_text
    from inspector_app.stereo.settings import MatchSettings

    rig = options.load_rig(args)
    pair = options.load_pair(args, rig)
    shot = Shot(pair_name(args.left), pair, rig, MatchSettings(args.method), args.rig_uncertainty)
    if args.disparity:
        from inspector_app.core.disparity_files import read_disparity

        shot = replace(shot, imported_disparity=read_disparity(args.disparity))
    shot = shot.with_annotations(
        *(replace(a, reference=args.reference) if a.tool == "box" else a for a in args.annotations)
    )
    with options.progress_bar() as progress:
        shot = measure_shot(shot, progress=progress)
    inspection = Inspection((shot,), tuple(args.limits), args.part, args.operator, args.notes)
    if args.save:
        from inspector_app.inspection.archive import save_inspection

        save_inspection(inspection, args.save)
    if args.json:
        options.print_json(results_json(inspection))
    else:
        print(results_text(inspection))
    return 0 if inspection.outcome in (None, "pass") else 3


def _check_usage(args: Namespace) -> None:
    if not (args.annotations or args.save):
        args.usage_error("nothing to measure: add a tool, such as --box X,Y,W,H")
    if args.save and args.save.suffix.lower() != ".inspection":
        args.usage_error("the name after --save must end in .inspection")
    given = {name for annotation in args.annotations for name in TOOLS[annotation.tool].quantities}
    for limit in args.limits:
        # Otherwise a limit that judged nothing would end like a pass.
        if args.annotations and limit.quantity not in given:
            args.usage_error(f"none of the tools given measures the limited '{limit.quantity}'")


def _spelling(name: str) -> str:
    tool = TOOLS[name]
    if name == "box" or tool.most_points == 1:
        return "X,Y,W,H" if name == "box" else "X,Y"
    points = ",".join(f"X{i},Y{i}" for i in range(1, tool.fewest_points + 1))
    return points + ",..." * (tool.most_points > tool.fewest_points)


def _annotation(name: str, text: str) -> Annotation:
    numbers = [options.number(part) for part in text.split(",")]
    wrong = ArgumentTypeError(f"'{text}' does not have the form {_spelling(name)}")
    if len(numbers) % 2 or (name == "box" and len(numbers) != 4):
        raise wrong
    try:
        if name == "box":
            x, y, width, height = numbers
            return Annotation.box(x, y, width, height)
        return Annotation(name, tuple(zip(numbers[::2], numbers[1::2], strict=True)))
    except Refusal:
        raise wrong from None


def _limit(lower: bool, text: str) -> Limit:
    name, equals, value = text.partition("=")
    name = name.strip().lower()
    if not equals or name not in _QUANTITIES:
        raise ArgumentTypeError(f"write it like depth=1.5, with one of {', '.join(_QUANTITIES)}")
    return Limit(name, options.not_negative(value), lower)
