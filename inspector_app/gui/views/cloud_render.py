"""Coloured points to a picture: on the graphics card where there is one, else with NumPy."""

from functools import cache

import numpy as np
from PySide6.QtGui import QColor, QGuiApplication, QImage, QOffscreenSurface, QOpenGLContext

from inspector_app.gui.views.orbit import Orbit, Points

_EMPTY = np.uint64(0xFFFFFFFF << 32)  # farther than any point, and of no colour
_WELL_BEHIND = np.uint64(1 << 18 << 32)  # 1.5 to 3 % of the depth
_CHUNK = 16_384  # points that stay in the processor's cache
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
    # Points out of view land in a border one cell wide, which is then cut off.
    bordered = width + 2, height + 2
    nearest = np.full(bordered[0] * bordered[1], _EMPTY)
    for start in range(0, len(points.positions_mm), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        x, y, depth = orbit.project(points.positions_mm[chunk], (width, height))
        column, row = (
            np.fmin(np.fmax(along + 1, 0), side - 1).astype(np.int32)
            for along, side in zip((x, y), bordered, strict=True)
        )
        # Positive floats sort as their bits do, so one minimum finds the depth and its colour.
        keys = depth.view(np.uint32).astype(np.uint64) << 32 | points.packed_colours[chunk]
        np.minimum.at(nearest, row * bordered[0] + column, keys)
    cells = nearest.reshape(bordered[::-1])[1:-1, 1:-1]
    for rows in (cells, cells.T):
        # A slanting surface leaves gaps of one cell, through which what is behind it would show.
        sides = np.maximum(rows[:-2], rows[2:])
        np.copyto(rows[1:-1], sides, where=rows[1:-1] - _WELL_BEHIND > sides)
    grid = cells.astype(np.uint32)
    for ahead, behind in ((grid[:, 1:], grid[:, :-1]), (grid[1:], grid[:-1])):
        np.copyto(ahead, behind.copy(), where=ahead == 0)  # close the pinholes
    grid[grid == 0] = ground.rgba()
    return QImage(grid.data, width, height, QImage.Format.Format_RGB32).copy()
