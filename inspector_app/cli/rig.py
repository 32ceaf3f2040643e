"""`rig`: show a calibration, convert it, or verify it on a known length."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from inspector_app.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("rig", type=Path, nargs="+", metavar="FILE", help="one calibration's files")
    options.add_rig_hints(parser)
    parser.add_argument(
        "--model", choices=("pinhole", "fisheye"), help="what four distortion terms mean"
    )
    parser.add_argument(
        "--rotation", choices=("matlab", "opencv"), help="matlab: R is RotationOfCamera2 as it was"
    )
    check = parser.add_argument_group("verifying on a known length; -o keeps the result")
    check.add_argument(
        "--verify", type=Path, nargs="+", metavar="PHOTO", help="a pair that shows it"
    )
    check.add_argument("--ends", type=_ends, metavar="X1,Y1,X2,Y2", help="on the left photo")
    check.add_argument("--known", type=options.positive, metavar="MM", help="its true length")
    check.add_argument(
        "--known-u95",
        type=options.not_negative,
        default=0.05,
        metavar="MM",
        help="how well that is known (default: %(default)s)",
    )
    options.add_json(parser)
    options.add_output(parser, "rig.yaml", "write it as a rig file", required=False)


def run(args: Namespace) -> int:
    from inspector_app.calibration.rig_import import read_rig
    from inspector_app.calibration.summary import describe_rig, rig_json, verification_advice
    from inspector_app.core.rig_file import write_rig

    needed = args.verify, args.ends, args.known
    if any(needed) and not (all(needed) and len(args.verify) <= 2):
        args.usage_error("--verify takes one pair, and goes with --ends and --known")
    options.check_outputs(args, args.output)
    rig = read_rig(
        *args.rig, unit=args.unit, size=args.size, model=args.model, rotation=args.rotation
    )
    if args.verify:
        from inspector_app.core.photo_files import read_pair
        from inspector_app.measure.verification import verify
        from inspector_app.stereo.reconstruct import reconstruct

        with options.progress_bar() as progress:
            pair = read_pair(*args.verify, eye_size=rig.image_size)
            reconstruction = reconstruct(pair, rig, progress=progress)
        rig = verify(reconstruction, args.ends, args.known, args.known_u95)
    if args.output:
        write_rig(rig, args.output)
    if args.json:
        options.print_json(rig_json(rig))
    else:
        print("\n".join(f"{title}: {text}" for title, text in describe_rig(rig)))
    if args.verify and not rig.verifications[-1].passed:
        print(verification_advice(rig.verifications[-1]), file=sys.stderr)
        return 3
    return 0


def _ends(text: str) -> tuple[tuple[float, float], ...]:
    numbers = [options.number(word) for word in text.split(",")]
    if len(numbers) != 4:
        raise ArgumentTypeError(f"'{text}' is not four numbers joined by commas")
    return (numbers[0], numbers[1]), (numbers[2], numbers[3])
