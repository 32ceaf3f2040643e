"""Step 1: which board, a PDF of it to print, and its measured pitch."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QFormLayout, QSpinBox, QWidget

from inspector_app.core.board import (
    DICTIONARIES,
    MOST_PER_SIDE,
    UNMEASURED_PITCH,
    USUAL_COUNTS,
    Board,
)
from inspector_app.core.refusal import Refusal
from inspector_app.gui.amounts import parse_amount
from inspector_app.gui.calibrate.parts import length_field, page_layout
from inspector_app.gui.calibrate.wizard import Wizard
from inspector_app.gui.views.image_view import ImageView
from inspector_app.gui.widgets import button, label, link, row, rule, set_role

_PATTERNS = {"chessboard": "Chessboard", "charuco": "ChArUco", "circles": "Dots"}


class BoardPage(QWidget):
    def __init__(self, wizard: Wizard, go_on: Callable[[], object]) -> None:
        super().__init__()
        self._wizard = wizard
        self.preview, self.summary = ImageView(), label(role="muted")
        self.pattern, self.dictionary = QComboBox(), QComboBox()
        self.pattern.addItems(list(_PATTERNS.values()))
        self.dictionary.addItems(DICTIONARIES)
        self.across, self.down = (QSpinBox(minimum=3, maximum=MOST_PER_SIDE) for _ in range(2))
        self.pitch, self.marker = length_field(), length_field(placeholder="¾ of the pitch")
        self.uncertainty = length_field(placeholder=f"not measured: {UNMEASURED_PITCH:.1%}")
        self._counted, self._form = label(wrap=False), QFormLayout()
        self._form.addRow("Pattern", self.pattern)
        self._form.addRow(self._counted, row(self.across, label("×", wrap=False), self.down, None))
        self._form.addRow("Pitch, mm", self.pitch)
        self._form.addRow("Its uncertainty, mm", self.uncertainty)
        self._form.addRow("Marker, mm", self.marker)
        self._form.addRow("Dictionary", self.dictionary)
        self._print = button("Save a PDF to print…", self._save_pdf, "report")
        self._next = button("Next: collect views", go_on, primary=True)
        steps = (
            "1. Print the board at 100 % and glue it to something flat and stiff.\n"
            "2. Measure across ten squares or dots, and enter a tenth of that as the pitch. "
            "With callipers its standard uncertainty is about 0.01 mm."
        )
        why = "Every length that you measure later is only as right as this pitch."
        other = link(
            "Open an existing calibration…", lambda: wizard.context.window.opening.choose_rig()
        )
        side = [label("Your board", "title"), label(steps), label(why, "muted"), rule()]
        self.setLayout(
            page_layout(
                self.preview,
                [*side, self._form, self.summary, self._print, None, row(other, None)],
                [self._next],
            )
        )
        self._shown: Board | None = None
        self.show_board()
        wizard.changed.connect(self.show_board)
        self.pattern.activated.connect(self._choose_pattern)
        for field in (self.pitch, self.uncertainty, self.marker):
            field.textChanged.connect(self._refresh)
        for signal in (self.across.valueChanged, self.down.valueChanged):
            signal.connect(self._refresh)
        self.dictionary.currentIndexChanged.connect(self._refresh)

    def board(self) -> Board:
        """Return what the form says. People count a chessboard's squares, not its corners."""
        pattern = self._pattern
        extra = pattern == "chessboard"
        uncertainty, marker = (
            parse_amount(field.text()) if field.text().strip() else None
            for field in (self.uncertainty, self.marker)
        )
        counts = self.across.value() - extra, self.down.value() - extra
        markers = (
            (marker, self.dictionary.currentText(), self._legacy) if pattern == "charuco" else ()
        )
        return Board(pattern, *counts, parse_amount(self.pitch.text()), uncertainty, *markers)

    def show_board(self) -> None:
        """Show the wizard's board where that has changed, as when another one was found."""
        board = self._wizard.board
        if board == self._shown:
            return
        self._shown, self._legacy = board, board.legacy
        self.pattern.setCurrentText(_PATTERNS[board.pattern])
        self._show_counts(board.columns, board.rows)
        for field, value in (
            (self.pitch, board.pitch_mm),
            (self.uncertainty, board.pitch_uncertainty_mm),
            (self.marker, board.marker_mm),
        ):
            field.setText("" if value is None else f"{value:.6f}".rstrip("0").rstrip("."))
        self.dictionary.setCurrentText(board.dictionary)
        self._refresh()

    @property
    def _pattern(self) -> str:
        return list(_PATTERNS)[self.pattern.currentIndex()]

    def _choose_pattern(self) -> None:
        self._legacy = False
        self._show_counts(*USUAL_COUNTS[self._pattern])
        self._refresh()

    def _show_counts(self, columns: int, rows: int) -> None:
        extra = self._pattern == "chessboard"
        self.across.setValue(columns + extra)
        self.down.setValue(rows + extra)

    def _refresh(self) -> None:
        self._counted.setText("Dots" if self._pattern == "circles" else "Squares")
        for field in (self.marker, self.dictionary):
            self._form.setRowVisible(field, self._pattern == "charuco")
        try:
            board = self.board()
        except Refusal as refusal:
            text, usable = str(refusal), False
            self._wizard.context.jobs.drop("draw board")
            self.preview.set_image(None)
        else:
            text = "The pattern is {:g} × {:g} mm.".format(*board.extent_mm()[2:])
            usable, pitch_px = True, 2 * max(400 // max(board.grid), 4)
            self._wizard.context.jobs.start(
                "draw board", lambda progress: board.image(pitch_px), self.preview.set_image
            )
        self.summary.setText(text)
        set_role(self.summary, "muted" if usable else "bad")
        for action in (self._print, self._next):
            action.setEnabled(usable)

    def _save_pdf(self) -> None:
        from inspector_app.inspection.pdf.board import write_board_pdf

        context = self._wizard.context
        if path := context.choose_target("Save the board", "board.pdf", "PDF (*.pdf)"):
            paper = write_board_pdf(self.board(), path)
            context.notify(
                f"Saved {path.name}. Print it on {paper} at 100 %, and check its rulers."
            )
