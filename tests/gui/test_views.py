import numpy as np
import pytest
from PySide6.QtGui import QColor

from inspector_app.gui.views import cloud_render
from inspector_app.gui.views.cloud_view import CloudView
from inspector_app.gui.views.image_view import ImageView
from inspector_app.gui.views.orbit import Orbit, Points
from tests.gui.hands import RIGHT, drag_on, wheel


def shown(qtbot, view, size=(400, 300)):
    qtbot.addWidget(view)
    view.resize(*size)
    view.show()
    return view


def two_sheets():
    """A small red sheet 40 mm in front of a large blue one, off its middle."""
    y, x = np.mgrid[-60:60:0.5, -80:80:0.5].reshape(2, -1)
    back = np.column_stack([x, y, np.full_like(x, 500)])
    front = back[(np.abs(x - 20) < 15) & (np.abs(y + 10) < 15)] - [0, 0, 40]
    colours = np.repeat(np.uint8([[255, 0, 0], [0, 0, 255]]), [len(front), len(back)], axis=0)
    return np.vstack([front, back]).astype(np.float32), colours


def test_a_pixel_is_painted_where_its_position_says(qtbot):
    view, pixels = shown(qtbot, ImageView()), np.zeros((91, 133, 3), np.uint8)
    pixels[40, 100] = 255, 0, 0
    view.set_image(pixels)
    under_cursor = view.to_screen((100, 40))
    wheel(view, under_cursor, 6)
    assert view.to_screen((100, 40)) == pytest.approx(under_cursor)
    drag_on(view, (50, 50), (30, 70), button=RIGHT)
    assert view.to_screen((100, 40)) == pytest.approx(under_cursor + np.array([-20, 20]))
    picture = view.grab().toImage()
    for xy, red in (((99.7, 39.7), 255), ((100.3, 40.3), 255), ((100.7, 40), 0), ((100, 39.3), 0)):
        assert picture.pixelColor(*view.to_screen(xy).astype(int).tolist()).red() == red


def test_linked_views_share_zoom_and_pan(qtbot):
    views = [shown(qtbot, ImageView()) for _ in range(3)]
    for view in views:
        view.set_image(np.zeros((300, 400), np.uint8))
        views[0].link(view)
    views[2].zoom_to((100, 100, 20, 20))
    assert views[1].zoom > 3
    assert views[1].to_screen((110, 110)) == pytest.approx((200, 150))


@pytest.mark.parametrize("way", ["plain", "OpenGL"])
def test_near_points_hide_far_ones_and_land_where_the_orbit_puts_them(qapp, way):
    render = cloud_render.render_plain
    if way == "OpenGL":
        if cloud_render.opengl_renderer() is None:
            pytest.skip("there is no OpenGL here")
        from inspector_app.gui.views.cloud_gl import render_gl as render
    points = Points(*two_sheets(), 0.5)
    orbit = Orbit.around(points.positions_mm)
    probes = {
        (32, -22, 460): "red",
        (8, 2, 460): "red",
        (-75, 55, 500): "blue",
        (-90, 0, 500): "white",
    }
    for size in ((400, 300), (300, 500)):
        picture = render(points, orbit, size, QColor("white")).scaled(*size)
        for point, colour in probes.items():
            x, y, _ = orbit.project(np.array([point]), size)[:, 0]
            assert picture.pixelColor(int(x), int(y)).name() == QColor(colour).name()


def test_a_click_picks_the_point_in_front_and_a_drag_picks_nothing(qtbot):
    view, picked = shown(qtbot, CloudView()), []
    points, colours = two_sheets()
    view.set_points(points, colours)
    view.picked.connect(picked.append)
    first = view.orbit
    drag_on(view, (100, 100), (115, 110))
    assert not picked and not np.allclose(view.orbit.view_from_world, first.view_from_world)
    drag_on(view, view.to_screen(np.array([[20, -10, 460]]))[0])
    assert points[picked[0]] == pytest.approx((20, -10, 460), abs=1)
