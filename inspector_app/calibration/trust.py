"""Whether a calibration can be trusted. A low residual says nothing about that."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from inspector_app.calibration.adjustment import Fit
from inspector_app.calibration.guidance import ENOUGH_VIEWS, missing, rough_poses
from inspector_app.calibration.outcome import Accuracy
from inspector_app.calibration.uncertainty import length_uncertainty
from inspector_app.calibration.views import View
from inspector_app.core.arrays import Array
from inspector_app.core.board import Board
from inspector_app.core.quantity import Contribution, Quantity
from inspector_app.core.refusal import Refusal

FEWEST_PAIRS = 4
_LEAST_TILT_SPREAD_DEG = 4.5  # root mean square, about the mean
_WORST_FOCAL = 0.08  # relative standard uncertainty
_WORST_LENGTH = 0.03  # relative standard uncertainty, and held-out error
_WORST_RESIDUAL = 0.002  # share of the photo's long side
_WORST_SLIP = 0.01


def check_count(views: Sequence[View], reasons: Iterable[str]) -> None:
    pairs = sum(view.in_both for view in views)
    if pairs < FEWEST_PAIRS:
        others = "".join(f"; {count} {reason}" for reason, count in Counter(reasons).items())
        raise Refusal(
            f"Too few pairs show the board in both eyes: {pairs}{others}.",
            f"Take about {ENOUGH_VIEWS} poses, tilted in all directions and all round the picture.",
        )


def check_tilts(fit: Fit, views: Sequence[View], board: Board) -> None:
    normals = fit.estimate.rotations[:, :, 2]
    spread = np.degrees(np.sqrt(normals.var(0).sum()))
    if spread < _LEAST_TILT_SPREAD_DEG:
        cause = f"The board's tilt varies by only about {spread:.0f}° from view to view"
        raise _poor_poses(cause, views, board)


def check_pairs_agree(fit: Fit, slips_px: Array) -> None:
    rig = fit.estimate.rig
    assert rig.image_size
    if np.nanmedian(slips_px) > _WORST_SLIP * max(rig.image_size):
        raise Refusal(
            "The left and right photos disagree on where the board was.",
            "Check that the files are paired rightly, that the cameras are fixed to each other, "
            "and that the board is still for each pair.",
        )
    if rig.baseline_mm < 0.002 * np.median(fit.estimate.views[:, 5]):
        raise Refusal("Both eyes show the same photos.", "Give the left and the right camera's.")


def check_result(
    fit: Fit, covariance: Array, accuracy: Accuracy, views: Sequence[View], board: Board
) -> None:
    rig = fit.estimate.rig
    assert rig.image_size
    residual = np.nanmean(np.linalg.norm(fit.residuals(), axis=-1))
    if not residual < _WORST_RESIDUAL * max(rig.image_size):
        raise Refusal(
            f"No lens model fits these photos: corners are {residual:.1f} pixels off.",
            "Use a flat, stiff board, lock the focus, and switch off any image stabilisation.",
        )
    focal = np.sqrt(covariance[0, 0]) / rig.left.matrix[0, 0]
    length = accuracy.length.budget[0].standard / accuracy.length.value
    if not (focal < _WORST_FOCAL and length < _WORST_LENGTH):
        doubt = f"the focal length uncertain by {2 * focal:.0%} and lengths by {2 * length:.1%}"
        raise _poor_poses(f"The views leave {doubt}", views, board)
    if not accuracy.held_out < _WORST_LENGTH:
        raise Refusal(
            f"The rig measures boards that it was not fitted to {accuracy.held_out:.1%} wrong.",
            "Hold the board nearer, still and in more poses.",
        )


def accuracy_of(fit: Fit, covariance: Array, held_out_errors: Array, board: Board) -> Accuracy:
    """State the accuracy for a round length, laid every way, where the board was held."""
    rig, observations = fit.estimate.rig, fit.observations
    assert rig.image_size
    points = fit.estimate.board_points(observations)[observations.seen.all(1)]
    distance_mm = float(np.median(points[:, 2]))
    quarter_view = distance_mm * min(rig.image_size[0] / rig.left.matrix[0, 0], 1) / 4
    length_mm = float(10 ** np.round(np.log10(quarter_view) - 0.1))
    middles = points[np.linspace(0, len(points) - 1, 20).astype(int)]
    middles = (middles + middles.mean(0)) / 2
    halves = np.eye(3)[:, None] * np.array([[-0.5], [0.5]]) * length_mm
    ends = (middles[:, None, None] + halves).reshape(-1, 2, 3)
    across_down_deep = np.median(length_uncertainty(rig, covariance, ends).reshape(-1, 3), 0)
    pitch = Contribution("the board's pitch", board.relative_uncertainty * length_mm)
    length, depth = (
        Quantity(length_mm, "mm", (Contribution("the views", float(standard)), pitch))
        for standard in (across_down_deep[:2].max(), across_down_deep[2])
    )
    return Accuracy(distance_mm, length, depth, float(np.nanmean(held_out_errors)))


def _poor_poses(cause: str, views: Sequence[View], board: Board) -> Refusal:
    lacking = [wish.title for wish in missing(rough_poses(views, board))]
    poses = f"these poses: {'; '.join(lacking)}" if lacking else "poses nearer to the camera"
    return Refusal(
        f"{cause}, so this calibration cannot be trusted, however low its residual.",
        f"Add {poses}. Tilt the board by about 30°.",
    )
