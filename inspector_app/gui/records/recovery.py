"""A copy of unsaved work, kept while the window is open and offered back after a crash."""

import secrets
import time
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtGui import QAction

from inspector_app.core.files import make_folder
from inspector_app.core.folders import state_folder
from inspector_app.core.refusal import Refusal
from inspector_app.gui.context import Context
from inspector_app.gui.records.saving import read, write
from inspector_app.inspection.document import SUFFIX, Inspection

_SOONEST_MS = 2000
# A large inspection is copied less often, so that copying takes no more of the time than this.
_BUSY_SHARE = 0.1


class Recovery(QObject):
    """Each window holds a lock on its own copy; a copy with no living owner is lost work."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context, self._model = context, context.model
        self._folder = state_folder() / "recovery"
        make_folder(self._folder)
        self._path = self._folder / f"{secrets.token_hex(6)}{SUFFIX}"
        self._lock = _lock_for(self._path)
        self._lock.tryLock(0)
        self._copied: Inspection | None = None
        self._warned = False
        self._timer = QTimer(self, singleShot=True, interval=_SOONEST_MS)
        self._timer.timeout.connect(self.keep_copy)
        self.action = QAction("Recover unsaved &work", self)
        self._model.changed.connect(self._schedule)
        context.closing.connect(self._close)
        self.offer()

    def offer(self) -> None:
        """Offer the newest lost work. Until it is restored or discarded, it stays on offer."""
        lost = self._lost()
        self.action.setVisible(bool(lost))
        if lost:
            when = datetime.fromtimestamp(lost[-1].stat().st_mtime)
            self._context.window.banner.show_message(
                f"Stereo Inspector stopped with unsaved work, from {when:%Y-%m-%d %H:%M}.",
                "warning",
                {
                    "Restore it": partial(self._restore, lost[-1]),
                    "Discard it": partial(self._discard, lost[-1]),
                },
            )

    def keep_copy(self) -> None:
        inspection, started = self._unsaved(), time.monotonic()
        if inspection is self._copied:
            return
        self._copied = inspection

        def kept(_: None) -> None:
            taken_ms = 1000 * (time.monotonic() - started)
            self._timer.setInterval(max(_SOONEST_MS, round(taken_ms / _BUSY_SHARE)))

        jobs = self._context.jobs
        if inspection:
            work = partial(write, inspection, self._path)
            jobs.start("recovery", work, kept, failed=self._warn, finish=True)
        else:
            jobs.start("recovery", lambda _: self._path.unlink(missing_ok=True), finish=True)

    def _unsaved(self) -> Inspection | None:
        return self._model.inspection if self._model.modified and self._model.shot else None

    def _schedule(self) -> None:
        if self._unsaved() is None:
            self.keep_copy()
        elif not self._timer.isActive():
            self._timer.start()

    def _warn(self, refusal: Refusal) -> None:
        if not self._warned:
            self._warned = True
            cause = f"A crash would lose unsaved work. {refusal.cause}"
            self._context.refuse(Refusal(cause, "Make room on the disk, and save often."))

    def _lost(self) -> list[Path]:
        others = set(self._folder.glob(f"[!.]*{SUFFIX}")) - {self._path}
        return sorted(
            (path for path in others if _lock_for(path).tryLock(0)),
            key=lambda path: path.stat().st_mtime,
        )

    def _restore(self, path: Path) -> None:
        def restored(inspection: Inspection) -> None:
            if not self._context.may_leave():
                return
            # With no path, so that saving asks before it replaces any file.
            self._model.load(inspection, modified=True)
            self._context.jobs.wait_for_writers()
            path.replace(self._path)
            self._copied = inspection
            self._context.show_workspace("Inspect")
            self._offer_next()

        self._context.jobs.start("open", partial(read, path), restored, title="Restoring")

    def _discard(self, path: Path) -> None:
        path.unlink(missing_ok=True)
        self._offer_next()

    def _offer_next(self) -> None:
        self._context.window.banner.hide()
        self.offer()

    def _close(self) -> None:
        self._timer.stop()
        self._model.changed.disconnect(self._schedule)
        self._context.jobs.wait_for_writers()
        self._path.unlink(missing_ok=True)
        self._lock.unlock()


def _lock_for(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # Stale only once its process has gone, however old it is.
    return lock
