"""What becomes of an exception that reaches the event loop."""

import platform
import traceback
from datetime import datetime

from inspector_app.core.folders import state_folder
from inspector_app.core.refusal import Refusal
from inspector_app.core.version import __version__
from inspector_app.gui.context import Context

_LARGEST_LOG = 1_000_000


def report_error(context: Context, error: BaseException) -> None:
    """Show a refusal. Log anything else and say where; the open inspection stays as it is."""
    if isinstance(error, Refusal):
        context.refuse(error)
    elif isinstance(error, KeyboardInterrupt):
        context.window.close()
    else:
        cause = "An unexpected error stopped the last step. Your work is still here."
        context.refuse(Refusal(cause, _log(error)))


def _log(error: BaseException) -> str:
    heading = f"{datetime.now():%Y-%m-%d %H:%M:%S}, version {__version__}, {platform.platform()}"
    try:
        path = state_folder() / "errors.log"
        if path.exists() and path.stat().st_size > _LARGEST_LOG:
            path.replace(path.with_suffix(".old.log"))
        with path.open("a", encoding="utf-8", errors="backslashreplace") as log:
            print(heading, file=log)
            traceback.print_exception(error, file=log)
    except OSError as trouble:
        traceback.print_exception(error)
        return f"Save it now: the log could not be written ({trouble.strerror})."
    return f"The details are in {path}; send that file with your report."
