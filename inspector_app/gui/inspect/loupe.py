"""A point magnified in the left photo, beside the place it was matched to in the right one."""

import cv2
import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from inspector_app.core.arrays import Array
from inspector_app.core.pair import Pair
from inspector_app.gui.views.drawing import SELECTED, draw_plate, to_qimage
from inspector_app.stereo.disparity_map import Origin
from inspector_app.stereo.reconstruction import Reconstruction

_SIDE, _MAGNIFICATION, _GAP = 124, 4, 5
_WHY_NO_MATCH = {
    Origin.OCCLUDED: "Hidden from the right eye",
    Origin.OUTSIDE: "Outside the right eye's view",
    Origin.GLARE: "Glare",
    Origin.NO_TEXTURE: "No texture to match",
}


def find_match(reconstruction: Reconstruction | None, photo_xy: Array) -> Array | str:
    """Return the right photo's pixel by the disparity map, or why there is none."""
    if reconstruction is None:
        return "No depth yet"
    frame, found = reconstruction.rectification, reconstruction.map
    rectified_xy = frame.left.from_photo(photo_xy[None])[0]
    if not (np.abs(rectified_xy + 0.5 - np.divide(frame.left.size, 2)) * 2 < frame.left.size).all():
        return _WHY_NO_MATCH[Origin.OUTSIDE]
    column, row = np.round(rectified_xy).astype(int)
    origin, disparity = Origin(found.origin[row, column]), found.disparity[row, column]
    if origin > Origin.COARSE or np.isnan(disparity):
        return _WHY_NO_MATCH.get(origin, "No sure match")
    return frame.right.to_photo(rectified_xy[None] - [disparity, 0])[0]


def draw_loupe(
    painter: QPainter, pair: Pair, left_xy: Array, match: Array | str, screen_xy: Array
) -> None:
    """Draw it in an upper corner, away from the point."""
    line = painter.fontMetrics().height()
    plate = QRectF(8, 8, 2 * _SIDE + 3 * _GAP, _SIDE + 2 * _GAP + line)
    if plate.adjusted(-60, -60, 60, 60).contains(*screen_xy):
        plate.moveRight(painter.window().width() - 8)
    draw_plate(painter, plate)
    eyes = (pair.left, left_xy, "Left"), (pair.right, match, "Right")
    for place, (photo, xy, eye) in enumerate(eyes):
        tile = QRectF(plate.x() + _GAP + place * (_SIDE + _GAP), plate.y() + _GAP, _SIDE, _SIDE)
        painter.setPen(QColor("white"))
        centred = Qt.AlignmentFlag.AlignCenter
        if isinstance(xy, str):
            painter.drawText(tile, centred | Qt.TextFlag.TextWordWrap, xy)
            continue
        caption = QRectF(tile.x() - _GAP, tile.bottom() + 2, _SIDE + 2 * _GAP, line)
        painter.drawText(caption, centred, f"{eye} {xy[0]:.1f}, {xy[1]:.1f}")
        painter.drawImage(tile, to_qimage(_magnified(photo.rgb, xy)))
        _draw_crosshair(painter, tile.center())


def _magnified(rgb: Array, xy: Array) -> Array:
    corner = xy - (_SIDE - 1) / 2 / _MAGNIFICATION
    photo_from_tile = np.column_stack([np.eye(2) / _MAGNIFICATION, corner])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(rgb, photo_from_tile, (_SIDE, _SIDE), flags=flags)


def _draw_crosshair(painter: QPainter, centre: QPointF) -> None:
    ways = QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)
    arms = [QLineF(centre + way * 4, centre + way * 18) for way in ways]
    for pen in (QPen(QColor(0, 0, 0, 140), 3), QPen(QColor(SELECTED), 1.4)):
        painter.setPen(pen)
        painter.drawLines(arms)
