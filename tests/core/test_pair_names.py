import random

import pytest

from inspector_app.core.pair_names import find_pairs, find_partner, pair_name
from inspector_app.core.refusal import Refusal

NAMINGS = [
    ("left{:02}.jpg", "right{:02}.jpg"),
    ("left/{}.png", "right/{}.png"),
    ("LEFT/pic ({}).JPG", "RIGHT/pic ({}).jpg"),
    ("StereoLeft/camera1.image{}.jpg", "StereoRight/camera2.image{}.jpg"),
    ("camera1.image{}.jpg", "camera2.image{}.jpg"),
    ("cam0/{:06}.png", "cam1/{}.png"),
    ("img{}_L.tif", "img{}_R.tif"),
    ("imageL{}.bmp", "imageR{}.bmp"),
    ("leftcam{}.png", "rightcam{}.png"),
    ("left/left_p{0}_{0}.png", "right/right_p{0}_{0}.png"),
    ("Prüfung 左 ({}).JPG", "Prüfung 右 ({}).JPG"),
    ("Bild {} links.png", "Bild {} rechts.png"),
    ("bright left_wing {} L.png", "bright left_wing {} R.png"),
    ("left wing {} left.png", "left wing {} right.png"),
    ("part{}/left.jpg", "part{}/right.png"),
    ("part{}/im0.png", "part{}/im1.png"),
]
UNNAMED_EYES = [("a/IMG_{}.jpg", "b/DSC{:04}.jpg"), ("left/IMG_{}.jpg", "right/DSC{}.jpg")]


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return [folder / name for name in names]


@pytest.mark.parametrize("naming", NAMINGS + UNNAMED_EYES, ids=str)
def test_pairs_by_number_and_names_the_leftovers(tmp_path, naming):
    lone_left, lone_right, *numbers = random.Random(str(naming)).sample(range(1, 25), 12)
    pairs = [tuple(touch(tmp_path, *(eye.format(n) for eye in naming))) for n in sorted(numbers)]
    lone = touch(tmp_path, naming[0].format(lone_left), naming[1].format(lone_right))
    touch(tmp_path, "notes.txt", "._left01.jpg", ".thumbnails/left01.jpg")
    found = find_pairs([tmp_path])
    assert [pair.paths for pair in found.pairs] == pairs
    assert set(found.leftovers) == set(lone)


@pytest.mark.parametrize("naming", NAMINGS, ids=str)
def test_either_eye_finds_the_other(tmp_path, naming):
    pairs = [tuple(touch(tmp_path, *(eye.format(n) for eye in naming))) for n in (1, 2, 10)]
    (lone,) = touch(tmp_path, naming[0].format(3))
    assert [find_partner(path).paths for path in pairs[0]] == [pairs[0]] * 2
    assert find_partner(lone) is None


def test_two_folders_are_the_eyes_in_the_order_given(tmp_path):
    first, second = touch(tmp_path, "z/1.png", "a/1.png")
    assert find_pairs([first.parent, second.parent]).pairs[0].paths == (first, second)


def test_photos_that_name_no_eye_are_whole_frames(tmp_path):
    frames = touch(tmp_path, "frame2.png", "frame10.png")
    assert [pair.paths for pair in find_pairs([tmp_path]).pairs] == [(path,) for path in frames]
    assert find_partner(frames[0]) is None


def test_two_candidates_pair_nothing(tmp_path):
    left, *_ = touch(tmp_path, "left1.png", "right1.jpg", "right01.bmp")
    assert find_partner(left) is None


def test_a_pair_is_named_without_its_eye(tmp_path):
    names = {
        "part7_L": "part7",
        "left": "weld",
        "left_07": "07",
        "left wing": "left wing",
        "coil": "coil",
    }
    assert {stem: pair_name(tmp_path / "weld" / f"{stem}.png") for stem in names} == names


def test_refuses_a_folder_with_no_photos(tmp_path):
    with pytest.raises(Refusal, match="no photos"):
        find_pairs([tmp_path])
    with pytest.raises(Refusal, match="does not exist"):
        find_pairs([tmp_path / "gone"])
