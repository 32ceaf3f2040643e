"""Frames from one or two devices to stereo frames: matched by time, and judged still or not."""

from collections import deque
from dataclasses import dataclass

from inspector_app.capture.device import Frame
from inspector_app.capture.motion import Detail, detail_of, motion_px
from inspector_app.core.arrays import Array
from inspector_app.core.pair import Pair, Photo, PhotoFile
from inspector_app.core.photo_files import encode_photo
from inspector_app.core.refusal import Refusal

STILL_FOR_S = 0.25
_MOST_DRIFT_PX = 1.5  # in that time
_MOST_SLIP_PX = 0.1  # between the two eyes' exposures
_CLOCK_DOUBT_S = 0.03  # by how much two cameras' time stamps may mislead
_FRAMES_KEPT = 12


@dataclass(frozen=True, eq=False)
class StereoFrame:
    left: Array  # (H, W, 3) uint8 RGB
    right: Array
    time_s: float  # of the earlier eye, on the clock of `time.monotonic`
    skew_s: float | None  # between the eyes; None where one frame holds both
    still: bool
    details: tuple[Detail, ...]

    @property
    def size(self) -> tuple[int, int]:
        return self.left.shape[1], self.left.shape[0]

    def motion_since_px(self, earlier: StereoFrame) -> float:
        return max(map(motion_px, earlier.details, self.details, strict=True))

    def pair(self) -> Pair:
        return pair_of(self.left, self.right)


def pair_of(left: Array, right: Array) -> Pair:
    """Return a pair with the lossless files that an inspection stores."""
    files = PhotoFile("left.png", encode_photo(left)), PhotoFile("right.png", encode_photo(right))
    return Pair(Photo(left), Photo(right), files)


class Pairing:
    def __init__(self, devices: int, swapped: bool) -> None:
        self._recent = [deque[Frame](maxlen=_FRAMES_KEPT) for _ in range(devices)]
        self._swapped = swapped
        self._last_s, self._interval_s = [0.0] * devices, [0.0] * devices
        self._rest_began: StereoFrame | None = None

    def forget(self) -> None:
        for frames in self._recent:
            frames.clear()
        self._rest_began = None

    def add(self, place: int, frame: Frame) -> StereoFrame | None:
        """Take a device's frame, and return the stereo frame that it completes."""
        self._recent[place].append(frame)
        self._interval_s[place], self._last_s[place] = (
            frame.time_s - self._last_s[place],
            frame.time_s,
        )
        if not all(self._recent):
            return None
        frames = self._nearest_in_time()
        if frames is None:
            return None
        left, right = [eye for each in frames for eye in each.eyes][:: -1 if self._swapped else 1]
        if left.shape != right.shape:
            sizes = (f"{eye.shape[1]}×{eye.shape[0]}" for eye in (left, right))
            raise Refusal(
                "The left camera sends {} pixels and the right one {}.".format(*sizes),
                "Choose a mode that both have.",
            )
        times = [each.time_s for each in frames]
        skew_s = max(times) - min(times) if len(times) > 1 else None
        details = detail_of(left), detail_of(right)
        stereo = StereoFrame(left, right, min(times), skew_s, False, details)
        allowed_px = _MOST_DRIFT_PX
        if skew_s is not None:
            allowed_px = _MOST_SLIP_PX * STILL_FOR_S / (skew_s + _CLOCK_DOUBT_S)
        if self._rest_began is None or stereo.motion_since_px(self._rest_began) > allowed_px:
            self._rest_began = stereo
        still = stereo.time_s - self._rest_began.time_s >= STILL_FOR_S + (skew_s or 0)
        return StereoFrame(left, right, stereo.time_s, skew_s, still, details)

    def _nearest_in_time(self) -> list[Frame] | None:
        """Use up the newest frames whose partners can no longer be bettered."""
        if len(self._recent) == 1:
            return [self._recent[0].pop()]
        # Both streams have reached this time, so each one's frame nearest to it is known.
        reached = min(frames[-1].time_s for frames in self._recent)
        chosen = [min(frames, key=lambda f: abs(f.time_s - reached)) for frames in self._recent]
        skew_s = abs(chosen[0].time_s - chosen[1].time_s)
        if skew_s > 0.55 * max(self._interval_s) and max(map(len, self._recent)) < _FRAMES_KEPT:
            return None  # the stream that is behind will bring a nearer one
        for frames, frame in zip(self._recent, chosen, strict=True):
            while frames.popleft() is not frame:
                pass
        return chosen
