"""One inspection's annotations and limits, applied to every pair from a fixture.

Each pair is saved as an inspection of its own. Those files are also how a run resumes.
"""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event

from inspector_app.core.files import file_name_for, make_folder
from inspector_app.core.pair import Pair
from inspector_app.core.pair_names import PairFiles, find_pairs, pair_name
from inspector_app.core.photo_files import (
    SwappedPair,
    holds_both_eyes,
    read_pair,
    read_photo_file,
    swapped,
)
from inspector_app.core.progress import Cancelled, Progress, silent
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig_file import rig_text
from inspector_app.inspection.archive import load_inspection, save_inspection
from inspector_app.inspection.batch_summary import (
    SUMMARY_NAME,
    BatchRow,
    result_cells,
    result_problems,
    summary_rows,
)
from inspector_app.inspection.compute import measure_shot
from inspector_app.inspection.document import SUFFIX, Inspection, Shot
from inspector_app.inspection.exports import pick
from inspector_app.inspection.tables import write_csv

# All the pairs in work at one time hold no more than this, which bounds the memory.
_MEGAPIXELS_AT_ONCE = 30


def run_batch(
    template: Inspection,
    photos: Sequence[Path | str] | Path | str,
    folder: Path | str,
    *,
    pair: int | str | None = None,
    operator: str = "",
    overwrite: bool = False,
    progress: Progress = silent,
    on_row: Callable[[BatchRow], object] = lambda row: None,
) -> list[BatchRow]:
    """Measure the pairs in `photos` as `template`'s `pair` was, and write them into `folder`.

    A record there that was made from the same inputs is taken as it is. One that was not, and the
    summary, are replaced only with `overwrite`.
    """
    folder, model = Path(folder), pick(template.shots, pair, "pair")
    if not model.entries:
        raise Refusal(f"Nothing is marked on {model.name}.", "Mark what to measure on it first.")
    if (folder / SUMMARY_NAME).exists() and not overwrite:
        raise Refusal(
            f"{folder} holds a finished batch.", "Choose another folder, or add --overwrite."
        )
    progress(0, "Finding the pairs")
    found, leftovers = _find(photos, model)
    make_folder(folder)
    run = _Run(template, model, folder, operator, overwrite)
    named = list(zip(_names(found), found, strict=True))
    width, height = model.pair.left.size
    workers = max(min(os.cpu_count() or 1, int(_MEGAPIXELS_AT_ONCE * 1e6 / (width * height))), 1)
    pool = ThreadPoolExecutor(workers, thread_name_prefix="batch")
    try:
        jobs = [pool.submit(run.row, name, files) for name, files in named]
        for done, job in enumerate(as_completed(jobs), 1):
            on_row(job.result())
            progress(done / len(jobs), f"{done} of {len(jobs)} pairs")
    finally:
        run.stopped.set()
        pool.shutdown(cancel_futures=True)
    rows = [job.result() for job in jobs]
    for path in leftovers:
        problem = "Its other eye was not found. Check the names of the two photos."
        rows.append(BatchRow(path.name, (path,), problem=problem))
        on_row(rows[-1])
    write_csv(summary_rows(rows), folder / SUMMARY_NAME)
    return rows


@dataclass(frozen=True)
class _Run:
    template: Inspection
    model: Shot
    folder: Path
    operator: str
    overwrite: bool
    stopped: Event = field(default_factory=Event)

    def row(self, name: str, files: PairFiles) -> BatchRow:
        record = self.folder / f"{name}{SUFFIX}"
        try:
            wanted = self._inspection(name, read_pair(*files.paths, eye_size=self._eye_size))
            earlier = self._earlier(record, wanted)
            result = earlier or replace(
                wanted, shots=(measure_shot(wanted.shots[0], progress=self._go_on),)
            )
        except Refusal as refusal:
            return BatchRow(name, files.paths, problem=str(refusal))
        except Cancelled:
            raise
        except Exception as error:  # One pair must not cost the rest of a night's run.
            problem = f"An unexpected {type(error).__name__} stopped this pair. Open it by itself."
            return BatchRow(name, files.paths, problem=problem)
        if earlier is None:
            save_inspection(result, record)  # A full disk does stop the run.
        problems, cells = result_problems(result), result_cells(result)
        return BatchRow(name, files.paths, record, result.outcome, problems, cells, bool(earlier))

    @property
    def _eye_size(self) -> tuple[int, int]:
        return self.model.pair.left.size

    def _go_on(self, fraction: float, step: str) -> None:
        if self.stopped.is_set():
            raise Cancelled

    def _inspection(self, name: str, pair: Pair) -> Inspection:
        if pair.left.size != self._eye_size:
            raise Refusal(
                "Its photos are {}×{} pixels, and the template's are {}×{}.".format(
                    *pair.left.size, *self._eye_size
                ),
                "Take every pair in the same mode.",
            )
        if isinstance(self.model.pair, SwappedPair):
            pair = swapped(pair)
        # A corrected outline and an imported map belong to the template's own part.
        entries = tuple(
            replace(entry, annotation=replace(entry.annotation, outline=()), measurement=None)
            for entry in self.model.entries
        )
        shot = replace(self.model, name=name, pair=pair, imported_disparity=None, entries=entries)
        return Inspection((shot,), self.template.limits, name, self.operator)

    def _earlier(self, record: Path, wanted: Inspection) -> Inspection | None:
        if not record.exists():
            return None
        try:
            earlier = load_inspection(record)
            if _inputs(earlier) == _inputs(wanted):
                return earlier
        except Refusal:
            pass
        if not self.overwrite:
            raise Refusal(
                f"{record.name} exists, and was not made from these photos and this template.",
                "Choose another folder, or overwrite the earlier results.",
            )
        return None


def _inputs(inspection: Inspection) -> object:
    shots = [
        (
            [file.content for file in shot.pair.files],
            type(shot.pair),
            rig_text(shot.rig),
            shot.settings,
            shot.rig_uncertainty,
            shot.imported_disparity is None,
            [(e.name, e.annotation, e.limits) for e in shot.entries],
        )
        for shot in inspection.shots
    ]
    return inspection.software_version, inspection.limits, shots


def _find(
    photos: Sequence[Path | str] | Path | str, model: Shot
) -> tuple[Sequence[PairFiles], Sequence[Path]]:
    pairing = find_pairs([photos] if isinstance(photos, Path | str) else photos)

    def whole(path: Path) -> bool:
        try:
            return holds_both_eyes(read_photo_file(path), model.pair.left.size)
        except Refusal:
            return False

    pairs = list(pairing.pairs)
    # Frames that hold both eyes may still have names or folders that look like two eyes.
    if any(pair.right and whole(pair.left) for pair in pairs[:3]):
        pairs = [PairFiles(path) for pair in pairs for path in pair.paths]
    frames = [path for path in pairing.leftovers if whole(path)]
    return [*pairs, *map(PairFiles, frames)], sorted(set(pairing.leftovers) - set(frames))


def _names(pairs: Sequence[PairFiles]) -> list[str]:
    """Name each pair after its left file's place among the others, as a file may be named."""
    root = os.path.commonpath([pair.left.parent for pair in pairs])
    names, seen = [], Counter[str]()
    for pair in pairs:
        folders = pair.left.parent.relative_to(root).parts
        name = file_name_for(" ".join(dict.fromkeys([*folders, pair_name(pair.left)])))
        seen[name.casefold()] += 1
        repeat = seen[name.casefold()]
        names.append(name if repeat == 1 else f"{name} ~{repeat}")
    return names
