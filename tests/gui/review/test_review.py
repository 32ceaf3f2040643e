import re

import cv2
import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from inspector_app import read_disparity, write_disparity
from inspector_app.inspection.colours import CLASS_COLOURS
from inspector_app.stereo.disparity_map import Deviation
from tests.gui.hands import LEFT, NONE, drag_on, mouse, wheel, words


@pytest.fixture
def cell(pytestconfig):
    return pytestconfig.rootpath / "samples" / "5-robot-cell"


@pytest.fixture
def choose(context, monkeypatch):
    """Answer the next file dialogs with a path."""

    def answer(path):
        monkeypatch.setattr(context, "choose_files", lambda *_: [path])
        monkeypatch.setattr(context, "choose_target", lambda *_: path)

    return answer


def pick(box, text):
    """Choose from a drop-down list with the keyboard."""
    assert box.findText(text) >= 0
    while box.currentText() != text:
        down = box.findText(text) > box.currentIndex()
        QTest.keyClick(box, Qt.Key.Key_Down if down else Qt.Key.Key_Up)


def tick(box):
    QTest.keyClick(box, Qt.Key.Key_Space)


def painted(view, kind):
    return np.count_nonzero((view.picture.pixels == CLASS_COLOURS[kind]).all(axis=2))


def test_an_engineer_finds_out_why_a_needle_was_lost(window, hands, settle, cell, choose, tmp_path):
    # Another program's map of the cell has given a needle the depth of the wall behind it.
    truth = read_disparity(cell / "true-disparity.png")
    lost = cv2.morphologyEx(truth, cv2.MORPH_OPEN, np.ones((7, 7), np.uint8))
    write_disparity(tmp_path / "network.pfm", lost)
    hands.drop(cell / "left.png", cell / "right.png", cell / "rig.yaml")
    settle()
    hands.press("Review")
    review = window.workspaces["Review"]
    settle()
    hands.drop(tmp_path / "network.pfm")
    settle()
    assert review.source.method.currentText() == "imported map"

    # Only small objects: the largest such region is the needle.
    for kind in (Deviation.EDGE, Deviation.EXPANSION, Deviation.UNIFORM_REGION):
        tick(review.classes.toggles[kind])
    settle()
    count = int(review.classes.counts[Deviation.SMALL_OBJECT].text()[:-3].replace(",", ""))
    assert painted(review.diagnosis, Deviation.SMALL_OBJECT) == count > 200
    assert painted(review.diagnosis, Deviation.EDGE) == 0
    regions, whole = review.classes.regions, review.diagnosis.zoom
    QTest.mouseClick(regions.viewport(), LEFT, pos=regions.visualItemRect(regions.item(0)).center())
    x, y = review.cursor_xy
    assert truth[y, x] > lost[y, x] + 2
    assert review.comparison.zoom == review.diagnosis.zoom > 3 * whole

    def after():
        mouse(review.diagnosis, "Move", review.diagnosis.to_screen((x, y)), NONE)
        assert "Small-object loss" in review.read_out.text()
        return float(re.search(r"after ([\d.]+) px", review.read_out.text())[1])

    # The stages show which correction brought it back.
    pick(review.stage, "2 After expansion")
    assert after() == pytest.approx(lost[y, x], abs=0.01)
    pick(review.stage, "3 After small objects")
    assert after() == pytest.approx(truth[y, x], abs=1)
    at = 2 * (x if review.direction.currentText() == "Row" else y)
    before, mended = (review.profile.curves[name].yData[at] for name in ("Before", "After"))
    assert mended > before + 2

    # The truth confirms it, and without that correction the needle is lost again.
    review.tabs.setCurrentIndex(1)
    choose(cell / "true-disparity.png")
    hands.press("Load the true disparity…")
    settle()
    assert review.mode.currentText() == "Error"
    scores = re.search(r"Bad, edges\n([\d.]+) %\n([\d.]+) %", words(review.source))
    assert float(scores[2]) < float(scores[1])
    tick(review.source.corrections["small-object"])
    assert review.review is None and review.read_out.text() == ""
    settle()
    assert after() == pytest.approx(lost[y, x], abs=0.01)
    hands.choose("Undo")
    settle()
    assert after() == pytest.approx(truth[y, x], abs=1)

    pick(review.mode, "3D cloud")
    settle()
    pink = (review.cloud.points.colours == CLASS_COLOURS[Deviation.SMALL_OBJECT]).all(axis=1)
    assert pink.sum() > 100
    choose(tmp_path / "needle.png")
    tools = review.diagnosis.parent().findChildren(QToolButton)
    save = next(b for b in tools if b.accessibleName() == "Save picture")
    QTest.mouseClick(save, LEFT)
    saved = cv2.imread(str(tmp_path / "needle.png"))[..., ::-1]
    assert (saved == CLASS_COLOURS[Deviation.SMALL_OBJECT]).all(axis=2).sum() > 500


@pytest.fixture
def review(context, pit, settle):
    workspace = context.show_workspace("Review")
    settle()
    return workspace


def test_with_no_pair_it_says_what_to_do(context):
    assert "Open a pair" in words(context.show_workspace("Review"))


def test_the_wipe_follows_the_mouse_and_the_views_move_together(review, settle):
    view = review.comparison
    drag_on(view, (view.width() / 2, 50), (view.width() / 4, 50))
    assert view.split == pytest.approx(0.25)
    wheel(view, (300, 200), 5)
    drag_on(view, (400, 200), (350, 230))
    centres = [v.to_image((v.width() / 2, v.height() / 2)) for v in (view, review.diagnosis)]
    np.testing.assert_allclose(*centres)
    for backdrop, mode in (("Over the disparity", "What changed"), ("Over the photo", "Error")):
        pick(review.backdrop, backdrop)
        pick(review.mode, mode)
        settle()
        assert review.diagnosis.picture and (view.picture is None) == (mode == "Error")
    assert "true disparity" in view.placeholder


def test_another_matcher_decides_the_measurements(context, review, settle):
    before = review.review.stages[0].disparity
    review.tabs.setCurrentIndex(1)
    pick(review.source.method, "pyramid-sgbm")
    settle()
    assert context.model.shot.settings.method == "pyramid-sgbm"
    assert review.review.reconstruction is context.model.reconstruction
    assert not np.array_equal(review.review.stages[0].disparity, before, equal_nan=True)


def test_a_map_that_does_not_fit_changes_nothing(window, hands, review, settle, choose, tmp_path):
    shown = review.review
    write_disparity(tmp_path / "sixteen.npy", 16 * shown.stages[-1].disparity)
    review.tabs.setCurrentIndex(1)
    choose(tmp_path / "sixteen.npy")
    hands.press("Import a disparity map…")
    settle()
    assert "16 times" in window.banner.text()
    assert review.review is shown and hands.model.shot.imported_disparity is None


def test_a_region_of_the_photo_is_shown_as_soon_as_there_is_a_review(context, pit, settle):
    review = context.show_workspace("Review")
    review.show_region((100, 80, 40, 30))
    settle()
    view = context.model.reconstruction.rectification.left
    np.testing.assert_allclose(
        review.cursor_xy, view.from_photo(np.array([[120.0, 95]]))[0], atol=2
    )
    assert review.diagnosis.zoom > 3
