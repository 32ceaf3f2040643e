"""Diagnose a disparity map's four kinds of deviation, and mend them."""

from inspector_app.stereo.refine.fit import check_fit
from inspector_app.stereo.refine.pipeline import CLASS_OF, refine, refine_in_stages, refine_map

__all__ = ["CLASS_OF", "check_fit", "refine", "refine_in_stages", "refine_map"]
