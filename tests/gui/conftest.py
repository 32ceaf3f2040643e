import pytest

from tests import scenes
from tests.gui.hands import Hands


@pytest.fixture
def hands(window):
    return Hands(window)


@pytest.fixture
def pit_files(tmp_path):
    """Left photo, right photo and rig of a small pair with one pit."""
    return scenes.write(scenes.small_pit(), tmp_path / "Prüfung 検査")


@pytest.fixture
def pit(context, pit_files, settle):
    """That pair, open in Inspect."""
    context.open_files(pit_files[:1])
    settle()
    return scenes.small_pit()
