"""Diagnose a disparity map's four kinds of deviation, and mend them."""

from inspector_app.stereo.refine.fit import check_fit
from inspector_app.stereo.refine.pipeline import Refinement, refine, refine_map

__all__ = ["Refinement", "refine", "refine_map", "check_fit"]
