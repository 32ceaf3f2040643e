import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from inspector_app.core.pair import PhotoFile
from inspector_app.core.photo_files import (
    decode_pair,
    decode_photo,
    encode_photo,
    read_pair,
)
from inspector_app.core.refusal import Refusal

LEFT, RIGHT = (
    cv2.resize(noise, (64, 48), interpolation=cv2.INTER_CUBIC)
    for noise in np.random.default_rng(0).integers(0, 256, (2, 4, 5, 3), np.uint8)
)
GREY = LEFT[..., 0].copy()


def saved(image, kind, **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return PhotoFile(f"photo.{kind.lower()}", stream.getvalue())


def encoded(pixels, suffix=".png"):
    return PhotoFile(f"photo{suffix}", encode_photo(pixels, suffix))


def alike(a, b):
    return a.shape == b.shape and np.abs(a.astype(int) - b).mean() < 4


@pytest.mark.parametrize("kind", ["PNG", "BMP", "TIFF", "PPM", "JPEG"])
@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "LA", "P"])
def test_formats_and_modes(kind, mode):
    if mode not in ("L", "RGB") and (kind in ("PPM", "JPEG") or (kind, mode) == ("BMP", "LA")):
        return  # The format has no such mode.
    image = Image.fromarray(LEFT).convert(mode)
    photo = decode_photo(saved(image, kind, quality=98) if kind == "JPEG" else saved(image, kind))
    assert alike(photo.rgb, np.asarray(image.convert("RGB")))


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_transparency_changes_no_colour(kind):
    see_through = Image.fromarray(np.dstack([LEFT, np.full_like(GREY, 100)]))
    assert np.array_equal(decode_photo(saved(see_through, kind)).rgb, LEFT)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pgm"])
@pytest.mark.parametrize(("bits", "shift"), [(10, 0), (12, 0), (14, 0), (16, 0), (12, 4), (8, 4)])
def test_the_bits_in_use_fill_the_range(suffix, bits, shift):
    top = 2**bits - 1
    pixels = np.round(GREY / 255 * top).astype(np.uint16) << shift
    photo = decode_photo(encoded(pixels, suffix))
    assert np.array_equal(photo.pixels, pixels)
    assert photo.white == top << shift
    assert np.array_equal(photo.rgb[..., 0], GREY)


def test_a_darker_eye_keeps_the_pairs_white():
    bright = LEFT.astype(np.uint16) * 16 + 1
    pair = decode_pair([encoded(bright, ".tif"), encoded(bright // 3)])
    assert np.array_equal(pair.left.pixels, bright)
    assert pair.left.white == pair.right.white == 4095


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
def test_orientation_is_ignored(kind):
    def turned(orientation):
        exif = Image.Exif()
        exif[0x0112] = orientation
        return decode_photo(saved(Image.fromarray(LEFT), kind, exif=exif)).pixels

    assert all(np.array_equal(turned(orientation), turned(1)) for orientation in range(2, 9))


def mpo(*frames):
    first, *rest = map(Image.fromarray, frames)
    return saved(first, "MPO", save_all=True, append_images=rest, quality=98)


def test_an_mpo_is_a_pair_and_its_thumbnail_no_eye():
    frame = np.hstack([LEFT, RIGHT])
    for file in (mpo(LEFT, RIGHT), mpo(LEFT, LEFT[::2, ::2], RIGHT), mpo(frame, frame[::2, ::2])):
        pair = decode_pair([file])
        assert alike(pair.left.pixels, LEFT) and alike(pair.right.pixels, RIGHT)
    with pytest.raises(Refusal, match="3 views"):
        decode_pair([mpo(LEFT, RIGHT, LEFT)])


def test_one_file_is_an_eye_or_a_frame(tmp_path):
    folder = tmp_path / "Prüfung 検査"
    folder.mkdir()
    frame = np.hstack([LEFT, RIGHT])
    photos = {"a_L": LEFT, "a_R": RIGHT, "left wing": frame, "right wing": frame, "lone": LEFT}
    for name, pixels in photos.items():
        (folder / f"{name}.PNG").write_bytes(encode_photo(pixels))
    for name in ("a_L", "a_R", "right wing"):
        pair = read_pair(folder / f"{name}.PNG", eye_size=(64, 48))
        assert np.array_equal(pair.left.pixels, LEFT) and np.array_equal(pair.right.pixels, RIGHT)
    with pytest.raises(Refusal, match="only one eye"):
        read_pair(folder / "lone.PNG", eye_size=(64, 48))


def claiming(width, height):
    png = encode_photo(GREY)
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return PhotoFile(
        "big.png", png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    )


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ([claiming(60_000, 60_000)] * 2, "65 megapixels"),
        ([claiming(9000, 8000)] * 2, "65 megapixels"),
        ([claiming(40_000, 100)] * 2, "pixels a side"),
        ([encoded(LEFT), encoded(RIGHT[:40])], "64×48.*64×40"),
        ([encoded(LEFT[:, :63])], "not two eyes"),
        ([encoded(LEFT[:4, :4])] * 2, "only 4×4"),
        ([encoded(GREY.astype(np.float32), ".tif")] * 2, "8 to 16 bits"),
        ([encoded(LEFT), PhotoFile("r.jpg", b"")], "r.jpg is empty"),
        ([PhotoFile("page.jpg", b"<html>")] * 2, "not a JPEG"),
    ],
)
def test_refusals_come_before_decoding_and_name_the_cause(files, cause):
    with pytest.raises(Refusal, match=cause):
        decode_pair(files)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp", ".tif", ".ppm"])
@pytest.mark.filterwarnings("ignore:::PIL.TiffImagePlugin")
def test_a_cut_file_is_refused_in_no_librarys_words(suffix, capfd):
    content = encode_photo(LEFT, suffix)
    for end in np.random.default_rng(1).integers(1, len(content) - 20, 25):
        with pytest.raises(Refusal, match="cut short"):
            decode_photo(PhotoFile("cut", content[:end]))
    assert not capfd.readouterr().err


def test_a_jpeg_that_lost_or_gained_blocks_is_refused():
    random = np.random.default_rng(2)
    texture = cv2.resize(random.integers(0, 256, (64, 64), np.uint8), (256, 256))
    content = encode_photo(texture, ".jpg")
    for at in random.integers(2000, len(content) // 2, 20):
        for resumed in (at + 1000, at - 1000):
            with pytest.raises(Refusal, match="damaged"):
                decode_photo(PhotoFile("a", content[:at] + content[resumed:]))


@pytest.mark.parametrize("extra", [b"\x12\x34\x56", bytes(500)])
def test_a_webcams_left_over_bytes_do_no_harm(extra):
    content = encode_photo(LEFT, ".jpg")
    padded = PhotoFile("a", content[:-2] + extra + content[-2:] + b"trailer")
    assert alike(decode_photo(padded).pixels, LEFT)
