"""Coloured points to a picture: on the graphics card where there is one, else with NumPy."""

from functools import cache

import numpy as np
from PySide6.QtGui import QColor, QGuiApplication, QImage, QOffscreenSurface, QOpenGLContext

from inspector_app.gui.views.orbit import Orbit, Points

_EMPTY = np.iinfo(np.uint64).max
_GL_RENDERER = 0x1F01
# NumPy draws a cloud twice as fast as these do.
_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


@cache
def opengl_renderer() -> str | None:
    """Return the name of what would run OpenGL here, or None where nothing usable does."""
    if QGuiApplication.platformName() in ("offscreen", "minimal"):
        return None
    surface, context = QOffscreenSurface(), QOpenGLContext()
    surface.create()
    if not (context.create() and context.makeCurrent(surface)):
        return None
    name = context.functions().glGetString(_GL_RENDERER)
    context.doneCurrent()
    return None if context.isOpenGLES() or context.format().version() < (2, 1) else str(name)


def has_graphics_card() -> bool:
    name = opengl_renderer()
    return name is not None and not any(word in name.lower() for word in _SOFTWARE_RENDERERS)


def render(points: Points, orbit: Orbit, size: tuple[int, int], ground: QColor) -> QImage:
    if has_graphics_card():
        from inspector_app.gui.views.cloud_gl import render_gl

        if not (image := render_gl(points, orbit, size, ground)).isNull():
            return image
    return render_plain(points, orbit, size, ground)


def render_plain(points: Points, orbit: Orbit, size: tuple[int, int], ground: QColor) -> QImage:
    """Keep the nearest point of each cell, on a grid as coarse as the points are."""
    cell = points.dot_px(orbit, size)
    width, height = (max(round(side / cell), 1) for side in size)
    x, y, depth = orbit.project(points.positions_mm, (width, height))
    inside = np.flatnonzero((x >= 0) & (x < width) & (y >= 0) & (y < height))
    # Positive floats sort as their bits do, so one minimum finds the depth and its colour.
    keys = np.column_stack([points.packed_colours, depth.view(np.uint32)]).view(np.uint64).ravel()
    cells = y[inside].astype(np.intp) * width + x[inside].astype(np.intp)
    nearest = np.full(width * height, _EMPTY)
    np.minimum.at(nearest, cells, keys[inside])
    grid = nearest.reshape(height, width)
    for ahead, behind in ((grid[:, 1:], grid[:, :-1]), (grid[1:], grid[:-1])):
        np.copyto(ahead, behind.copy(), where=ahead == _EMPTY)  # close the pinholes
    pixels = np.where(grid == _EMPTY, ground.rgba(), grid).astype(np.uint32)
    return QImage(pixels.data, width, height, QImage.Format.Format_RGB32).copy()
