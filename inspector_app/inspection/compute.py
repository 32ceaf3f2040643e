"""A shot's results, computed alike for the window, the command line and Python."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from inspector_app.core.progress import Progress, portion, silent
from inspector_app.inspection.document import Entry, Shot
from inspector_app.measure.annotation import Annotation
from inspector_app.measure.measurement import Measurement
from inspector_app.measure.tools import measure_annotation
from inspector_app.stereo.reconstruct import reconstruct
from inspector_app.stereo.reconstruction import Reconstruction


def reconstruct_shot(shot: Shot, progress: Progress = silent) -> Reconstruction:
    return reconstruct(
        shot.pair, shot.rig, shot.settings, disparity=shot.imported_disparity, progress=progress
    )


def measure_all(
    reconstruction: Reconstruction,
    annotations: Iterable[Annotation],
    rig_uncertainty: float,
    progress: Progress = silent,
) -> list[Measurement]:
    """Measure annotations on every core; the results keep their order."""
    # A pool of its own, because a tool may wait for the kernels' pool.
    pool = ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="measure")
    try:
        jobs = [
            pool.submit(measure_annotation, reconstruction, annotation, rig_uncertainty)
            for annotation in annotations
        ]
        for done, job in enumerate(jobs):
            progress(done / len(jobs), "Measuring")
            job.result()
        return [job.result() for job in jobs]
    finally:
        pool.shutdown(cancel_futures=True)


def measure_shot(
    shot: Shot, reconstruction: Reconstruction | None = None, progress: Progress = silent
) -> Shot:
    """Return the shot with a result for each entry. Results that it holds already are kept."""
    if reconstruction is None:
        reconstruction = reconstruct_shot(shot, portion(progress, 0, 0.6))
        progress = portion(progress, 0.6, 1)
    waiting = [entry.annotation for entry in shot.entries if entry.measurement is None]
    results = iter(measure_all(reconstruction, waiting, shot.rig_uncertainty, progress))

    def measured(entry: Entry) -> Entry:
        return entry if entry.measurement else replace(entry, measurement=next(results))

    return replace(shot, entries=tuple(map(measured, shot.entries)))
