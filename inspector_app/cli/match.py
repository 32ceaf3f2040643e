"""`match`: compute a pair's disparity map."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inspector_app.cli import options
from inspector_app.stereo.settings import CORRECTIONS, MatchSettings


def add_arguments(parser: ArgumentParser) -> None:
    options.add_pair(parser)
    options.add_rig(parser, required=False)
    options.add_method(parser)
    parser.add_argument("--no-refine", action="store_true", help="skip the four-class refinement")
    parser.add_argument(
        "--rectified",
        type=Path,
        nargs=2,
        default=(),
        metavar=("LEFT.png", "RIGHT.png"),
        help="also write the rectified pair, which is the map's frame",
    )
    options.add_output(parser, "DISPARITY", "the map: .pfm, .png (16-bit KITTI), .npy or .tif")
    parser.epilog = "With no --rig, the photos are taken as rectified already."


def run(args: Namespace) -> int:
    from inspector_app.core.disparity_files import require_disparity_suffix, write_disparity
    from inspector_app.core.files import write_bytes
    from inspector_app.core.photo_files import encode_photo
    from inspector_app.stereo.matching import finished_map
    from inspector_app.stereo.reconstruct import rectified_views

    require_disparity_suffix(args.output.name)
    if any(path.suffix.lower() != ".png" for path in args.rectified):
        args.usage_error("--rectified takes two .png names")
    outputs = args.output, *args.rectified
    if len({path.resolve() for path in outputs}) < len(outputs):
        args.usage_error("each output needs a name of its own")
    options.check_outputs(args, *outputs)
    rig = options.load_rig(args) if args.rig else None
    views = rectified_views(options.load_pair(args, rig), rig)
    settings = MatchSettings(args.method, () if args.no_refine else CORRECTIONS)
    with options.progress_bar() as progress:
        found = finished_map(*views, settings, progress)
    write_disparity(args.output, found.disparity)
    for path, view in zip(args.rectified, views, strict=False):
        write_bytes(path, encode_photo(view.pixels))
    return 0
