"""Photo files to pairs, and back. Pillow reads the headers, and OpenCV the pixels."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import simplejpeg
from PIL import BmpImagePlugin, Image, JpegImagePlugin, PngImagePlugin, PpmImagePlugin
from PIL.TiffImagePlugin import BITSPERSAMPLE, IMAGELENGTH, IMAGEWIDTH, TiffImageFile

from inspector_app.core.arrays import Array
from inspector_app.core.files import read_bytes
from inspector_app.core.pair import Pair, Photo, PhotoFile
from inspector_app.core.pair_names import find_partner
from inspector_app.core.refusal import Refusal

LARGEST_FILE_MB = 1000
LARGEST_EYE_MEGAPIXELS = 65
LONGEST_SIDE = 18_000
SHORTEST_SIDE = 16

_FORMATS = [
    str(reader.format)
    for reader in (
        JpegImagePlugin.JpegImageFile,
        PngImagePlugin.PngImageFile,
        BmpImagePlugin.BmpImageFile,
        PpmImagePlugin.PpmImageFile,
        TiffImageFile,
    )
]
_ORIENTATION_TAG = 0x0112
# libjpeg's complaints that mean lost or added blocks. Its others are about harmless quirks.
_BROKEN_SCAN = re.compile(r"premature end|bad Huffman|instead of RST|Unsupported (marker|JPEG pro)")
_LEFT_OVER = re.compile(r"(\d+) extraneous bytes before marker 0xd9")
_HARMLESS_LEFT_OVER = 8  # Webcams leave a few bytes, or pad with zeros.

# What goes wrong is said by a Refusal, not in a library's words.
warnings.filterwarnings("ignore", module=r"PIL\.")
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


@dataclass(frozen=True)
class Header:
    """What a file says of itself, before any pixel is decoded."""

    size: tuple[int, int]
    frame_offsets: tuple[int, ...] = (0,)  # an MPO file has one for each full frame
    tiff_orientation: int = 1
    tiff_with_8_bit_alpha: bool = False


class SwappedPair(Pair):
    """A pair whose eyes are the other way round from its `files`."""


def read_pair(
    left: Path | str, right: Path | str | None = None, *, eye_size: tuple[int, int] | None = None
) -> Pair:
    """Read two photo files, or one: side by side, MPO, or one eye whose partner its name tells.

    `eye_size`, the rig's photo size, settles whether one file holds both eyes.
    """
    files = [read_photo_file(Path(path)) for path in (left, right) if path is not None]
    if right is None and not holds_both_eyes(files[0], eye_size):
        if found := find_partner(Path(left)):
            files = [read_photo_file(path) for path in found.paths]
        elif read_header(files[0]).size == eye_size:
            raise Refusal(
                f"{files[0].name} holds only one eye, and no name beside it tells the other.",
                "Give the left and the right photo together.",
            )
    return decode_pair(files)


def read_photo_file(path: Path) -> PhotoFile:
    return PhotoFile(path.name, read_bytes(path, LARGEST_FILE_MB))


def holds_both_eyes(file: PhotoFile, eye_size: tuple[int, int] | None) -> bool:
    """Tell whether a file is certain to be a whole pair."""
    header = read_header(file)
    return len(header.frame_offsets) > 1 or (header.size[0] / 2, header.size[1]) == eye_size


def read_header(file: PhotoFile) -> Header:
    with _decoding(file):
        image = Image.open(io.BytesIO(file.content), formats=_FORMATS)
        if isinstance(image, TiffImageFile):
            tags = image.tag_v2
            size = tags[IMAGEWIDTH], tags[IMAGELENGTH]
            alpha = tags.get(BITSPERSAMPLE) == (8, 8, 8, 8)
            return Header(size, (0,), tags.get(_ORIENTATION_TAG, 1), alpha)
        if image.format != "MPO":
            image.verify()
            return Header(image.size)
        first, offsets = (image.size, image.mode), []
        for frame in range(image.n_frames):  # type: ignore[attr-defined]
            image.seek(frame)
            if (image.size, image.mode) == first:  # A thumbnail is not an eye.
                offsets.append(image.offset)  # type: ignore[attr-defined]
        return Header(first[0], tuple(offsets))


def decode_photo(file: PhotoFile) -> Photo:
    """Decode one file as it was taken: its EXIF orientation is ignored."""
    header = read_header(file)
    _check_size(file, header, eyes_across=2)
    return _photos([_pixels(file, header, 0)])[0]


def decode_pair(files: Sequence[PhotoFile]) -> Pair:
    """Decode two files, or one that holds both eyes."""
    headers = [read_header(file) for file in files]
    if len(files) == 1:
        frames = [(files[0], headers[0], offset) for offset in headers[0].frame_offsets]
    else:
        frames = [(file, header, 0) for file, header in zip(files, headers, strict=True)]
    for file, header, _ in frames:
        _check_size(file, header, eyes_across=2 if len(frames) == 1 else 1)
    _check_two_eyes(files, headers, len(frames))
    with ThreadPoolExecutor(2) as pool:
        eyes = list(pool.map(lambda frame: _pixels(*frame), frames))
    if len(eyes) == 1:
        eyes = [half.copy() for half in np.hsplit(eyes[0], 2)]
    left, right = _photos(eyes)
    return Pair(left, right, tuple(files))


def swapped(pair: Pair) -> Pair:
    """Exchange the eyes in a way that survives saving."""
    kind = Pair if isinstance(pair, SwappedPair) else SwappedPair
    return kind(pair.right, pair.left, pair.files)


def encode_photo(pixels: Array, suffix: str = ".png", *options: int) -> bytes:
    """Encode RGB or grey pixels in the format that `suffix` names."""
    ordered = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return bytes(cv2.imencode(suffix, ordered, options)[1])


@contextmanager
def _decoding(file: PhotoFile) -> Iterator[None]:
    if not file.content:
        raise Refusal(f"{file.name} is empty.", "Copy or take the photo again.")
    try:
        yield
    except Image.DecompressionBombError:
        raise _too_large(file) from None
    except Exception as error:  # Decoders raise many kinds on damaged bytes.
        raise Refusal(
            f"{file.name} is damaged, cut short, or not a JPEG, PNG, BMP, TIFF, PGM or MPO photo.",
            "Copy or take the photo again.",
        ) from error


def _too_large(file: PhotoFile) -> Refusal:
    return Refusal(
        f"{file.name} is beyond the limit of {LARGEST_EYE_MEGAPIXELS} megapixels, "
        f"and {LONGEST_SIDE} pixels a side, for each eye.",
        "Calibrate and take the photos in a smaller mode.",
    )


def _check_size(file: PhotoFile, header: Header, eyes_across: int) -> None:
    width, height = header.size[0] / eyes_across, header.size[1]
    if width * height > LARGEST_EYE_MEGAPIXELS * 1e6 or max(width, height) > LONGEST_SIDE:
        raise _too_large(file)
    if min(header.size) < SHORTEST_SIDE:
        raise Refusal(f"{file.name} is only {_size_text(header)}.", "Choose the full-size photo.")


def _check_two_eyes(files: Sequence[PhotoFile], headers: Sequence[Header], frames: int) -> None:
    if frames > 2:
        raise Refusal(
            f"{files[0].name} holds {frames} views, not two.",
            "Save the left and the right view as two files.",
        )
    if frames == 1 and headers[0].size[0] % 2:
        raise Refusal(
            f"{files[0].name} is {_size_text(headers[0])}, which is not two eyes side by side.",
            "Give the left and the right photo together.",
        )
    if headers[0].size != headers[-1].size:
        raise Refusal(
            f"The eyes differ in size: {files[0].name} is {_size_text(headers[0])} and "
            f"{files[1].name} is {_size_text(headers[1])}.",
            "Take both in the same mode, and do not crop them.",
        )


def _size_text(header: Header) -> str:
    return f"{header.size[0]}×{header.size[1]} pixels"


def _pixels(file: PhotoFile, header: Header, offset: int) -> Array:
    flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    with _decoding(file):
        if file.content.startswith(b"\xff\xd8"):
            _check_scan(file.content[offset:])
        if header.tiff_with_8_bit_alpha:  # OpenCV would multiply the colours by it.
            pixels = np.asarray(Image.open(io.BytesIO(file.content)).convert("RGB"))[..., ::-1]
        else:
            pixels = cv2.imdecode(np.frombuffer(file.content, np.uint8, offset=offset), flags)
        pixels = _as_stored(pixels, header.tiff_orientation)
        if pixels.shape[1::-1] != header.size:
            raise ValueError("the pixels are not those that the header declares")
    if pixels.dtype not in (np.uint8, np.uint16):
        raise Refusal(
            f"{file.name} does not hold the brightness in 8 to 16 bits.",
            "Save it with whole, unsigned numbers of 8 or 16 bits.",
        )
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)


def _check_scan(jpeg: bytes) -> None:
    """Damage within a JPEG shifts all that follows by whole blocks, which would read as depth.

    OpenCV and Pillow decode such a file without a word.
    """
    try:
        simplejpeg.decode_jpeg(jpeg, "GRAY", min_height=1, min_width=1, strict=True)
    except ValueError as complaint:
        left_over = _LEFT_OVER.search(str(complaint))
        excess = max(int(left_over[1]) - _HARMLESS_LEFT_OVER, 0) if left_over else 0
        if _BROKEN_SCAN.search(str(complaint)) or bytes(excess) + b"\xff\xd9" not in jpeg:
            raise


def _as_stored(pixels: Array, orientation: int) -> Array:
    """Undo a TIFF's orientation, which both libraries apply whatever they are told."""
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return np.ascontiguousarray(pixels.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else pixels)


def _photos(eyes: Sequence[Array]) -> list[Photo]:
    """Give 16-bit eyes the white of the bits in use, at whichever end the camera put them."""
    used = 0
    for pixels in eyes:
        if pixels.dtype == np.uint16:
            used |= int(np.bitwise_or.reduce(pixels, axis=None))
    bits = max(used.bit_length(), 8)
    step = min(used & -used, 1 << (bits - 8)) or 1
    return [Photo(pixels, 255 if pixels.dtype == np.uint8 else 2**bits - step) for pixels in eyes]
