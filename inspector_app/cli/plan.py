"""The `plan` command."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from inspector_app.cli import options

_BAR_WIDTH = 24


def add_arguments(parser: ArgumentParser) -> None:
    def add(name: str, metavar: str, help: str, action: str = "store") -> None:
        parser.add_argument(name, type=options.positive, metavar=metavar, help=help, action=action)

    add("--focal", "PX", "the focal length in pixels, in place of --rig")
    add("--baseline", "MM", "the distance between the cameras, in place of --rig")
    options.add_rig(parser, required=False)
    add("--noise", "PX", "the disparity's standard deviation (default: 0.05, for matte metal)")
    add("--resolve", "MM", "the depth to resolve (default: 0.2)")
    add("--distance", "MM", "a distance to list; repeat it for more", "append")
    options.add_json(parser)


def run(args: Namespace) -> int:
    if [args.focal is None, args.baseline is None] != [bool(args.rig)] * 2:
        args.usage_error("give either --rig, or both --focal and --baseline")
    from inspector_app.measure import planner

    if args.rig:
        rig = options.load_rig(args)
    else:
        rig = planner.ideal_rig(args.focal, args.baseline, args.size or planner.USUAL_SIZE)
    plan = planner.plan_rig(rig, args.noise or planner.USUAL_NOISE_PX)
    answer = plan.resolve(args.resolve or planner.USUAL_TARGET_MM)
    rows = [plan.at(mm) for mm in args.distance or ()] or plan.curve(answer.target_mm)
    if args.json:
        given = ("focal_px", "baseline_mm", "noise_px", "size", "nearest_mm")
        options.print_json(
            {name: getattr(plan, name) for name in given}
            | {"resolution": asdict(answer), "distances": [asdict(row) for row in rows]}
        )
        return 0
    print(
        f"Focal length {plan.focal_px:.0f} px, baseline {plan.baseline_mm:.1f} mm, "
        f"photos {plan.size[0]}×{plan.size[1]}, matcher noise {plan.noise_px:g} px\n"
        f"{answer.text}\n\n"
        f"{'Distance, mm':>12}{'u, mm':>10}{'U95, mm':>10}{'Pixel, mm':>11}{'Overlap':>9}  U95"
    )
    widest_mm = max(row.u95_mm for row in rows)
    for row in rows:
        print(
            f"{row.distance_mm:12.0f}{_figure(row.standard_mm):>10}{_figure(row.u95_mm):>10}"
            f"{_figure(row.pixel_mm):>11}{row.overlap:9.0%}  "
            + "#"
            * max(round(_BAR_WIDTH * row.u95_mm / widest_mm), 1)
        )
    return 0


def _figure(mm: float) -> str:
    return f"{mm:.1f}" if mm >= 10 else f"{mm:#.3g}"
