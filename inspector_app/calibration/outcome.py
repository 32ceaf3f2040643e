"""What a calibration gives: the rig, how each view fared, and a verdict in plain words."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector_app.calibration.guidance import ENOUGH_VIEWS, missing, rough_poses
from inspector_app.calibration.views import View, listed
from inspector_app.core.arrays import Array
from inspector_app.core.board import Board
from inspector_app.core.quantity import Quantity
from inspector_app.core.rig import Rig


@dataclass(frozen=True)
class Accuracy:
    """What the calibration alone does to a length across the view, and to one along it."""

    distance_mm: float
    length: Quantity
    depth: Quantity
    held_out: float  # mean relative error of board lengths in views that were left out in turn


@dataclass(frozen=True, eq=False)
class ViewResult:
    """A view that was set aside says why, and has no numbers."""

    view: View
    set_aside: str = ""
    repaired: bool = False  # its corners were in another order in the right eye
    xy: Array | None = None  # (2, P, 2) by eye, NaN where not seen
    residuals_px: Array | None = None  # (2, P, 2)
    points_mm: Array | None = None  # (P, 3) in the left camera's frame
    held_out: float = np.nan

    @property
    def error_px(self) -> float:
        if self.residuals_px is None:
            return np.nan
        return float(np.sqrt(2 * np.nanmean(self.residuals_px**2)))

    @property
    def remark(self) -> str:
        if self.set_aside:
            return self.set_aside
        return "order repaired" if self.repaired else "" if self.view.in_both else "one eye only"


@dataclass(frozen=True, eq=False)
class Calibration:
    rig: Rig
    board: Board
    model: str
    accuracy: Accuracy
    results: tuple[ViewResult, ...]  # one for each view, in their order
    notes: tuple[str, ...] = ()

    @property
    def used(self) -> list[ViewResult]:
        return [result for result in self.results if not result.set_aside]

    @property
    def error_px(self) -> float:
        return float(np.sqrt(np.mean([result.error_px**2 for result in self.used])))

    @property
    def covered_share(self) -> float:
        assert self.rig.covered_xy is not None and self.rig.image_size
        area = cv2.contourArea(self.rig.covered_xy.astype(np.float32))
        return float(area / np.prod(self.rig.image_size))

    @property
    def verdict(self) -> str:
        accuracy = self.accuracy
        length, depth = (f"± {q.u95:.2g} mm" for q in (accuracy.length, accuracy.depth))
        return (
            f"At a distance of {accuracy.distance_mm:.0f} mm, this calibration is good to {length} "
            f"on a length of {accuracy.length.value:g} mm across the view, and to {depth} along it "
            "(95 %)."
        )

    @property
    def details(self) -> str:
        accuracy = self.accuracy
        return (
            f"{len(self.used)} of {len(self.results)} views used; {self.model}; residual "
            f"{self.error_px:.2f} px; {self.covered_share:.0%} of the picture covered. Boards left "
            f"out in turn were measured to {accuracy.held_out * accuracy.length.value:.2g} mm in "
            f"{accuracy.length.value:g} mm."
        )

    @property
    def advice(self) -> list[str]:
        """Return what would make it better, the most useful first."""
        views, pitch = (part.standard for part in self.accuracy.length.budget)
        advice = []
        if self.board.pitch_uncertainty_mm is None and pitch > views:
            advice.append("Most of that is the board's unmeasured pitch: measure it and enter it.")
        lacking = missing(rough_poses([result.view for result in self.used], self.board))
        if lacking:
            advice.append(f"Poses that would help: {'; '.join(wish.title for wish in lacking)}.")
        elif len(self.used) < ENOUGH_VIEWS / 2:
            advice.append(f"More views would help; {ENOUGH_VIEWS} is a good number.")
        if self.covered_share < 0.4:
            advice.append("Outside the covered area, measurements get a wider uncertainty.")
        return advice

    @property
    def remarks(self) -> list[str]:
        """Return what was done to the views."""
        names: dict[str, list[str]] = {}
        for result in self.results:
            if result.remark:
                title = f"set aside, {result.remark}" if result.set_aside else result.remark
                names.setdefault(title.capitalize(), []).append(result.view.name)
        return [*self.notes, *(f"{title}: {listed(views)}." for title, views in names.items())]
