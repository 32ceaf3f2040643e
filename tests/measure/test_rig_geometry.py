import numpy as np
import pytest

from inspector_app.core.lens import Lens
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig
from inspector_app.simulate.choices import LAYOUTS
from inspector_app.simulate.rigs import make_rig
from inspector_app.stereo.rectify import rectify

LAST = np.array([639, 479])
every_layout = pytest.mark.parametrize("layout", LAYOUTS)


def seen_by_both(rig):
    """Points at many depths, half of them on the left photo's border, and their pixels."""
    chance = np.random.default_rng(0)
    left_xy = chance.uniform(-0.2, 1.2, (3000, 2)).clip(0, 1) * LAST
    points = rig.left.rays(left_xy) * 10 ** chance.uniform(2, 3.5, (3000, 1))
    right_xy = rig.project(points)[1]
    both = ((right_xy >= 0) & (right_xy <= LAST)).all(axis=1)
    assert both.sum() > 1000
    return points[both], left_xy[both], right_xy[both]


def pinhole(cx):
    return Lens(np.array([[1400.0, 0, cx], [0, 1400, 240], [0, 0, 1]]), np.zeros(5))


def test_a_lens_follows_the_published_models():
    matrix, point = pinhole(320).matrix, np.array([30.0, 40, 100])
    barrel = Lens(matrix, np.array([-0.2, 0, 0, 0, 0]))
    assert barrel.project(point) == pytest.approx([320 + 420 * 0.95, 240 + 560 * 0.95])
    fisheye = Lens(matrix, np.zeros(4), fisheye=True)
    radius = 1400 * np.arctan(0.5)
    assert fisheye.project(point) == pytest.approx([320 + 0.6 * radius, 240 + 0.8 * radius])


@every_layout
def test_projecting_and_triangulating_undo_each_other(layout):
    rig = make_rig(layout)
    points, left_xy, right_xy = seen_by_both(rig)
    np.testing.assert_allclose(rig.project(points)[0], left_xy, atol=1e-4)
    rebuilt = rig.with_parameters(rig.parameters)
    np.testing.assert_allclose(rebuilt.triangulate(left_xy, right_xy), points, atol=0.01)
    assert np.linalg.norm(rig.right_centre_mm) == pytest.approx(50)


@every_layout
def test_rectifying_crops_nothing_that_both_cameras_see(layout):
    rig = make_rig(layout)
    frame = rectify(rig, rig.image_size)
    points, left_xy, right_xy = seen_by_both(rig)
    left, right = frame.left.from_photo(left_xy), frame.right.from_photo(right_xy)
    for view, xy, photo_xy in (frame.left, left, left_xy), (frame.right, right, right_xy):
        assert (xy >= -0.5).all() and (xy <= np.subtract(view.size, 0.5)).all()
        np.testing.assert_allclose(view.to_photo(xy), photo_xy, atol=1e-4)
        tables = np.dstack(view.tables())
        np.testing.assert_allclose(tables[200, 300], view.to_photo([300, 200]), atol=1e-3)
    np.testing.assert_allclose(left[:, 1], right[:, 1], atol=1e-4)
    disparity = left[:, 0] - right[:, 0]
    np.testing.assert_allclose(frame.disparity_of(points), disparity, atol=1e-4)
    np.testing.assert_allclose(frame.points_mm(left, disparity), points, atol=0.01)


def test_the_principal_points_offset_is_applied_once():
    rig = Rig(pinhole(270), pinhole(370), np.eye(3), np.array([-60.0, 0, 0]))
    frame = rectify(rig, (640, 480))
    assert frame.depth_mm(np.array(180.0)) == pytest.approx(300)
    assert rig.triangulate(np.array([400, 240]), np.array([220, 240]))[2] == pytest.approx(300)
    assert np.isnan(frame.depth_mm(np.array([-100.0, -130.0]))).all()
    assert frame.left.size == (640, 480)


def test_cameras_one_behind_the_other_are_refused():
    with pytest.raises(Refusal, match="side by side"):
        rectify(Rig(pinhole(320), pinhole(320), np.eye(3), np.array([0, 0, -60.0])), (640, 480))
