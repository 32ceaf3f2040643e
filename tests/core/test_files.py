import os

import pytest

from inspector_app.core.files import file_name_for, read_bytes, replacing, write_bytes
from inspector_app.core.refusal import Refusal


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "a.csv"
    write_bytes(path, b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_bytes(b"half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"old"


@pytest.mark.skipif(os.name == "nt", reason="modes and links differ there")
def test_a_private_file_stays_private_and_a_link_a_link(tmp_path):
    path, link = tmp_path / "a", tmp_path / "link"
    path.touch(mode=0o600)
    link.symlink_to(path)
    write_bytes(link, b"new")
    assert link.is_symlink()
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


def test_refusals(tmp_path):
    (tmp_path / "big").write_bytes(bytes(1_000_001))
    for path, cause in (
        (tmp_path, "not a file"),
        (tmp_path / "big", "1 MB"),
        (tmp_path / "x", "read"),
    ):
        with pytest.raises(Refusal, match=cause):
            read_bytes(path, 1)
    for path in (tmp_path, tmp_path / "no" / "folder"):
        with pytest.raises(Refusal):
            write_bytes(path, b"")


@pytest.mark.parametrize(
    "words", ["../../x", "a/b\\c:d", "", " . ", "検" * 300, "a\nb\0", "\udcff"]
)
def test_any_words_make_one_file_name(tmp_path, words):
    write_bytes(tmp_path / f"{file_name_for(words)}.inspection", b"")
    assert [path.suffix for path in tmp_path.iterdir()] == [".inspection"]
