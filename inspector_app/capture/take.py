"""Taking one pair from a running camera: fresh, still, and averaged while nothing moves."""

import time
from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.capture.pairing import StereoFrame, pair_of
from inspector_app.capture.stream import Stream
from inspector_app.core.pair import Pair
from inspector_app.core.progress import Progress, silent
from inspector_app.core.refusal import Refusal

BURST = 8
MOST_BURST = 64
_MOST_SMEAR_PX = 0.3
# How long to wait for rest, in the stream's own time. One sensor's eyes agree even in motion.
_REST_WITHIN_S, _SYNCHRONISED_REST_WITHIN_S = 3.0, 1.0


@dataclass(frozen=True, eq=False)
class Capture:
    pair: Pair
    averaged: int  # frames
    moved: bool
    skew_s: float | None

    def __str__(self) -> str:
        how = f"{self.averaged} frames averaged" if self.averaged > 1 else "one frame"
        skew = "" if self.skew_s is None else f", eyes {1000 * self.skew_s:.0f} ms apart"
        return f"{how}{', because something moved' * self.moved}{skew}"


def take_pair(
    stream: Stream, burst: int = BURST, progress: Progress = silent, since_s: float | None = None
) -> Capture:
    """Return the scene as it is after this call, or after `since_s` on `time.monotonic`."""
    if not 1 <= burst <= MOST_BURST:
        raise Refusal(f"{burst} frames cannot be averaged.", f"Choose from 1 to {MOST_BURST}.")
    first = _first_at_rest(stream, since_s or time.monotonic(), progress)
    eyes = first.left, first.right
    sums, frame, moved = [eye.astype(np.float32) for eye in eyes], first, not first.still
    for done in range(1, 0 if moved else burst):
        frame = _next(stream, frame, progress, done / burst, "Hold still")
        if moved := frame.motion_since_px(first) > _MOST_SMEAR_PX:
            break
        for eye, total in zip((frame.left, frame.right), sums, strict=True):
            cv2.accumulate(eye, total)
    if moved:
        return Capture(pair_of(*eyes), 1, True, first.skew_s)
    left, right = (cv2.convertScaleAbs(total, alpha=1 / burst) for total in sums)
    return Capture(pair_of(left, right), burst, False, first.skew_s)


def _first_at_rest(stream: Stream, since_s: float, progress: Progress) -> StereoFrame:
    frame, sharpest, began_s = None, None, None
    while True:
        frame = _next(stream, frame, progress, 0, "Waiting for the scene to be still")
        if frame.time_s < since_s:
            continue
        if frame.still:
            return frame
        began_s = began_s or frame.time_s
        sharpest = max(sharpest or frame, frame, key=lambda each: each.details[0].pixels.std())
        if frame.skew_s is None and frame.time_s > began_s + _SYNCHRONISED_REST_WITHIN_S:
            return sharpest
        if frame.time_s > began_s + _REST_WITHIN_S:
            raise Refusal(
                "The scene keeps moving, and two separate cameras do not expose at one instant.",
                "Rest the cameras and the part on something firm, and capture again.",
            )


def _next(
    stream: Stream, after: StereoFrame | None, progress: Progress, fraction: float, step: str
) -> StereoFrame:
    while True:
        progress(fraction, step)
        if frame := stream.next_frame(after, 0.1):
            return frame
