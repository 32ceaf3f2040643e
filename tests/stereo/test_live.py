import numpy as np
import pytest

from inspector_app.stereo import live
from tests import scenes


@pytest.mark.parametrize(
    ("layout", "most_pixels"), [("toed-in", 1e6), ("swapped", 1e6), ("vertical", 3e4)]
)
def test_the_live_range_lies_on_the_left_photo(layout, most_pixels, monkeypatch):
    monkeypatch.setattr(live, "_MOST_PIXELS", most_pixels)
    scene = scenes.small_pit(layout)
    view = live.LiveDepth(scene.rig, (320, 240)).view(scene.left, scene.right)
    for xy in (130, 110), (200, 200), (120, 190):
        true_mm = np.linalg.norm(scene.surface_at(np.array(xy))[0])
        assert view.range_at(xy) == pytest.approx(true_mm, rel=0.012)
    assert view.distance_mm == pytest.approx(250, rel=0.03)
    assert view.range_at((400, 10)) is None
