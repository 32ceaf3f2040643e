"""Whether a pair was taken by its rig. Only positive evidence of another geometry refuses it."""

from contextlib import suppress

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.pair import Pair, Photo
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig
from inspector_app.stereo.rectify import Rectification, rectify
from inspector_app.stereo.row_offsets import ENOUGH, Consensus, consensus, find_matches

# Rows may be off by this share of the photo's long side, and always by one pixel.
_LARGEST_MISALIGNMENT = 0.0011
_OFF_CENTRE = 0.15


class EyesExchanged(Refusal):
    """The pair fits the rig once its photos change places."""

    def __init__(self) -> None:
        super().__init__(
            "The left and right photos are exchanged.", "Swap them, or the cameras' cables."
        )


class RigMisfit(Refusal):
    """The pair needs another calibration."""


def check_pair(pair: Pair, rig: Rig) -> float:
    """Refuse a pair that is unfit. Return how far its rows are off, in pixels."""
    check_photos(pair, rig)
    frame = rectify(rig, pair.left.size)
    return check_rows(frame, frame.left.warp(pair.left.rgb), frame.right.warp(pair.right.rgb))


def check_photos(pair: Pair, rig: Rig) -> None:
    """Refuse what shows before rectifying: another size, a blank photo, one photo twice."""
    size, right_size = ("{}×{}".format(*photo.size) for photo in (pair.left, pair.right))
    if size != right_size:
        raise Refusal(
            f"The left photo is {size} pixels and the right one {right_size}.",
            "Give the two photos of one pair, uncropped.",
        )
    if rig.image_size and tuple(rig.image_size) != pair.left.size:
        raise RigMisfit(
            "The photos are {} pixels, but the rig is for {}×{}.".format(size, *rig.image_size),
            "Take them in the mode that was calibrated, or calibrate this one.",
        )
    for eye, photo in (("left", pair.left), ("right", pair.right)):
        if _is_blank(photo):
            raise Refusal(
                f"The {eye} photo is blank.", "Take off the lens cap; check light and exposure."
            )
    if np.array_equal(pair.left.pixels[::7], pair.right.pixels[::7]):
        raise _same_photo()


def check_rows(frame: Rectification, left_rgb: Array, right_rgb: Array) -> float:
    """Refuse rectified views that show another geometry. Return their misalignment in pixels.

    It is zero where there is too little texture to tell.
    """
    rig, size = frame.rig, frame.left.photo_size
    centre = (rig.left.matrix[:2, 2] + rig.right.matrix[:2, 2]) / 2
    if rig.image_size or np.abs(centre / size - 0.5).max() < _OFF_CENTRE:
        return _misalignment(frame, left_rgb, right_rgb) or 0.0
    # The rig states no size, and its lenses' centres suggest another: the rows must vouch for it.
    with suppress(RigMisfit):
        if (misalignment := _misalignment(frame, left_rgb, right_rgb)) is not None:
            return misalignment
    raise RigMisfit(
        f"The photos are {size[0]}×{size[1]} pixels, but the rig seems to be for about "
        f"{2 * centre[0]:.0f}×{2 * centre[1]:.0f}.",
        "Calibrate this mode or, if the rig is right, state its size with --size.",
    )


def _misalignment(frame: Rectification, left_rgb: Array, right_rgb: Array) -> float | None:
    matches = find_matches(left_rgb, right_rgb)
    if len(matches.left_xy) < ENOUGH:
        return None
    first, second = frame.left.to_photo(matches.left_xy), frame.right.to_photo(matches.right_xy)
    if np.mean(np.linalg.norm(first - second, axis=1) < 0.3 / matches.scale) > 0.8:
        raise _same_photo()
    limit = max(1.0, _LARGEST_MISALIGNMENT * max(frame.left.photo_size))
    given, behind = _judge(frame, matches.left_xy, matches.right_xy, limit)
    if given and not behind and given.offset_px < 0.25 * limit:
        return given.offset_px
    crossed_xy = frame.left.from_photo(second), frame.right.from_photo(first)
    crossed, crossed_behind = _judge(frame, *crossed_xy, limit)
    evidence = given or crossed
    if evidence is None:
        return None
    moved = given is None or given.offset_px > limit
    sample = evidence.agree[:: max(len(evidence.agree) // 24, 1)]
    if (moved or behind) and matches.repeats_on_own_row(
        sample, frame.disparity_at_infinity
    ).mean() > 0.5:
        return None
    if crossed and not crossed_behind and crossed.offset_px < limit:
        plainly_better = given is None or behind or given.offset_px > 4 * crossed.offset_px + 0.3
        if plainly_better:
            raise EyesExchanged
    if given and (behind or moved):
        sign = f"rows are {given.offset_px:.1f} pixels off" if moved else "part lies behind them"
        raise RigMisfit(
            f"These photos do not fit the rig's cameras: the {sign}. A camera was knocked or "
            "refocused, or the calibration is another camera's.",
            "Calibrate again.",
        )
    return given.offset_px if given else None


def _judge(
    frame: Rectification, left_xy: Array, right_xy: Array, limit_px: float
) -> tuple[Consensus | None, bool]:
    """Return the matches' consensus, and whether it puts the scene behind the cameras."""
    found = consensus(left_xy, right_xy, limit_px / 2)
    if found is None:
        return None, False
    parallax = (left_xy - right_xy)[found.agree, 0] - frame.disparity_at_infinity
    return found, bool(np.mean(parallax < -limit_px) > 0.5 and np.mean(parallax > limit_px) < 0.1)


def _is_blank(photo: Photo) -> bool:
    """Averaging hides sensor noise, and leaves any scene some contrast."""
    step = max(min(photo.size) // 240, 1)
    smooth = cv2.blur(np.ascontiguousarray(photo.rgb[::step, ::step]), (5, 5))
    return (
        bool(np.ptp(smooth[2:-2, 2:-2].sum(2, np.int16)) < 3 * 5) if min(photo.size) > 4 else True
    )


def _same_photo() -> Refusal:
    return Refusal("Both eyes show the same photo.", "Give the left and the right camera's photo.")
