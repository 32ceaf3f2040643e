"""From the light that reaches a camera to the numbers in its photo."""

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.simulate.scene import Sensor

_BLUR_LEVELS = 5
_MOST_DEFOCUS_PX = 8.0


def develop(radiance: Array, focus_ratio: Array, sensor: Sensor, gain: float) -> Array:
    """Return float32 grey levels, free of noise. `focus_ratio` is focus over distance, (H, W)."""
    image = _blurred(radiance, sensor.blur_px)
    if sensor.defocus_px:
        sigma = np.minimum(10 * sensor.defocus_px * np.abs(focus_ratio - 1), _MOST_DEFOCUS_PX)
        step = max(float(sigma.max()), 1e-3) / (_BLUR_LEVELS - 1)
        sharp, image = image, np.zeros_like(image)
        for level in range(_BLUR_LEVELS):
            share = np.maximum(1 - np.abs(sigma / step - level), 0)
            image += _blurred(sharp, level * step) * share[..., None]
    y, x = (np.linspace(-1, 1, length, dtype=np.float32) ** 2 for length in image.shape[:2])
    falloff = (1 - sensor.vignetting / 2 * (y[:, None] + x)) * (255**2 * sensor.exposure * gain)
    return cv2.sqrt(image * cv2.merge([falloff] * 3))  # a gamma of 2


def digitise(levels: Array, noise: float, chance: np.random.Generator) -> Array:
    """Return uint8 pixels. A pixel's colours share most of their noise, as after demosaicing."""
    common = cv2.merge([chance.standard_normal(levels.shape[:2], np.float32)] * 3)
    # Uniform noise is cheap, and enough to round each colour on its own.
    own = chance.random(levels.shape, np.float32) - 0.5
    return cv2.addWeighted(levels, 1, cv2.scaleAdd(common, 0.96, own), noise, 0, dtype=cv2.CV_8U)


def _blurred(image: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(image, (0, 0), sigma) if sigma > 0 else image
