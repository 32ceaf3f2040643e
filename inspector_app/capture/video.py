"""A side-by-side video file, played over and over at its own speed."""

import os
import time
from pathlib import Path

import cv2

from inspector_app.capture.device import Frame, split_eyes
from inspector_app.capture.setup import Control, Mode
from inspector_app.core.refusal import Refusal

VIDEO_SUFFIXES = (".avi", ".m4v", ".mkv", ".mov", ".mp4", ".webm")

os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # quiet


class Video:
    def __init__(self, path: Path) -> None:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        if not path.is_file():
            raise Refusal(f"There is no file {path}.", "Choose the video again.")
        self._name = path.name
        self._capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 0)
        properties = cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FPS
        width, height, fps = map(self._capture.get, properties)
        self.mode = Mode(int(width), int(height), fps if 1 <= fps <= 240 else 30.0)
        self.modes: tuple[Mode, ...] = (self.mode,)
        self.controls: dict[str, Control] = {}
        self._due = time.monotonic()

    def read(self) -> Frame | None:
        got, pixels = self._capture.read()
        if not got:
            self._capture.set(cv2.CAP_PROP_POS_FRAMES, 0)
            got, pixels = self._capture.read()
        if not got:
            raise Refusal(f"{self._name} is damaged or is not a video.", "Copy or record it again.")
        self._due = max(self._due + 1 / self.mode.fps, time.monotonic())
        time.sleep(max(self._due - time.monotonic(), 0))
        remedy = "Choose a video that has both eyes side by side, at their full width."
        return Frame(
            split_eyes(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB), self._name, remedy), self._due
        )

    def set_control(self, name: str, value: int) -> None:
        """A recording has no controls."""

    def close(self) -> None:
        self._capture.release()
