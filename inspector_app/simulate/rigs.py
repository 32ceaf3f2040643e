"""Believable rigs to photograph with."""

from functools import cache

import cv2
import numpy as np

from inspector_app.core.lens import Lens
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig
from inspector_app.simulate.choices import LAYOUTS, MOST_MEGAPIXELS

# Where the right camera stands, in baselines, if not on the right.
_RIGHT_CAMERA = {"swapped": (-1, 0, 0), "vertical": (0, 1, 0)}


@cache
def make_rig(
    layout: str = "parallel",
    size: tuple[int, int] = (640, 480),
    focal_px: float | None = None,
    baseline_mm: float = 50.0,
    converge_mm: float = 250.0,
    seed: int = 0,
) -> Rig:
    """Return a rig with seeded distortion and mounting errors; equal arguments give one object."""
    if layout not in LAYOUTS:
        raise Refusal(f"There is no layout '{layout}'.", f"Use one of {', '.join(LAYOUTS)}.")
    if min(size) < 32 or size[0] * size[1] > MOST_MEGAPIXELS * 1e6:
        raise Refusal(
            f"Photos of {size[0]}×{size[1]} cannot be simulated.",
            f"Choose at least 32 pixels each way and at most {MOST_MEGAPIXELS} megapixels.",
        )
    flaws = np.random.default_rng(seed)
    fisheye, flawed = layout == "fisheye", float(layout != "rectified")
    focal = focal_px or size[0] * (0.6 if fisheye else 1.1)
    if not (0.3 + 0.15 * fisheye) * max(size) <= focal <= 50 * max(size) or baseline_mm > 1000:
        raise Refusal(
            f"A {focal:g} px focal length with a {baseline_mm:g} mm baseline is out of range.",
            "Choose from 0.3 (fisheye: 0.45) to 50 times the photo's width, and at most 1,000 mm.",
        )

    def lens() -> Lens:
        fx = focal * (1 + flawed * flaws.normal(0, 0.006))
        fy = fx * (1 + flawed * flaws.normal(0, 0.0005))
        cx, cy = (np.array(size) - 1) / 2 + flawed * flaws.normal(0, 0.008 * size[0], 2)
        if fisheye:
            distortion = flaws.normal([-0.03, 0.005, 0, 0], [0.005, 0.001, 2e-4, 5e-5])
        else:
            # The same barrel at the corners whatever the field of view.
            reach = min((0.57 * focal / np.hypot(*size) * 2) ** 2, 1)
            distortion = flaws.normal([-0.18, 0.06, 0, 0, 0], [0.015, 0.008, 5e-4, 5e-4, 0.002])
            distortion *= flawed * reach ** np.array([1, 2, 0.5, 0.5, 3])
        return Lens(np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), distortion, fisheye)

    left, right = lens(), lens()
    toe = 2 * np.arctan(baseline_mm / 2 / converge_mm) * (layout == "toed-in")
    turn = np.array([0, toe, 0])
    along = cv2.Rodrigues(-turn / 2)[0] @ _RIGHT_CAMERA.get(
        layout, (1, 0, 0)
    ) + flawed * flaws.normal(0, 0.01, 3)
    rotation = cv2.Rodrigues(turn + flawed * flaws.normal(0, 0.008, 3))[0]
    translation = -rotation @ along * baseline_mm / np.linalg.norm(along)
    return Rig(left, right, rotation, translation, size, provenance="Simulated, exact")
