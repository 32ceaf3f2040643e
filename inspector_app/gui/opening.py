"""Opening what the user chose, dropped or named: inspections, photos and calibrations."""

from pathlib import Path

from inspector_app.gui.context import Context


class Opening:
    def __init__(self, context: Context) -> None:
        self._context = context

    def open(self, paths: list[Path]) -> None:
        for path in paths:
            if opener := self._context.openers.get(path.suffix.lower()):
                opener(path)
