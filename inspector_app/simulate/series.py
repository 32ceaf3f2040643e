"""Seeded runs of scenes of one kind."""

from collections.abc import Sequence
from itertools import islice

from inspector_app.core.board import Board
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig
from inspector_app.simulate.boards import board_views
from inspector_app.simulate.cell import CELL_BASELINE_MM, CELL_FOCAL_PX, CELL_SIZE, random_cell
from inspector_app.simulate.choices import KINDS, MOST_PAIRS
from inspector_app.simulate.finishes import FINISHES
from inspector_app.simulate.random_parts import random_part
from inspector_app.simulate.rigs import make_rig
from inspector_app.simulate.scene import Scene


def usual_rig(
    kind: str,
    layout: str | None = None,
    size: tuple[int, int] | None = None,
    focal_px: float | None = None,
    baseline_mm: float | None = None,
) -> Rig:
    """Return the rig that suits a kind of scene, with whatever is given in place of its own."""
    if kind == "cell":
        size = size or CELL_SIZE
        focal_px = focal_px or (
            None if layout == "fisheye" else CELL_FOCAL_PX * size[0] / CELL_SIZE[0]
        )
        return make_rig(
            layout or "rectified", size, focal_px, baseline_mm or CELL_BASELINE_MM, 1200.0
        )
    return make_rig(layout or "parallel", size or (640, 480), focal_px, baseline_mm or 50.0)


def scene_series(
    kind: str,
    count: int = 1,
    seed: int = 0,
    rig: Rig | None = None,
    *,
    finishes: Sequence[str] = tuple(FINISHES),
    board: Board = Board(),  # noqa: B008
) -> list[Scene]:
    """Return scenes of a "part", "cell" or "board". A longer run starts with the shorter one."""
    if kind not in KINDS or not 1 <= count <= MOST_PAIRS or seed < 0:
        raise Refusal(
            f"{count} scenes of the kind '{kind}' with the seed {seed} cannot be simulated.",
            f"Ask for 1 to {MOST_PAIRS} of {', '.join(KINDS)}, with a seed of 0 or more.",
        )
    seeds, rig = range(seed, seed + count), rig or usual_rig(kind)
    if kind == "cell":
        return [random_cell(each, rig) for each in seeds]
    if kind == "board":
        views = islice(board_views(board, rig, seed), count)
        return [Scene(view, rig, seed=each) for view, each in zip(views, seeds, strict=True)]
    return [random_part(each, rig, finishes=finishes) for each in seeds]
