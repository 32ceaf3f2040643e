"""A depth map as the left camera sees it, laid out on the reference in millimetres."""

import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.measure import outlines
from inspector_app.measure.fields import pixel_grid, values_at
from inspector_app.measure.ground import Ground
from inspector_app.measure.measurement import DepthGrid, Profile

_MOST_CELLS = 160
_PROFILE_POINTS = 200


def depths_under(ground: Ground, seen_mm: Array, flat_mm: Array) -> tuple[Array, Array]:
    """Return the depth under places (..., 2) on the reference, and the pixels that show it."""
    surface = ground.fit.surface
    top = surface.roll(flat_mm)
    normals, depth = surface.normals(top), np.zeros(top.shape[:-1])
    for _ in range(4):
        xy = ground.frame.left.project(top - depth[..., None] * normals)
        depth += 0.8 * (values_at(seen_mm, xy) - depth)
    return values_at(seen_mm, xy), xy


def lay_out(
    ground: Ground, seen_mm: Array, u95_mm: Array, outline: Array, deepest_xy: Array | None
) -> tuple[DepthGrid, Profile]:
    """Return the grid round an outline, and its profile. `u95_mm` is NaN where depth is unknown."""
    flat_mm = ground.flat_mm(outline)
    is_defect = deepest_xy is not None
    margin = 0.12 * np.ptp(flat_mm, axis=0).max() * is_defect
    low, high = flat_mm.min(axis=0) - margin, flat_mm.max(axis=0) + margin
    pixel_mm = outlines.perimeter(flat_mm) / outlines.perimeter(outline)
    pitch = float(f"{max((high - low).max() / _MOST_CELLS, pixel_mm):.2g}")
    columns, rows = np.ceil((high - low) / pitch).astype(int) + 1
    # The surface's y axis points up as the camera sees it, and a grid's rows run down.
    corner, step = np.array([low[0], high[1]]), np.array([pitch, -pitch])
    depth, xy = depths_under(ground, seen_mm, corner + pixel_grid((rows, columns)) * step)
    u95 = values_at(u95_mm, xy)
    outline_mm = (flat_mm - corner) * [1, -1]
    depth = np.where(np.isfinite(u95), depth, np.nan).astype(np.float32)
    grid = DepthGrid(depth, pitch, outline_mm if is_defect else np.zeros((0, 2)))
    if ground.fit.shape == "cylinder" and is_defect:
        return grid, _deepest_along_axis(grid, u95)
    direction = (
        outlines.CALIPER_DIRECTIONS[outlines.calipers(flat_mm).argmax()]
        if is_defect
        else np.array([1.0, 0])
    )
    through = flat_mm.mean(axis=0)
    if deepest_xy is not None:
        deepest_mm = point_at_depth(ground, seen_mm, deepest_xy)
        through = ground.fit.surface.unroll(deepest_mm)
    reach = (flat_mm - through) @ direction
    along = np.linspace(reach.min() - margin, reach.max() + margin, _PROFILE_POINTS)
    depth, xy = depths_under(ground, seen_mm, through + along[:, None] * direction)
    u95 = values_at(u95_mm, xy)
    title = "Along the length, through the deepest point" if is_defect else "Across the box"
    return grid, Profile(title, along - along[0], np.where(np.isfinite(u95), depth, np.nan), u95)


def _disparity_at(ground: Ground, seen_mm: Array, xy: Array) -> Array:
    level, depth = (values_at(field, xy[None])[0] for field in (ground.disparity, seen_mm))
    return level - depth / ground.mm_per_px(xy)


def point_at_depth(ground: Ground, seen_mm: Array, xy: Array) -> Array:
    return ground.frame.points_mm(xy, _disparity_at(ground, seen_mm, xy))


def _deepest_along_axis(grid: DepthGrid, u95: Array) -> Profile:
    """Return each cross-section's deepest value, as corrosion assessments want it."""
    inside = outlines.fill(grid.outline_mm / grid.pitch_mm, grid.depth_mm.shape)
    # Beyond the defect, the deepest of many noisy cells would only show the noise.
    inside[~inside.any(axis=1), inside.shape[1] // 2] = True
    size = np.where(inside, np.nan_to_num(np.abs(grid.depth_mm), nan=-1), -2)
    rows = np.arange(len(size))
    deepest = rows, size.argmax(axis=1)
    return Profile(
        "Deepest value along the axis", rows * grid.pitch_mm, grid.depth_mm[deepest], u95[deepest]
    )
