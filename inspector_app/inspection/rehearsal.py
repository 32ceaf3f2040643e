"""A whole inspection of a tiny, made-up pair, which leaves no kernel unused."""

import cv2
import numpy as np

from inspector_app.core.lens import Lens
from inspector_app.core.pair import Pair, Photo
from inspector_app.core.rig import Rig
from inspector_app.measure.annotation import Annotation
from inspector_app.measure.tools import measure_annotation
from inspector_app.simulate.tracer import shade_nothing
from inspector_app.stereo.matching import match
from inspector_app.stereo.reconstruct import reconstruct

_SIZE = 232, 128  # wide enough for two levels of the pyramid


def rehearse() -> None:
    shade_nothing()  # first, because the simulated camera does not wait for the rest
    pair = _pair()
    lens = Lens(
        np.array([[300.0, 0, _SIZE[0] / 2], [0, 300, _SIZE[1] / 2], [0, 0, 1]]), np.zeros(5)
    )
    reconstruction = reconstruct(pair, Rig(lens, lens, np.eye(3), np.array([-20.0, 0, 0])))
    match(pair.left.rgb, pair.right.rgb, preview=True)
    measure_annotation(reconstruction, Annotation("box", ((70, 34), (130, 94))))
    measure_annotation(reconstruction, Annotation("length", ((50, 20), (140, 100))))


def _pair() -> Pair:
    """Return a speckled plate with a pit, behind a needle, with its rows a little off."""
    noise = np.random.default_rng(0).integers(0, 256, (*_SIZE[::-1], 3), np.uint8)
    right = cv2.GaussianBlur(noise, (0, 0), 1)
    y, x = np.indices(_SIZE[::-1], np.float32)
    disparity = 24 - 2 * (1 - ((x - 100) ** 2 + (y - 64) ** 2) / 18**2).clip(0)
    left = cv2.remap(right, x - disparity, y + 0.2, cv2.INTER_CUBIC)
    left[20:110, 200:202] = right[20:110, 168:170] = 220
    return Pair(Photo(left), Photo(right))
