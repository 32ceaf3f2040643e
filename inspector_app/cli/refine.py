"""`refine`: diagnose and mend a disparity map from any matcher."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inspector_app.cli import options
from inspector_app.stereo.settings import CORRECTIONS


def add_arguments(parser: ArgumentParser) -> None:
    options.add_pair(parser)
    options.add_rig(parser, required=False)
    parser.add_argument(
        "--disparity",
        type=Path,
        required=True,
        metavar="FILE",
        help="the map, in the rectified frame: .pfm, .png (16-bit KITTI), .npy or float .tif",
    )
    parser.add_argument(
        "--skip",
        choices=CORRECTIONS,
        action="append",
        default=[],
        help="diagnose this class but leave it unmended; may be repeated",
    )
    parser.add_argument(
        "--classes",
        type=Path,
        metavar="FILE.png",
        help="also write the diagnosis: 0 none, 1 edge, 2 expansion, 3 small object, "
        "4 uniform region",
    )
    options.add_output(parser, "DISPARITY", "the mended map, in any of the same formats")
    parser.epilog = "With no --rig, the photos are taken as rectified already."


def run(args: Namespace) -> int:
    from inspector_app.core import disparity_files
    from inspector_app.core.files import write_bytes
    from inspector_app.core.photo_files import encode_photo
    from inspector_app.stereo.reconstruct import rectified_views
    from inspector_app.stereo.refine import CLASS_OF, refine
    from inspector_app.stereo.refine.review import class_counts

    disparity_files.require_disparity_suffix(args.output.name)
    if args.classes and args.classes.suffix.lower() != ".png":
        args.usage_error("--classes takes a .png name")
    if args.classes and args.classes.resolve() == args.output.resolve():
        args.usage_error("each output needs a name of its own")
    options.check_outputs(args, args.output, args.classes)
    given = disparity_files.read_disparity(args.disparity)
    rig = options.load_rig(args) if args.rig else None
    left, right = rectified_views(options.load_pair(args, rig), rig)
    corrections = [name for name in CORRECTIONS if name not in args.skip]
    with options.progress_bar() as progress:
        found = refine(left.pixels, right.pixels, given, corrections=corrections, progress=progress)
    disparity_files.write_disparity(args.output, found.disparity)
    if args.classes:
        write_bytes(args.classes, encode_photo(found.classes))
    counts = class_counts(found.classes)
    for name, kind in CLASS_OF.items():
        print(f"{name:15}{counts[kind]:>10,} px{', not mended' * (name in args.skip)}")
    return 0
