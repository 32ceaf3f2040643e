"""What may mislead a point on plain or brushed metal, where there is little texture to match."""

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.refusal import Refusal
from inspector_app.measure.doubts import MATTE_REMEDY
from inspector_app.measure.evidence import Comparison, Evidence
from inspector_app.measure.fields import blur

# Weights per pixel: below the first, metal is plain; above the second, it has texture of its own;
# above the third, it bears a crisp mark.
_PLAIN, _TEXTURED, _MARKED = 0.05, 0.1, 1.5
# A mark has this many times the contrast energy of the metal round it.
_STANDS_OUT = 5.0
# The standard depth, in pixel footprints, of a wall that begins at a mark some pixels away.
_WALL_DEPTH = 4.0


def is_patchy(evidence: Evidence, support: Array) -> bool:
    """Tell plain metal with a few strong marks or shadows from texture all over."""
    seen = (support & evidence.usable)[::3, ::3]
    weight, coherence = blur(evidence.weight, 4)[::3, ::3][seen], evidence.coherence[::3, ::3][seen]
    if not seen.any():
        return False
    usual = np.quantile(weight, 0.3)
    return bool(usual < max(0.25 * weight.mean(), _PLAIN) or np.quantile(coherence, 0.3) < 0.45)


def hidden_wall_px(
    comparison: Comparison, evidence: Evidence, support: Array, distance: Array, disparity: float
) -> float:
    """Return the uncertainty of a point that only a rim or a highlight beside it speaks for.

    A rim lies in the surface and a highlight behind it, so neither gives the wall's depth.
    """
    seen = support & evidence.usable
    close = seen & (distance < 12)
    if not close.any():
        return 0.0
    weight, energy = blur(evidence.weight, 2.5), blur(comparison.left**2, 2)
    plain = np.quantile(weight[seen], 0.3) < _PLAIN and np.quantile(weight[close], 0.2) < _TEXTURED
    mark_near = any(
        np.quantile(field[close], 0.95) > factor * _STANDS_OUT * np.quantile(field[seen], 0.3)
        for field, factor in ((energy, 1.0), (weight, 1.5))
    )
    if not (plain and mark_near) or weight.flat[distance.argmin()] > _MARKED:
        return 0.0
    frame = comparison.patch.frame
    return _WALL_DEPTH * (disparity - frame.disparity_at_infinity) / frame.left.matrix[0, 0]


def refuse_gloss(comparison: Comparison, evidence: Evidence, near: Array, *, curved: bool) -> None:
    """Where texture is poor, a highlight or an opening passes for it."""
    mismatch = blur(evidence.mismatch, 2 * comparison.band.neighbourhood)
    coherence = evidence.coherence[near].mean() if near.any() else 1.0
    unlike = coherence < 0.6 and mismatch[near].mean() > 4 * np.quantile(mismatch[::3, ::3], 0.25)
    if curved or unlike:
        raise Refusal(
            "The two photos differ too much at the point, as they do on glossy metal.", MATTE_REMEDY
        )
