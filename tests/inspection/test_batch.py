import csv
from dataclasses import replace

import numpy as np
import pytest

from inspector_app.core.photo_files import encode_photo
from inspector_app.core.progress import Cancelled
from inspector_app.core.refusal import Refusal
from inspector_app.inspection.archive import load_inspection
from inspector_app.inspection.batch import run_batch
from inspector_app.measure.annotation import Limit
from tests.inspection.examples import measured


@pytest.fixture
def template():
    """Only the length, which is quick, with a limit that it passes."""
    (shot,) = measured().shots
    return replace(
        measured(), shots=(replace(shot, entries=shot.entries[1:]),), limits=(Limit("length", 200),)
    )


@pytest.fixture
def photos(tmp_path, template):
    folder = tmp_path / "photos"
    folder.mkdir()
    for number in (1, 2, 10):
        for eye, file in zip("LR", template.shots[0].pair.files, strict=True):
            (folder / f"part{number}_{eye}.png").write_bytes(file.content)
    return folder


def test_bad_pairs_are_listed_and_the_rest_go_on(tmp_path, template, photos):
    (photos / "part2_R.png").write_bytes(b"damaged")
    (photos / "part3_L.png").write_bytes((photos / "part1_L.png").read_bytes())
    rows = run_batch(template, photos, tmp_path / "out", operator="Bo")
    with (tmp_path / "out" / "summary.csv").open(encoding="utf-8-sig") as stream:
        table = list(csv.DictReader(stream))
    assert [row["status"] for row in table] == ["pass", "refused", "pass", "refused"]
    assert "part2_R.png is damaged" in table[1]["problem"]
    assert "other eye" in table[3]["problem"]
    length = template.shots[0].entries[0].result.quantities["length"]
    assert float(table[2]["Length 2 length"]) == pytest.approx(length.value, abs=1e-6)
    record = load_inspection(rows[2].record)
    assert (record.part, record.operator, record.outcome) == ("part10", "Bo", "pass")


def test_an_interrupted_run_resumes_and_overwrites_nothing_unasked(tmp_path, template, photos):
    def stop(row):
        raise Cancelled

    out = tmp_path / "out"
    with pytest.raises(Cancelled):
        run_batch(template, photos, out, on_row=stop)
    done = {path: path.read_bytes() for path in out.iterdir()}
    assert done and all(path.suffix == ".inspection" for path in done)
    rows = run_batch(template, photos, out)
    assert {row.record for row in rows if row.resumed} == set(done)
    assert all(row.passed for row in rows)

    stricter = replace(template, limits=(Limit("length", 1),))
    with pytest.raises(Refusal, match="finished batch"):
        run_batch(stricter, photos, out)
    (out / "summary.csv").unlink()
    assert all("exists" in row.problem for row in run_batch(stricter, photos, out))
    assert all(path.read_bytes() == content for path, content in done.items())
    assert {row.status for row in run_batch(stricter, photos, out, overwrite=True)} == {"fail"}


def test_frames_in_two_folders_are_not_taken_for_two_eyes(tmp_path, template):
    pair = template.shots[0].pair
    for day in ("monday", "tuesday"):
        (tmp_path / day).mkdir()
        frame = np.hstack([pair.left.pixels, pair.right.pixels])
        (tmp_path / day / "1.png").write_bytes(encode_photo(frame))
    rows = run_batch(template, tmp_path, tmp_path / "out")
    assert [(row.name, row.status) for row in rows] == [("monday 1", "pass"), ("tuesday 1", "pass")]
