"""Reconstructions of rendered scenes, each made once, and a short way to measure on them."""

from functools import cache

import numpy as np

from inspector_app.measure.annotation import Annotation
from inspector_app.measure.tools import measure_annotation
from inspector_app.stereo.reconstruct import reconstruct


@cache
def matched(rendering):
    return reconstruct(rendering.pair, rendering.rig)


def measure(rendering, tool, *marks, rig_uncertainty=0.0):
    """The rendered rig is exact, so by default no calibration term widens the interval."""
    annotation = Annotation(tool, tuple(map(tuple, np.array(marks, float).tolist())))
    return measure_annotation(matched(rendering), annotation, rig_uncertainty)
