"""Compile the kernels ahead of their first use."""

import numpy as np


def warm_up() -> None:
    """Make every kernel of the matcher ready. It blocks: call it off the GUI thread."""
    from inspector_app.stereo.matching import match

    texture = np.random.default_rng(0).integers(0, 255, (96, 200), np.uint8)
    match(texture[:, :-8], texture[:, 8:])
