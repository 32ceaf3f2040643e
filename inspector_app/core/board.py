"""A calibration board. Its frame: origin at the first point, x right, y down, z into the board."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.refusal import Refusal

PATTERNS = ("chessboard", "charuco", "circles")
# With a pitch of 20 mm, these fill a sheet of A4.
USUAL_COUNTS = {"chessboard": (11, 8), "charuco": (12, 9), "circles": (11, 8)}
DICTIONARIES = tuple(sorted(n for n in dir(cv2.aruco) if n.startswith("DICT_") and n.isupper()))
MOST_PER_SIDE = 100
# Relative standard uncertainty of a pitch that nobody measured: an office printer's scale.
UNMEASURED_PITCH = 0.003
_MARKER_SHARE = 0.75
_DOT_SHARE = 0.5


@dataclass(frozen=True)
class Board:
    """`columns` and `rows` count inner corners, dots or, for ChArUco, squares."""

    pattern: str = "chessboard"
    columns: int = 11
    rows: int = 8
    pitch_mm: float = 20.0
    pitch_uncertainty_mm: float | None = None  # standard; None where the pitch was not measured
    marker_mm: float | None = None  # ChArUco; three quarters of the pitch unless given
    dictionary: str = "DICT_4X4_250"
    legacy: bool = False  # ChArUco as OpenCV drew it before 4.6

    def __post_init__(self) -> None:
        if self.pattern not in PATTERNS:
            raise Refusal(f"There is no pattern '{self.pattern}'.", f"Use {', '.join(PATTERNS)}.")
        if not (min(self.grid) >= 3 and max(self.columns, self.rows) <= MOST_PER_SIDE):
            raise Refusal(
                f"A board of {self.columns}×{self.rows} cannot be used.",
                f"It needs from 3 to {MOST_PER_SIDE} corners or dots each way.",
            )
        if not 0.1 <= self.pitch_mm <= 1000:
            raise Refusal(
                f"A pitch of {self.pitch_mm:g} mm is not plausible.",
                "Give the distance between neighbouring corners or dots in millimetres.",
            )
        if not 0 <= self.relative_uncertainty <= 0.05:
            raise Refusal(
                "The pitch's uncertainty must lie between zero and 5 % of the pitch.",
                "Give it in millimetres.",
            )
        if self.pattern == "charuco":
            self._check_markers()

    def _check_markers(self) -> None:
        if self.dictionary not in DICTIONARIES:
            raise Refusal(
                f"There is no marker dictionary '{self.dictionary}'.",
                f"Use one of {', '.join(DICTIONARIES)}.",
            )
        if not 0.2 * self.pitch_mm <= self.marker_side_mm < self.pitch_mm:
            raise Refusal(
                f"Markers of {self.marker_side_mm:g} mm do not suit {self.pitch_mm:g} mm squares.",
                "Give the side of a marker in millimetres; it is smaller than a square.",
            )
        if len(self._markers().bytesList) < self.columns * self.rows // 2:
            raise Refusal(
                f"{self.dictionary} has too few markers for {self.columns}×{self.rows} squares.",
                "Choose a larger dictionary.",
            )

    def __str__(self) -> str:
        size, pitch = f"{self.columns}×{self.rows}", f"{self.pitch_mm:g} mm"
        if self.pattern == "circles":
            return f"{size} dots, {pitch} apart"
        if self.pattern == "charuco":
            markers = f"{self.marker_side_mm:g} mm markers of {self.dictionary}"
            return f"ChArUco, {size} squares of {pitch}, {markers}{', older layout' * self.legacy}"
        return f"chessboard, {self.columns + 1}×{self.rows + 1} squares ({size} corners) of {pitch}"

    @property
    def grid(self) -> tuple[int, int]:
        """The points along x and along y."""
        inset = self.pattern == "charuco"
        return self.columns - inset, self.rows - inset

    @property
    def relative_uncertainty(self) -> float:
        """The pitch's relative standard uncertainty, which every measured length inherits."""
        if self.pitch_uncertainty_mm is None:
            return UNMEASURED_PITCH
        return self.pitch_uncertainty_mm / self.pitch_mm

    @property
    def marker_side_mm(self) -> float:
        return _MARKER_SHARE * self.pitch_mm if self.marker_mm is None else self.marker_mm

    @property
    def dot_diameter_mm(self) -> float:
        return _DOT_SHARE * self.pitch_mm

    @property
    def points_mm(self) -> Array:
        """The corners or dot centres (N, 3), row by row."""
        y, x = np.indices(self.grid[::-1]).reshape(2, -1)
        return np.column_stack([x, y, np.zeros(len(x))]) * self.pitch_mm

    def extent_mm(self, margin: float = 0.0) -> tuple[float, float, float, float]:
        """Return the pattern's x, y, width and height, with a white `margin` in pitches."""
        border = (1 + margin) * self.pitch_mm
        width, height = ((count - 1) * self.pitch_mm + 2 * border for count in self.grid)
        return -border, -border, width, height

    def charuco(self) -> Any:
        """Return OpenCV's description of a ChArUco board; its origin is the pattern's corner."""
        size = self.columns, self.rows
        layout = cv2.aruco.CharucoBoard(size, self.pitch_mm, self.marker_side_mm, self._markers())
        layout.setLegacyPattern(self.legacy)
        return layout

    def _markers(self) -> Any:
        return cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, self.dictionary))

    def black_squares_mm(self) -> Array:
        """Return x, y and side (N, 3) of each black square, the markers' cells included."""
        if self.pattern == "circles":
            return np.empty((0, 3))
        columns, rows = self.grid
        starts_white = self.pattern == "charuco" and self.legacy and self.rows % 2 == 0
        y, x = np.nonzero(np.indices((rows + 1, columns + 1)).sum(0) % 2 == starts_white)
        squares = [np.column_stack([x - 1, y - 1, np.ones(len(x))]) * self.pitch_mm]
        if self.pattern == "charuco":
            markers = self._markers()
            cells = markers.markerSize + 2
            side = self.marker_side_mm / cells
            for number, corners in enumerate(self.charuco().getObjPoints()):
                y, x = np.nonzero(markers.generateImageMarker(number, cells) == 0)
                xy = np.reshape(corners, (4, 3))[0, :2] - self.pitch_mm + side * np.c_[x, y]
                squares.append(np.column_stack([xy, np.full(len(x), side)]))
        return np.concatenate(squares)

    def image(self, pixels_per_pitch: int = 96, margin: int = 1) -> Array:
        """Draw the board, (H, W) uint8. The image's outer edges are `extent_mm(margin)`."""
        left, top, width, height = self.extent_mm(margin)
        scale = pixels_per_pitch / self.pitch_mm
        shape = round(height * scale), round(width * scale)
        if self.pattern == "circles":
            y, x = np.indices((pixels_per_pitch,) * 2) + 0.5 - pixels_per_pitch / 2
            dot = np.clip(self.dot_diameter_mm * scale / 2 + 0.5 - np.hypot(x, y), 0, 1)
            before = (1 + margin) * pixels_per_pitch - pixels_per_pitch // 2
            if pixels_per_pitch % 2:
                raise ValueError("dots need an even number of pixels per pitch")
            ink = np.pad(np.tile(dot, self.grid[::-1]), before)
        else:
            ink = np.zeros(shape)
            for x0, y0, side in (self.black_squares_mm() - [left, top, 0]) * scale:
                (rows, down), (columns, across) = _covered(y0, side), _covered(x0, side)
                ink[rows, columns] += np.outer(down, across)
        return np.round(255 * (1 - np.clip(ink, 0, 1))).astype(np.uint8)


def _covered(start: float, length: float) -> tuple[slice, Array]:
    """Return the pixels that an interval touches, and how much of each it covers."""
    first, end = math.floor(start + 1e-6), math.ceil(start + length - 1e-6)
    return slice(first, end), np.diff(np.clip(np.arange(first, end + 1), start, start + length))
