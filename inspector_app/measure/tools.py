"""The one entry to every measuring tool."""

from inspector_app.measure.annotation import DEFAULT_RIG_UNCERTAINTY, Annotation
from inspector_app.measure.measurement import Measurement
from inspector_app.stereo.reconstruction import Reconstruction


def measure_annotation(
    reconstruction: Reconstruction,
    annotation: Annotation,
    rig_uncertainty: float = DEFAULT_RIG_UNCERTAINTY,
) -> Measurement:
    """Measure one annotation. What cannot be measured comes back refused, not raised."""
    raise NotImplementedError
