"""Finding a board in a photo: roughly on a small copy, then exactly on the photo itself."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

import cv2
import numpy as np

from inspector_app.calibration.centres import Sighting, grid_steps, refine
from inspector_app.core.arrays import Array
from inspector_app.core.board import Board
from inspector_app.core.refusal import Refusal

_QUICK_SIDE = 640
_LARGEST_SIDE = 2600
_CLASSIC = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_FAST_CHECK
_OTHER_DICTIONARIES = ("DICT_4X4_1000", "DICT_5X5_1000", "DICT_6X6_1000", "DICT_7X7_1000")


def to_grey(rgb: Array) -> Array:
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)


def find_board(grey: Array, board: Board, *, quick: bool = False) -> Sighting | None:
    """Return the board's points. `quick`, for a live view, does not search for a small board."""
    if min(grey.shape) < 32:
        return None
    for small, scale in _copies(grey, board, quick):
        for rough in _FINDERS[board.pattern](small, board):
            rough = _facing_us((rough.reshape(-1, 2) + 0.5) / scale - 0.5, board)
            sighting = refine(grey, rough, board)
            if _is_whole(sighting, board) and _is_chequered(grey, rough, board):
                return sighting
    return None


def identify_board(grey: Array, board: Board, *, quick: bool = False) -> Board | None:
    """Return the board that a photo shows, which may have been described slightly wrongly."""
    if board.pattern == "charuco":
        return _identify_charuco(grey, board)
    described = find_board(grey, board, quick=quick)
    if board.pattern == "chessboard" and (not described or _goes_on(grey, described, board)):
        # Squares are often counted for corners, and now and then the other way round.
        for change in (1,) if described else (-1, 1):
            with suppress(Refusal):
                other = replace(board, columns=board.columns + change, rows=board.rows + change)
                sighting = find_board(grey, other, quick=quick)
                if sighting and not _goes_on(grey, sighting, other):
                    return other
    return board if described else None


def _copies(grey: Array, board: Board, quick: bool) -> Iterator[tuple[Array, float]]:
    side = max(grey.shape)
    first = 2 * _QUICK_SIDE if board.pattern == "charuco" else _QUICK_SIDE
    scales = [min(first / side, 1.0)]
    while not quick and scales[-1] < 2 and 1.5 * scales[-1] * side < _LARGEST_SIDE:
        scales.append(min(2 * scales[-1], _LARGEST_SIDE / side, 1.0 if scales[-1] < 0.7 else 2.0))
    for scale in scales:
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=method)
        yield cv2.normalize(small, None, 0, 255, cv2.NORM_MINMAX), scale


def _chessboard(grey: Array, board: Board) -> Iterator[Array]:
    # The older finder is the faster by far, but slow to give up on a large, busy photo.
    if max(grey.shape) <= 2 * _QUICK_SIDE:
        found, xy = cv2.findChessboardCorners(grey, board.grid, flags=_CLASSIC)
        if found:
            yield xy
    found, xy = cv2.findChessboardCornersSB(grey, board.grid)
    if found:
        yield xy


def _dots(grey: Array, board: Board) -> Iterator[Array]:
    settings = cv2.SimpleBlobDetector_Params()
    settings.minArea, settings.maxArea = 8, grey.size / len(board.points_mm)
    settings.minDistBetweenBlobs = 4
    blobs = cv2.SimpleBlobDetector_create(settings)
    smooth = cv2.GaussianBlur(grey, (0, 0), 1.0)  # or noise makes blobs of its own
    for dark_dots in (smooth, 255 - smooth):
        # The grid finder's time grows steeply with the blobs of a textured scene.
        if (
            not len(board.points_mm)
            <= len(blobs.detect(dark_dots))
            < 2 * len(board.points_mm) + 200
        ):
            continue
        for flags in (0, cv2.CALIB_CB_CLUSTERING):
            flags |= cv2.CALIB_CB_SYMMETRIC_GRID
            found, xy = cv2.findCirclesGrid(dark_dots, board.grid, flags=flags, blobDetector=blobs)
            if found:
                yield xy


def _charuco(grey: Array, board: Board) -> Iterator[Array]:
    corners, numbers, *_ = cv2.aruco.CharucoDetector(board.charuco()).detectBoard(grey)
    if numbers is not None:
        xy = np.full((len(board.points_mm), 2), np.nan)
        xy[numbers.ravel()] = corners.reshape(-1, 2)
        yield xy


_FINDERS = {"chessboard": _chessboard, "circles": _dots, "charuco": _charuco}


def _facing_us(xy: Array, board: Board) -> Array:
    """Order a plain grid as seen from its printed side, with its rows as near level as can be."""
    if board.pattern == "charuco":
        return xy
    if np.linalg.det(grid_steps(xy, board)).mean() < 0:
        xy = xy.reshape(*board.grid[::-1], 2)[::-1].reshape(-1, 2)
    orders = symmetries(board)
    rightwards = [grid_steps(xy[order], board)[:, 0].mean(0) @ [1, 0.2] for order in orders]
    return xy[orders[int(np.argmax(rightwards))]]


def symmetries(board: Board) -> list[Array]:
    """Return the orders of the points in which a turned board looks the same."""
    numbers = np.arange(len(board.points_mm)).reshape(board.grid[::-1])
    turns = (0,) if board.pattern == "charuco" else range(0, 4, 1 + (board.columns != board.rows))
    return [np.rot90(numbers, turn).ravel() for turn in turns]


def _is_whole(sighting: Sighting, board: Board) -> bool:
    """Tell a grid with enough points, each between its neighbours, from a jumble."""
    grid = sighting.xy.reshape(*board.grid[::-1], 2)
    bends = np.concatenate(
        [np.linalg.norm(np.diff(grid, 2, axis), axis=2).ravel() for axis in (0, 1)]
    )
    lines = [np.isfinite(grid[..., 0]).any(axis).sum() for axis in (0, 1)]
    needed = min(10, len(sighting.xy)) if board.pattern == "charuco" else 0.8 * len(sighting.xy)
    if sighting.seen.sum() < needed or min(lines) < 3:
        return False
    pitch_px = np.nanmax(np.linalg.norm(np.diff(grid, axis=1), axis=2), initial=0)
    return bool(np.sum(bends > 0.5 * pitch_px) <= 0.1 * len(bends) * (board.pattern == "charuco"))


def _is_chequered(grey: Array, xy: Array, board: Board) -> bool:
    """True corners also form slanted grids, whose cells are not black and white in turn."""
    if board.pattern != "chessboard":
        return True
    grid = xy.reshape(*board.grid[::-1], 2)
    shades = _shades(grey, (grid[1:, 1:] + grid[1:, :-1] + grid[:-1, 1:] + grid[:-1, :-1]) / 4)
    signs = np.sign(np.diff(shades, axis=1)) * (-1) ** np.indices(shades.shape).sum(0)[:, 1:]
    return bool(abs(signs.mean()) > 0.8)


def _shades(grey: Array, xy: Array) -> Array:
    places = np.nan_to_num(xy, nan=-1).astype(np.float32)
    return cv2.remap(grey, places, None, cv2.INTER_LINEAR).astype(float)


def _goes_on(grey: Array, sighting: Sighting, board: Board) -> bool:
    """Tell whether a chessboard has more corners than were found, so that they are a part of it."""
    grid = sighting.xy.reshape(*board.grid[::-1], 2)
    for turn in range(4):
        edge, inner = np.rot90(grid, turn)[:2]
        # The middles of the outermost squares, and of where the next ones would be.
        middle, outwards = (edge[1:] + edge[:-1]) / 2, (edge - inner)[1:]
        shades = _shades(grey, np.array([middle - 0.5 * outwards, middle + 1.35 * outwards]))
        inside, beyond = np.diff(shades, axis=1)
        if np.mean(inside * beyond > 0.4 * inside**2) > 0.7:
            return True
    return False


def _identify_charuco(grey: Array, board: Board) -> Board | None:
    """Take the layout under which neighbouring markers lie where it says."""
    columns, rows = board.columns, board.rows
    sizes = (columns, rows), (rows, columns), (columns + 1, rows + 1), (rows + 1, columns + 1)
    small, _ = next(_copies(grey, board, quick=True))
    for name in (board.dictionary, *_OTHER_DICTIONARIES):
        layouts = []
        for (across, down), legacy in product(sizes, (board.legacy, not board.legacy)):
            with suppress(Refusal):
                layouts.append(
                    replace(board, columns=across, rows=down, legacy=legacy, dictionary=name)
                )
        markers = cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, name))
        corners, numbers, _ = cv2.aruco.ArucoDetector(markers).detectMarkers(small)
        if layouts and len(corners) >= 6:
            found = np.reshape(corners, (-1, 4, 2)), numbers.ravel()
            scores = np.array([_neighbours_in_place(*found, layout) for layout in layouts])
            if scores.max() >= len(corners):
                return layouts[int(np.argmax(scores >= 0.9 * scores.max()))]
    return None


def _neighbours_in_place(corners: Array, numbers: Array, board: Board) -> int:
    places = np.reshape(board.charuco().getObjPoints(), (-1, 4, 3))[..., :2].mean(1)
    corners, numbers = corners[numbers < len(places)], numbers[numbers < len(places)]
    places, centres = places[numbers] / board.marker_side_mm, corners.mean(1)
    sides = np.stack([corners[:, 1] - corners[:, 0], corners[:, 3] - corners[:, 0]], axis=1)
    expected = places - places[:, None]
    actual = (centres - centres[:, None]) @ np.linalg.pinv(sides)
    pitch = board.pitch_mm / board.marker_side_mm
    diagonal = np.abs(np.abs(expected) - pitch).max(2) < 0.01
    return int(np.sum(diagonal & (np.abs(actual - expected).max(2) < 0.5 * pitch)))
