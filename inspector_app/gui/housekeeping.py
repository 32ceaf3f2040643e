"""Background chores that keep the window from stalling or crashing later."""

import gc
from importlib import import_module
from itertools import count

from PySide6.QtCore import QTimer

from inspector_app.core.progress import Progress
from inspector_app.gui.context import Context
from inspector_app.gui.main_window import WORKSPACES
from inspector_app.gui.views.cloud_render import has_graphics_card
from inspector_app.inspection.warm_up import warm_up

_COLLECT_EVERY_MS = 250
_FULL_COLLECTION_EVERY = 40


def keep_house(context: Context) -> None:
    """Call this once the window is on the screen."""
    _collect_on_this_thread(context)
    slow_modules = ["views.cloud_gl"] * has_graphics_card() + ["inspect.profile_plot"]
    slow_modules += [f"{name.lower()}.workspace" for name in WORKSPACES]
    context.jobs.start("preload", lambda progress: _preload(slow_modules, progress))


def _preload(gui_modules: list[str], progress: Progress) -> None:
    warm_up(progress)
    for name in gui_modules:
        progress(0, name)
        import_module(f"inspector_app.gui.{name}")


def _collect_on_this_thread(context: Context) -> None:
    """Python collects cycles on whichever thread is running; Qt's objects must die on this one."""
    ticks = count(1)

    def collect() -> None:
        gc.collect(1 if next(ticks) % _FULL_COLLECTION_EVERY else 2)
        if context.jobs.busy("preload"):
            gc.freeze()  # libraries last for good, and walking through them would stall

    gc.disable()
    gc.freeze()
    timer = QTimer(context, interval=_COLLECT_EVERY_MS)
    timer.timeout.connect(collect)
    timer.start()
