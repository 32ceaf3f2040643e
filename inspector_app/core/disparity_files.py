"""Disparity maps in files: PFM, 16-bit KITTI PNG, NPY and float TIFF, chosen by the suffix."""

import io
import re
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from inspector_app.core.arrays import Array
from inspector_app.core.files import read_bytes, write_bytes
from inspector_app.core.refusal import Refusal

LARGEST_FILE_MB = 1000
LARGEST_MEGAPIXELS = 120
_PNG_STEPS_PER_PIXEL = 256
# What other programs write for "no value" in a float map: many, OpenCV and ELAS.
_VOID_MARKERS = (0, -1, -10)
_PFM_HEADER = re.compile(rb"Pf\s+(\d{1,6})\s+(\d{1,6})\s+([-+]?)[\d.]+(?:[eE][-+]?\d+)? *\r?\n")


def read_disparity(path: Path | str) -> Array:
    """Read a map as (H, W) float32 pixels, NaN where it has no value."""
    path = Path(path)
    return decode_disparity(path.name, read_bytes(path, LARGEST_FILE_MB))


def decode_disparity(name: str, content: bytes) -> Array:
    """Decode the bytes of a file called `name`."""
    decode, _ = _format_of(name)
    try:
        values = decode(content)
    except Refusal as refusal:
        raise Refusal(f"{name} {refusal.cause}", refusal.remedy) from None
    except Exception as error:  # Decoders raise many kinds on damaged bytes.
        raise Refusal(
            f"{name} is damaged, or is not a one-channel {Path(name).suffix} disparity map.",
            "Copy or export it again.",
        ) from error
    if values.ndim > 2:
        values = values.squeeze()  # Networks keep batch and channel axes of length one.
    if values.ndim != 2 or values.size == 0 or values.dtype.kind not in "fiu":
        raise Refusal(
            f"{name} does not hold one number for each pixel.",
            "Export the disparities themselves, not a coloured picture or a stack of maps.",
        )
    return _with_voids_as_nan(values)


def write_disparity(path: Path | str, disparity: Array) -> None:
    """Write a map, whole or not at all. PNG keeps 1/256 px; the other formats are exact."""
    path = Path(path)
    _, encode = _format_of(path.name)
    write_bytes(path, encode(np.asarray(disparity, np.float32)))


def _with_voids_as_nan(values: Array) -> Array:
    with np.errstate(over="ignore", invalid="ignore"):
        disparity = values.astype(np.float32, order="C")
    void = ~np.isfinite(disparity)
    if not void.any() and (lowest := disparity.min()) in _VOID_MARKERS:
        marked = disparity == lowest
        # In a signed map these are disparities like any other.
        if not np.any(disparity[~marked] < 0):
            void = marked
    disparity[void] = np.nan
    return disparity


def _require_within_limit(width: int, height: int) -> None:
    if width * height > LARGEST_MEGAPIXELS * 1e6:
        raise Refusal(
            f"has more than the limit of {LARGEST_MEGAPIXELS} megapixels.",
            "Check that it is the right file.",
        )


def _decode_pfm(content: bytes) -> Array:
    header = _PFM_HEADER.match(content)
    if header is None:
        raise ValueError("no PFM header")
    # The scale's sign is the byte order. Its size is a display hint in Middlebury's files.
    values = np.frombuffer(content, "<f4" if header[3] == b"-" else ">f4", offset=header.end())
    return values.reshape(int(header[2]), int(header[1]))[::-1]


def _encode_pfm(disparity: Array) -> bytes:
    height, width = disparity.shape
    values = np.where(np.isfinite(disparity), disparity, np.inf)[::-1].astype("<f4")
    return f"Pf\n{width} {height}\n-1.0\n".encode() + values.tobytes()


def _decode_png(content: bytes) -> Array:
    Image.open(io.BytesIO(content), formats=["PNG"]).verify()
    image = Image.open(io.BytesIO(content), formats=["PNG"])
    _require_within_limit(*image.size)
    if image.mode != "I;16":
        raise Refusal(
            "is not a 16-bit grey PNG, so the scale of its values is unknown.",
            "Export it as disparity × 256 in 16 bits, or as PFM, NPY or float TIFF.",
        )
    steps = np.asarray(image).astype(np.float32)
    return np.where(steps > 0, steps / _PNG_STEPS_PER_PIXEL, np.nan)


def _encode_png(disparity: Array) -> bytes:
    known = np.isfinite(disparity)
    steps = np.rint(np.where(known, disparity, 0) * _PNG_STEPS_PER_PIXEL)
    if steps.min() < 0 or steps.max() > np.iinfo(np.uint16).max:
        raise Refusal(
            f"A PNG holds disparities from 0 to 256 px, and this map runs from "
            f"{disparity[known].min():.1f} to {disparity[known].max():.1f} px.",
            "Write it as .pfm, .npy or .tif.",
        )
    # Step 0 means "no value", so a true zero is kept as the smallest step.
    return bytes(cv2.imencode(".png", np.maximum(steps, known).astype(np.uint16))[1])


def _decode_npy(content: bytes) -> Array:
    stream = io.BytesIO(content)
    values = np.lib.format.read_array(stream, allow_pickle=False)
    if stream.read(1):
        raise ValueError("more values than the header declares")
    return values


def _encode_npy(disparity: Array) -> bytes:
    stream = io.BytesIO()
    np.save(stream, disparity)
    return stream.getvalue()


def _decode_tiff(content: bytes) -> Array:
    # OpenCV, because Pillow has no 64-bit floats. Its own complaints stay off the terminal.
    level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        values: Array = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    finally:
        cv2.utils.logging.setLogLevel(level)
    if values is None:
        raise ValueError("not a TIFF")
    _require_within_limit(*values.shape[:2])
    if values.dtype.kind != "f":
        raise Refusal(
            "holds whole numbers, so the scale of its values is unknown.",
            "Export it as a 32-bit float TIFF, in pixels.",
        )
    return values


def _encode_tiff(disparity: Array) -> bytes:
    return bytes(cv2.imencode(".tif", disparity)[1])


_Format = tuple[Callable[[bytes], Array], Callable[[Array], bytes]]
_FORMATS: dict[str, _Format] = {
    ".pfm": (_decode_pfm, _encode_pfm),
    ".png": (_decode_png, _encode_png),
    ".npy": (_decode_npy, _encode_npy),
    ".tif": (_decode_tiff, _encode_tiff),
    ".tiff": (_decode_tiff, _encode_tiff),
}
DISPARITY_SUFFIXES = tuple(_FORMATS)


def require_disparity_suffix(name: str) -> None:
    """Refuse a file name that no format serves, before any work is spent on it."""
    if Path(name).suffix.lower() not in _FORMATS:
        raise Refusal(
            f"{name} is not a kind of disparity file that is known.",
            f"Use one of {', '.join(DISPARITY_SUFFIXES)}.",
        )


def _format_of(name: str) -> _Format:
    require_disparity_suffix(name)
    return _FORMATS[Path(name).suffix.lower()]
