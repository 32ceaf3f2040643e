import pytest

from inspector_app.capture import usb
from tests.capture.fake_v4l2 import unplug_all


@pytest.fixture
def fake_cameras(monkeypatch):
    monkeypatch.setattr(usb, "SETTLING_S", 0)
    yield
    unplug_all()
