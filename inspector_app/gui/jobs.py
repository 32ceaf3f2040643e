"""Long work off the GUI thread, with progress and cancelling."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal

from inspector_app.core.progress import Cancelled, Progress
from inspector_app.core.refusal import Refusal


@dataclass(eq=False)
class Job:
    name: str
    work: Callable[[Progress], Any]
    done: Callable[[Any], object] | None
    key: object
    title: str
    failed: Callable[[Refusal], object] | None
    cancelled: Callable[[], object] | None
    finish: bool
    wanted: bool = True
    fraction: float = 0.0
    step: str = ""
    future: Future[Any] | None = None

    def report(self, fraction: float, step: str) -> None:
        if not self.wanted:
            raise Cancelled
        self.fraction, self.step = fraction, step


class Jobs(QObject):
    """Runs one job of each name at a time, and calls back on the GUI thread."""

    changed = Signal()
    _ended = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(16, thread_name_prefix="job")
        self._jobs: list[Job] = []
        self._closed = False
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        name: str,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object] | None = None,
        *,
        key: object = None,
        title: str = "",
        failed: Callable[[Refusal], object] | None = None,
        cancelled: Callable[[], object] | None = None,
        finish: bool = False,
    ) -> None:
        """Run `work(progress)`, then `done(result)`.

        An older job of this name is dropped without a callback, unless it has the same `key`: then
        it goes on instead. A job with a `title` shows its progress and can be cancelled by the
        user. One that must `finish` cannot, and is waited for at closing. A refusal goes to
        `failed`, or else to the window's banner.
        """
        older = self._wanted(name)
        if self._closed or (key is not None and any(job.key == key for job in older)):
            return
        self._drop(older)
        self._jobs.append(Job(name, work, done, key, title, failed, cancelled, finish))
        self._advance()

    def cancel(self, name: str | None = None) -> None:
        """Cancel the job of this name, or all those that the user can see."""
        jobs = self._drop(self._wanted(name) if name else self.shown)
        self._advance()
        for job in jobs:
            if job.cancelled:
                job.cancelled()

    def drop(self, name: str) -> None:
        """Cancel a job without calling back."""
        if self._drop(self._wanted(name)):
            self._advance()

    def busy(self, name: str | None = None) -> bool:
        return bool(self._wanted(name) if name else self._jobs)

    @property
    def shown(self) -> list[Job]:
        return [job for job in self._jobs if job.wanted and job.title]

    def wait_for_writers(self) -> None:
        """Block until the jobs that must finish have done so and have called back."""
        while any(job.finish for job in self._jobs):
            QCoreApplication.sendPostedEvents(self, QEvent.Type.MetaCall)
            self.thread().msleep(2)

    def close(self) -> None:
        self.wait_for_writers()
        self._closed = True
        self._drop(self._jobs)
        self._pool.shutdown()

    def _wanted(self, name: str) -> list[Job]:
        return [job for job in self._jobs if job.name == name and job.wanted]

    def _drop(self, jobs: list[Job]) -> list[Job]:
        dropped = [job for job in jobs if not job.finish]
        for job in dropped:
            job.wanted = False
        self._jobs = [job for job in self._jobs if job.wanted or job.future]
        return dropped

    def _advance(self) -> None:
        first_of_each_name = {job.name: job for job in reversed(self._jobs)}
        for job in first_of_each_name.values():
            if job.future is None:
                job.future = self._pool.submit(job.work, job.report)
                job.future.add_done_callback(self._ended.emit)
        self.changed.emit()

    def _deliver(self, future: Future[Any]) -> None:
        job = next(job for job in self._jobs if job.future is future)
        self._jobs.remove(job)
        self._advance()
        error = future.exception()
        if not job.wanted:
            return
        if error is None:
            if job.done:
                job.done(future.result())
        elif isinstance(error, Cancelled):
            if job.cancelled:
                job.cancelled()
        elif isinstance(error, Refusal) and job.failed:
            job.failed(error)
        else:
            if job.failed:
                job.failed(Refusal("An unexpected error stopped this.", "Try again."))
            raise error
