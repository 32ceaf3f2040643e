"""Be rough with the window (Linux).

python -m tests.benchmarks.window_endurance actions [COUNT] [SEED]
python -m tests.benchmarks.window_endurance pairs [COUNT] [WxH]
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication

from inspector_app.core.refusal import Refusal
from inspector_app.gui.housekeeping import keep_house
from inspector_app.gui.main_window import MainWindow
from tests.benchmarks.window import Pulse, scene_files
from tests.gui.hands import Hands


def actions(window, folder, count="2000", seed="1"):
    from tests.gui.rough import Rough

    errors = []

    def note(kind, error, trace):
        if not isinstance(error, Refusal):
            errors.append(error)
            sys.__excepthook__(kind, error, trace)

    sys.excepthook = note
    rough = Rough(window, folder, int(seed))
    rough.run(int(count))
    print(f"{count} actions, {rough.measurements} measurements, {len(errors)} unexpected errors")
    return not errors


def pairs(window, folder, count="200", size="640x480"):
    left, box = scene_files(tuple(map(int, size.split("x"))))
    context, pulse, megabytes = window.context, Pulse(), []
    context.leave_guards.clear()
    for _ in range(int(count)):
        for step in (partial(context.open_files, [left]), partial(Hands(window).box, *box)):
            pulse.time(step, lambda: not context.jobs.busy())
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        megabytes.append(pages * os.sysconf("SC_PAGE_SIZE") / 1e6)
    early, late = megabytes[19], megabytes[-1]
    print(f"After 20 pairs {early:.0f} MB, after {count} {late:.0f} MB: {late / early - 1:+.1%}")
    return late < 1.1 * early


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["STEREO_INSPECTOR_HOME"] = home
        application, window = QApplication([]), MainWindow()
        window.resize(1366, 768)
        window.show()
        window.activateWindow()
        keep_house(window.context)
        try:
            held = {"actions": actions, "pairs": pairs}[sys.argv[1]](
                window, Path(home), *sys.argv[2:]
            )
        finally:
            window.context.leave_guards.clear()
            window.close()
    sys.exit(not held)
