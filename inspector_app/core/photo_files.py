"""Photo files to pairs, and back."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from inspector_app.core.arrays import Array
from inspector_app.core.files import read_bytes
from inspector_app.core.pair import Pair, Photo, PhotoFile
from inspector_app.core.refusal import Refusal

LARGEST_FILE_MB = 1000


def decode_photo(file: PhotoFile) -> Photo:
    """Decode one file as it was taken: its EXIF orientation is ignored."""
    flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_IGNORE_ORIENTATION
    pixels = cv2.imdecode(np.frombuffer(file.content, np.uint8), flags) if file.content else None
    if pixels is None:
        raise Refusal(f"{file.name} is damaged or is not a photo.", "Copy or take it again.")
    return Photo(pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB))


def decode_pair(files: Sequence[PhotoFile]) -> Pair:
    """Decode two files, or one side-by-side frame."""
    photos = [decode_photo(file) for file in files]
    if len(photos) == 1:
        photos = [Photo(half.copy(), photos[0].white) for half in np.hsplit(photos[0].pixels, 2)]
    return Pair(photos[0], photos[1], tuple(files))


def read_pair(
    left: Path | str, right: Path | str | None = None, *, eye_size: tuple[int, int] | None = None
) -> Pair:
    """Read two photo files, or one side-by-side frame."""
    paths = [Path(path) for path in (left, right) if path is not None]
    return decode_pair([PhotoFile(p.name, read_bytes(p, LARGEST_FILE_MB)) for p in paths])


def encode_photo(pixels: Array, suffix: str = ".png", *options: int) -> bytes:
    """Encode RGB or grey pixels in the format that `suffix` names."""
    ordered = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return bytes(cv2.imencode(suffix, ordered, options)[1])
