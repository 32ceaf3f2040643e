"""A board as both eyes saw it, and collecting such views from photos."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from os import cpu_count
from pathlib import Path

from inspector_app.calibration.centres import Sighting
from inspector_app.calibration.finding import find_board, identify_board, to_grey
from inspector_app.core.board import Board
from inspector_app.core.pair import Pair
from inspector_app.core.pair_names import PairFiles, find_pairs
from inspector_app.core.photo_files import read_pair
from inspector_app.core.progress import Progress, silent
from inspector_app.core.refusal import Refusal

MOST_PAIRS = 1000
_SAMPLES = 8


@dataclass(frozen=True, eq=False)
class View:
    name: str
    size: tuple[int, int]
    left: Sighting | None
    right: Sighting | None
    files: PairFiles | None = None

    @property
    def eyes(self) -> tuple[Sighting | None, Sighting | None]:
        return self.left, self.right

    @property
    def in_both(self) -> bool:
        return bool(self.left and self.right)


@dataclass(frozen=True)
class Collection:
    board: Board  # as found, which may differ from how it was described
    views: tuple[View, ...] = ()
    notes: tuple[str, ...] = ()


def view_of(pair: Pair, board: Board, name: str = "", *, quick: bool = False) -> View:
    if pair.left.size != pair.right.size:
        sizes = "{}×{} and {}×{}".format(*pair.left.size, *pair.right.size)
        raise Refusal(f"The eyes of {name} differ in size: {sizes}.", "Use one mode for both.")
    left, right = (find_board(to_grey(p.rgb), board, quick=quick) for p in (pair.left, pair.right))
    return View(name, pair.left.size, left, right)


def board_note(described: Board, found: Board) -> tuple[str, ...]:
    return () if found == described else (f"The board was taken as: {found}.",)


def collect_views(
    paths: Iterable[Path | str], board: Board, progress: Progress = silent
) -> Collection:
    """Find the board in each pair of these folders or files."""
    pairing = find_pairs(paths)
    pairs = pairing.pairs
    if len(pairs) > MOST_PAIRS:
        raise Refusal(
            f"There are {len(pairs):,} pairs, and the limit is {MOST_PAIRS:,}.",
            "Keep about 20 to 40 with different poses.",
        )
    progress(0, "Looking for the board")
    found = _identify(pairs, board)

    def look(files: PairFiles) -> View:
        return replace(view_of(read_pair(*files.paths), found, files.left.name), files=files)

    views, notes = [], list(board_note(board, found))
    with ThreadPoolExecutor(min(cpu_count() or 1, 8), "board") as pool:
        try:
            for number, result in enumerate(pool.map(lambda p: _or_refusal(look, p), pairs), 1):
                progress(number / len(pairs), f"Finding the board in pair {number} of {len(pairs)}")
                if isinstance(result, View):
                    views.append(result)
                else:
                    notes.append(f"Skipped: {result.cause}")
        finally:
            pool.shutdown(cancel_futures=True)
    if pairing.leftovers:
        notes.append(f"No other eye was found for {listed([p.name for p in pairing.leftovers])}.")
    if not any(view.in_both for view in views):
        raise _not_found(found, pairs, views, notes)
    return Collection(found, tuple(views), tuple(notes))


def listed(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)


def _or_refusal(look: Callable[[PairFiles], View], files: PairFiles) -> View | Refusal:
    try:
        return look(files)
    except Refusal as refusal:
        return refusal


def _identify(pairs: Sequence[PairFiles], board: Board) -> Board:
    """Try a few photos from all through the set, and stop at the first that shows the board."""
    for files in pairs[:: -(-len(pairs) // _SAMPLES)]:
        try:
            grey = to_grey(read_pair(*files.paths).left.rgb)
        except Refusal:
            continue
        if found := identify_board(grey, board):
            return found
    return board


def _not_found(
    board: Board, pairs: Sequence[PairFiles], views: list[View], notes: list[str]
) -> Refusal:
    if not views:
        return Refusal(f"No pair can be used. {notes[0]}", "Check the photos.")
    remedy = "Check the pattern and its counts, and that both eyes see the whole board."
    if pairs[0].right is None:
        remedy += (
            " Each file was taken as a side-by-side frame; if it is one eye, put 'left' and"
            " 'right' in the names of the files or their folders."
        )
    return Refusal(f"The board ({board}) was not found in both eyes of any pair.", remedy)
