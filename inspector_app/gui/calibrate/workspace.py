"""The wizard's steps, and the way from one to the next."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from inspector_app.core.pair_names import is_photo
from inspector_app.core.refusal import Refusal
from inspector_app.gui.calibrate.board_page import BoardPage
from inspector_app.gui.calibrate.collect_page import CollectPage
from inspector_app.gui.calibrate.verify_page import VerifyPage
from inspector_app.gui.calibrate.wizard import Wizard
from inspector_app.gui.context import Context
from inspector_app.gui.widgets import column, row, rule

if TYPE_CHECKING:
    from inspector_app.gui.calibrate.review_page import ReviewPage

STEPS = ("Board", "Collect views", "Solve and review", "Verify")
BOARD, COLLECT, REVIEW, VERIFY = range(4)


class CalibrateWorkspace(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self.wizard = context, Wizard(context)
        self.step = BOARD
        self.board = BoardPage(self.wizard, partial(self.go_to, COLLECT))
        self.collect = CollectPage(self.wizard, partial(self.go_to, REVIEW))
        self.verify = VerifyPage(context)
        self._pages, self.tabs = QStackedWidget(), QTabBar(drawBase=False, expanding=False)
        for page in (self.board, self.collect, self.verify):
            self._pages.addWidget(page)
        for number, title in enumerate(STEPS, 1):
            self.tabs.addTab(f"{number}  {title}")
        self.tabs.currentChanged.connect(self.go_to)
        self.setLayout(column(row(self.tabs, None), rule(), self._pages, spacing=0))
        self.wizard.changed.connect(self._enable_steps)
        context.model.rig_changed.connect(self._enable_steps)
        self._enable_steps()

    @cached_property
    def review(self) -> ReviewPage:
        """Made when first needed, since its plots are slow to import."""
        from inspector_app.gui.calibrate.review_page import ReviewPage

        page = ReviewPage(self.wizard, partial(self.go_to, COLLECT), partial(self.go_to, VERIFY))
        self._pages.addWidget(page)
        return page

    def go_to(self, step: int) -> None:
        # Verifying needs no board.
        if self.step == BOARD and step in (COLLECT, REVIEW) and not self._take_board():
            step = BOARD
        self.step = step
        with QSignalBlocker(self.tabs):
            self.tabs.setCurrentIndex(step)
        pages = {BOARD: self.board, COLLECT: self.collect, VERIFY: self.verify}
        self._pages.setCurrentWidget(pages.get(step) or self.review)
        if step == REVIEW:
            self.wizard.solve()

    def show_verify(self) -> None:
        self.verify.show_pair(None)
        self.go_to(VERIFY)

    def open_files(self, paths: list[Path]) -> bool:
        """Take dropped photos: of the known length while verifying, or else of the board."""
        if not all(path.is_dir() or is_photo(path) for path in paths):
            return False
        if self.step == VERIFY:
            self.verify.open_pair(paths)
        elif self.step != BOARD or self._take_board():
            self.wizard.add_files(paths, partial(self.go_to, REVIEW))
        return True

    def _take_board(self) -> bool:
        try:
            return self.wizard.set_board(self.board.board())
        except Refusal as refusal:
            self._context.refuse(refusal)
            return False

    def _enable_steps(self) -> None:
        with QSignalBlocker(self.tabs):
            self.tabs.setTabEnabled(REVIEW, bool(self.wizard.views) or self.step == REVIEW)
            self.tabs.setTabEnabled(VERIFY, self._context.model.rig is not None)
