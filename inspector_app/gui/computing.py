"""Keeps the model's reconstruction and results in step with its inputs, in the background."""

from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from inspector_app.core.progress import Progress
from inspector_app.core.refusal import Refusal
from inspector_app.gui.jobs import Jobs
from inspector_app.inspection.document import Entry, Shot
from inspector_app.inspection.warm_up import warm_up
from inspector_app.measure.measurement import Measurement
from inspector_app.stereo.reconstruction import Reconstruction

if TYPE_CHECKING:
    from inspector_app.gui.model import Model


class Stopped(Refusal):
    def __init__(self) -> None:
        super().__init__("Computing was cancelled.", "Resume it to measure on this pair.")


@dataclass(eq=False)
class _Matching:
    """One set of inputs, and what came of them."""

    shot: Shot
    reconstruction: Reconstruction | None = None
    refusal: Refusal | None = None

    def serves(self, shot: Shot) -> bool:
        inputs = "pair", "rig", "settings", "imported_disparity"
        return all(getattr(self.shot, name) is getattr(shot, name) for name in inputs)


@dataclass(eq=False)
class Computing:
    """Every change of the model restarts or cancels the jobs, so no stale result gets through."""

    model: Model
    jobs: Jobs
    _matchings: dict[str, _Matching] = field(default_factory=dict)

    @property
    def reconstruction(self) -> Reconstruction | None:
        return self._matchings["shown"].reconstruction if "shown" in self._matchings else None

    @property
    def refusal(self) -> Refusal | None:
        return self._matchings["shown"].refusal if "shown" in self._matchings else None

    def resume(self) -> None:
        self._matchings = {role: m for role, m in self._matchings.items() if not m.refusal}
        self.catch_up()

    def catch_up(self) -> None:
        """Work on the shot on show, and on one other that still lacks results."""
        shots, shown = self.model.inspection.shots, self.model.shot
        unfinished = next((shot for shot in shots if shot is not shown and _pending(shot)), None)
        before, known = self._matchings.get("shown"), list(self._matchings.values())
        self._matchings = {}
        for role, shot in (("shown", shown), ("other", unfinished)):
            if shot:
                matching = next((m for m in known if m.serves(shot)), _Matching(shot))
                if role == "other" and isinstance(matching.refusal, Stopped):
                    matching = _Matching(shot)  # only the shot on show can offer to resume
                self._matchings[role] = matching
            if not (shot and self._start_next(role, matching, shot)):
                self.jobs.drop(f"compute {role}")
        if self._matchings.get("shown") is not before:
            self.model.reconstruction_changed.emit()

    def _start_next(self, role: str, matching: _Matching, shot: Shot) -> bool:
        name, entry = f"compute {role}", _pending(shot)
        index = self.model.inspection.shots.index(shot)
        reconstruction, refusal = matching.reconstruction, matching.refusal
        if not (reconstruction or refusal):
            self.jobs.start(
                name,
                partial(_reconstruct, shot, self.jobs.busy("preload")),
                lambda result: self._matched(matching, result, None),
                key=matching,
                title="Computing depth" if role == "shown" else "",
                failed=lambda refusal: self._matched(matching, None, refusal),
                cancelled=lambda: self._matched(matching, None, Stopped()),
            )
            return True
        if entry is None or isinstance(refusal, Stopped):
            return False

        def refused(cause: Refusal | None) -> Measurement:
            return Measurement(entry.annotation.tool, str(cause))

        self.jobs.start(
            name,
            lambda _: _measure(reconstruction, shot, entry) if reconstruction else refused(refusal),
            lambda result: self.model.store_result(index, entry, result),
            key=(matching, index, entry),
            failed=lambda cause: self.model.store_result(index, entry, refused(cause)),
        )
        return True

    def _matched(
        self, matching: _Matching, result: Reconstruction | None, refusal: Refusal | None
    ) -> None:
        matching.reconstruction, matching.refusal = result, refusal
        self.catch_up()
        if matching is self._matchings.get("shown"):
            self.model.reconstruction_changed.emit()


def _pending(shot: Shot) -> Entry | None:
    return next((entry for entry in shot.entries if entry.measurement is None), None)


def _reconstruct(shot: Shot, preloading: bool, progress: Progress) -> Reconstruction:
    if preloading:
        warm_up(progress)  # compiling here instead would stall the window
    from inspector_app.inspection.compute import reconstruct_shot

    return reconstruct_shot(shot, progress)


def _measure(reconstruction: Reconstruction, shot: Shot, entry: Entry) -> Measurement:
    from inspector_app.measure.tools import measure_annotation

    return measure_annotation(reconstruction, entry.annotation, shot.rig_uncertainty)
