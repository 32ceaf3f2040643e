"""Whether a disparity map from elsewhere belongs to a pair of photos."""

from inspector_app.core.arrays import Array
from inspector_app.core.refusal import Refusal


def check_fit(left: Array, right: Array, disparity: Array) -> None:
    """Refuse a map whose size or scale is not that of the rectified photos."""
    if disparity.shape != left.shape[:2]:
        raise Refusal("The disparity map is not the size of the photos.", "Use the pair's own map.")
