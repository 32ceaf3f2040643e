"""Opening any tool's calibration: ask what is ambiguous, then show what was understood."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from inspector_app.calibration.rig_import import Ambiguous, Reading, understand_rig
from inspector_app.calibration.summary import describe_rig
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig
from inspector_app.gui.context import Context
from inspector_app.gui.widgets import ask


def open_rig(
    context: Context,
    paths: Sequence[Path],
    size: tuple[int, int] | None = None,
    then: Callable[[Rig], object] | None = None,
) -> None:
    """Call `then` with the rig once the user agrees. `size` is that of the photos at hand."""
    take = then or context.model.set_rig
    answers: dict[str, Any] = {}

    def read() -> None:
        context.jobs.start(
            "open rig",
            lambda progress: understand_rig(*paths, **answers),
            confirm,
            title="Reading the calibration",
            failed=ask_about,
        )

    def ask_about(refusal: Refusal) -> None:
        if not isinstance(refusal, Ambiguous):
            context.refuse(refusal)
            return
        choices, answer = refusal.choices, size
        if size not in choices.values():
            question = f"{refusal.cause}\n\nWhich is meant?"
            answer = choices.get(
                ask(context.window, "Open a calibration", question, *choices) or ""
            )
        if answer:
            answers[refusal.option] = answer
            read()

    def confirm(reading: Reading) -> None:
        lines = "\n".join(f"{title}: {text}" for title, text in describe_rig(reading.rig))
        text = f"This is how the calibration was understood.\n\n{lines}"
        if not reading.converted or ask(context.window, "Open a calibration", text, "Use it"):
            take(reading.rig)

    read()
