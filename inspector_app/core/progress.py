"""Progress reports from long work. The callback cancels the work by raising `Cancelled`."""

from collections.abc import Callable

# Takes the fraction done and the name of the current step.
Progress = Callable[[float, str], None]


class Cancelled(Exception):
    """The user no longer wants the result."""


def silent(fraction: float, step: str) -> None:
    """Report to nobody."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """Return a callback for a step that covers `start` to `end` of the whole."""
    return lambda fraction, step: progress(start + fraction * (end - start), step)
