"""On plain paint, shading and highlights are all there is to match. They must not mislead."""

from functools import cache

import numpy as np

from inspector_app.measure.annotation import Annotation
from inspector_app.measure.tools import measure_annotation
from tests.measure.coverage import point_trials, rendered
from tests.measure.rigged import matched


@cache
def painted(seed):
    return rendered(seed, finishes=("painted",))


def test_a_point_on_a_plain_wall_is_not_given_the_depth_of_the_rim():
    given = [t for seed in (321, 328) for t in point_trials(painted(seed)) if np.isfinite(t.error)]
    scaled = np.array([trial.error / trial.u95 for trial in given])
    assert len(given) > 20 and np.mean(scaled <= 1) > 0.85 and scaled.max() < 3


def test_a_shaded_wall_is_never_a_stain_and_a_highlight_never_turns_a_pit_over():
    refusals = []
    for scene in map(painted, (321, 328)):
        for defect in scene.defects:
            result = measure_annotation(matched(scene), Annotation.box(*defect.box))
            assert result.refused or result.kind == defect.kind
            refusals.append(result.refused or "")
    assert any("light and shade" in text and "speckle" in text for text in refusals)
    assert "" in refusals
