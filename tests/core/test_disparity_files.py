import cv2
import numpy as np
import pytest

from inspector_app.core.disparity_files import (
    DISPARITY_SUFFIXES,
    decode_disparity,
    read_disparity,
    write_disparity,
)
from inspector_app.core.refusal import Refusal


@pytest.fixture
def disparity():
    values = np.random.default_rng(1).integers(256, 20000, (12, 17)).astype(np.float32) / 256
    values[3, 4:9] = np.nan
    return values


@pytest.mark.parametrize("suffix", [*DISPARITY_SUFFIXES, ".PFM"])
def test_a_map_comes_back_exactly(tmp_path, disparity, suffix):
    path = tmp_path / f"Prüfung 検査{suffix}"
    write_disparity(path, disparity)
    read = read_disparity(path)
    assert read.dtype == np.float32
    np.testing.assert_array_equal(read, disparity)


def test_other_programs_read_what_is_written(tmp_path, disparity):
    for suffix, scale in ((".pfm", 1), (".png", 256), (".tif", 1)):
        write_disparity(tmp_path / f"map{suffix}", disparity)
        theirs = cv2.imread(str(tmp_path / f"map{suffix}"), cv2.IMREAD_UNCHANGED)
        np.testing.assert_array_equal(theirs[0] / scale, disparity[0])


@pytest.mark.parametrize(
    ("header", "order"),
    [
        (b"Pf\n17 12\n-0.003922\n", "<f4"),
        (b"Pf\r\n17 12\r\n1\r\n", ">f4"),
        (b"Pf 17 12 -1e0\n", "<f4"),
    ],
)
def test_pfm_scale_gives_only_the_byte_order(disparity, header, order):
    content = header + disparity[::-1].astype(order).tobytes()
    np.testing.assert_array_equal(decode_disparity("map.pfm", content), disparity)


def test_maps_as_networks_and_scripts_save_them(tmp_path, disparity):
    np.save(tmp_path / "batch.npy", np.asfortranarray(disparity[None, None].astype(np.float64)))
    cv2.imwrite(str(tmp_path / "double.tif"), disparity.astype(np.float64))
    for name in ("batch.npy", "double.tif"):
        np.testing.assert_array_equal(read_disparity(tmp_path / name), disparity)


@pytest.mark.parametrize("marker", [0, -1, -10, np.inf, -np.inf])
def test_void_markers_of_other_matchers(tmp_path, disparity, marker):
    np.save(tmp_path / "map.npy", np.where(np.isnan(disparity), marker, disparity))
    np.testing.assert_array_equal(read_disparity(tmp_path / "map.npy"), disparity)


def test_a_signed_map_keeps_its_values_and_png_refuses_it(tmp_path):
    signed = np.linspace(-10, 5, 16, dtype=np.float32).reshape(4, 4)
    write_disparity(tmp_path / "map.pfm", signed)
    np.testing.assert_array_equal(read_disparity(tmp_path / "map.pfm"), signed)
    with pytest.raises(Refusal, match=r"-10\.0 to 5\.0"):
        write_disparity(tmp_path / "map.png", signed)
    assert not (tmp_path / "map.png").exists()


def test_files_of_unknown_scale_or_kind_are_refused(tmp_path):
    cv2.imwrite(str(tmp_path / "eight.png"), np.ones((4, 4), np.uint8))
    cv2.imwrite(str(tmp_path / "whole.tif"), np.ones((4, 4), np.uint16))
    np.save(tmp_path / "colour.npy", np.ones((4, 4, 3)))
    np.save(tmp_path / "objects.npy", np.array([{}]), allow_pickle=True)
    (tmp_path / "map.jpg").touch()
    causes = {
        "eight.png": "16-bit",
        "whole.tif": "whole numbers",
        "colour.npy": "one number for each pixel",
        "objects.npy": "damaged",
        "map.jpg": "not a kind",
        "absent.pfm": "cannot be read",
    }
    for name, cause in causes.items():
        with pytest.raises(Refusal, match=cause):
            read_disparity(tmp_path / name)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("suffix", [".pfm", ".png", ".npy", ".tif"])
def test_damage_ends_in_the_map_or_a_refusal(tmp_path, disparity, suffix, capfd):
    path = tmp_path / f"map{suffix}"
    write_disparity(path, disparity)
    whole, random = path.read_bytes(), np.random.default_rng(7)
    for _ in range(150):
        at = int(random.integers(len(whole)))
        flipped = bytes([whole[at] ^ 1 << int(random.integers(8))])
        # Only PNG has a checksum: elsewhere a flipped bit is another valid value for one pixel.
        for content, may_differ in (
            (whole[:at], 0),
            (whole[:at] + flipped + whole[at + 1 :], int(suffix != ".png")),
        ):
            try:
                read = decode_disparity(path.name, content)
            except Refusal as refusal:
                assert path.name in refusal.cause
                continue
            if suffix == ".tif" and may_differ and at >= 8 + disparity.nbytes:
                continue  # Another valid directory, such as a narrower map's.
            same = (read == disparity) | np.isnan(read) & np.isnan(disparity)
            assert np.count_nonzero(~same) <= may_differ
    assert capfd.readouterr().err == ""
