"""Diagnose once, then mend one class after another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.progress import Progress, silent
from inspector_app.core.refusal import Refusal
from inspector_app.stereo.disparity_map import Deviation, DisparityMap, Origin
from inspector_app.stereo.refine.diagnosis import diagnose
from inspector_app.stereo.refine.expansion import fit_own_side
from inspector_app.stereo.refine.fit import check_fit
from inspector_app.stereo.settings import CORRECTIONS
from inspector_app.stereo.view import as_bytes

CLASS_OF = dict(zip(CORRECTIONS, list(Deviation)[1:], strict=True))
_SMALLEST_SIDE = 16


def refine(
    left: Array,
    right: Array,
    disparity: Array,
    *,
    corrections: Sequence[str] = CORRECTIONS,
    progress: Progress = silent,
) -> DisparityMap:
    """Diagnose and mend any matcher's map of rectified RGB or grey photos.

    The result's `classes` is the whole diagnosis, whichever `corrections` ran, and its `sigma` is
    unknown. A map that does not fit the photos is refused.
    """
    left, right = as_bytes(left), as_bytes(right)
    disparity = np.ascontiguousarray(disparity, np.float32)
    check_fit(left, right, disparity)
    origin = np.isnan(disparity) * np.uint8(Origin.AMBIGUOUS)
    unknown = np.full_like(disparity, np.nan)
    given = DisparityMap(disparity, unknown, origin, np.zeros_like(origin))
    return refine_map(left, right, given, corrections, progress)


def refine_map(
    left: Array,
    right: Array,
    matched: DisparityMap,
    corrections: Sequence[str] = CORRECTIONS,
    progress: Progress = silent,
) -> DisparityMap:
    """Refine a map of uint8 photos that is known to fit them. Its `sigma` is passed on as it is."""
    *_, last = _mend_in_turn(left, right, matched, corrections, progress)
    return last


def refine_in_stages(
    left: Array,
    right: Array,
    matched: DisparityMap,
    corrections: Sequence[str] = CORRECTIONS,
    progress: Progress = silent,
) -> list[DisparityMap]:
    """Return the diagnosed map, then the map after each of the four corrections, on or off."""
    return [
        replace(stage, disparity=stage.disparity.copy(), origin=stage.origin.copy())
        for stage in _mend_in_turn(left, right, matched, corrections, progress)
    ]


def _mend_in_turn(
    left: Array, right: Array, matched: DisparityMap, corrections: Sequence[str], progress: Progress
) -> Iterator[DisparityMap]:
    """Yield one map, which is mended in place between turns."""
    if unknown := sorted(set(corrections) - set(CORRECTIONS)):
        raise Refusal(f"There is no correction {unknown[0]!r}.", f"Use {', '.join(CORRECTIONS)}.")
    disparity, origin = matched.disparity.copy(), matched.origin.copy()
    # No photo is so wide: such a value is some program's mark for a void.
    absurd = np.abs(disparity) >= disparity.shape[1]
    disparity[absurd], origin[absurd] = np.nan, Origin.AMBIGUOUS
    if min(disparity.shape) < _SMALLEST_SIDE or np.isnan(disparity).all():
        yield from [replace(matched, disparity=disparity, origin=origin)] * (1 + len(CORRECTIONS))
        return
    exempt = (origin == Origin.OUTSIDE.value) | (origin == Origin.GLARE.value)
    found = diagnose(left, right, disparity, matched.sigma, exempt, progress)
    current = DisparityMap(disparity, matched.sigma, origin, found.classes)
    yield current
    for name, kind in CLASS_OF.items():
        if name in corrections:
            members = found.classes == kind.value
            places = np.flatnonzero(members)
            values, origins = found.disparity.take(places), found.origin.take(places)
            if kind is Deviation.EXPANSION:
                lines = fit_own_side(disparity, members, found.disparity).take(places)
                on_line = ~np.isnan(lines)
                values[on_line], origins[on_line] = lines[on_line], Origin.FILLED
            disparity.put(places, values)
            origin.put(places, origins)
        yield current
