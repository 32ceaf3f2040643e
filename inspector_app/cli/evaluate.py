"""`evaluate`: compare a disparity map with the true one, before and after refinement."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from inspector_app.cli import options
from inspector_app.stereo.settings import MatchSettings

_BUDGET = {
    "type_a": "  Type A, {pixels:,} pixels: sigma {sigma_px:.3f} px, bias {bias_px:+z.3f} px",
    "depth_uncertainty": (
        "  Depth at {distance_mm:.0f} mm: u {standard_mm:.4g} mm, U {expanded_mm:.4g} mm (k = 2)"
    ),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("left", type=Path, nargs="?", metavar="LEFT", help="the left photo")
    parser.add_argument("right", type=Path, nargs="?", metavar="RIGHT", help="the right photo")
    parser.add_argument(
        "--truth", type=Path, required=True, metavar="FILE", help="the true disparity map"
    )
    source = parser.add_mutually_exclusive_group()
    options.add_method(source)
    source.add_argument("--disparity", type=Path, metavar="FILE", help="a map from elsewhere")
    parser.add_argument(
        "--mask",
        type=Path,
        metavar="FILE",
        help="a picture that is white where both cameras see (default: from the truth)",
    )
    parser.add_argument(
        "--threshold",
        type=options.positive,
        default=1.0,
        metavar="PX",
        help="a pixel is bad beyond this error (default: 1)",
    )
    options.add_rig(parser, required=False)
    parser.add_argument(
        "--distance",
        type=options.positive,
        metavar="MM",
        help="where to state the depth uncertainty (default: the median true depth)",
    )
    options.add_json(parser)
    parser.epilog = (
        "With photos, the map is scored before and after refinement; with --disparity alone, as it "
        "is. The depth uncertainty needs --rig."
    )


def run(args: Namespace) -> int:
    from inspector_app.core.disparity_files import read_disparity
    from inspector_app.core.photo_files import decode_photo, read_photo_file
    from inspector_app.stereo.evaluate import depth_uncertainty, evaluate
    from inspector_app.stereo.rectify import rectify

    if not (args.left or args.disparity):
        args.usage_error("give the photos, or --disparity")
    if args.distance and not args.rig:
        args.usage_error("--distance needs --rig")
    truth = read_disparity(args.truth)
    visible = decode_photo(read_photo_file(args.mask)).rgb[..., 0] == 255 if args.mask else None
    rig = options.load_rig(args) if args.rig else None
    given = read_disparity(args.disparity) if args.disparity else None
    maps = {} if given is None else {"given": given}
    size = (rig and rig.image_size) or (truth.shape[1], truth.shape[0])
    if args.left:
        from inspector_app.stereo.matching import raw_and_finished
        from inspector_app.stereo.reconstruct import rectified_views

        pair = options.load_pair(args, rig)
        with options.progress_bar() as progress:
            views, settings = rectified_views(pair, rig), MatchSettings(args.method)
            raw, finished = raw_and_finished(*views, settings, given, progress=progress)
        before = raw.disparity if given is None else given
        maps, size = {"before": before, "after": finished.disparity}, pair.left.size
    report = {}
    for stage, disparity in maps.items():
        result = evaluate(disparity, truth, visible, args.threshold)
        report[stage] = asdict(result) | {"depth_uncertainty": None}
        if rig and result.type_a:
            depth = depth_uncertainty(result.type_a, rectify(rig, size), truth, args.distance)
            report[stage]["depth_uncertainty"] = asdict(depth)
    if args.json:
        options.print_json(report)
    else:
        print("\n\n".join(_text(*entry, args.threshold) for entry in report.items()))
    return 0


def _text(stage: str, result: dict[str, Any], threshold_px: float) -> str:
    title = "As given" if stage == "given" else f"{stage.capitalize()} refinement"
    row = "{:19}{:>14}{:>9}{:>9}{:>14}".format
    lines = [row(title, f"bad at {threshold_px:g} px", "D1", "missing", "end-point")]
    for name, errors in result["regions"].items():
        rates = (f"{errors[f'{key}_percent']:.2f} %" for key in ("bad", "d1", "missing"))
        mean = errors["end_point_px"]
        lines.append(row(f"  {name}", *rates, "-" if mean is None else f"{mean:.3f} px"))
    lines += [text.format(**result[key]) for key, text in _BUDGET.items() if result[key]]
    return "\n".join(lines)
