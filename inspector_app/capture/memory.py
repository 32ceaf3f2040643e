"""The cameras used before, with their settings and their rigs, kept in the state folder."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from inspector_app.calibration.rig_import import parse_rig
from inspector_app.capture.setup import Mode, Setup
from inspector_app.capture.simulated import simulated_rig
from inspector_app.core.files import write_bytes
from inspector_app.core.folders import state_folder
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig
from inspector_app.core.rig_file import rig_text


@dataclass(frozen=True)
class Station:
    """A camera with its own rig, and the focus at which that rig holds."""

    setup: Setup
    own_rig: Rig | None = None
    rig_focus: int | None = None

    @property
    def rig(self) -> Rig | None:
        if self.own_rig is None and self.setup.kind == "simulated":
            return simulated_rig(self.setup.mode)
        return self.own_rig

    def with_rig(self, rig: Rig) -> Station:
        return replace(self, own_rig=rig, rig_focus=self.setup.controls.get("focus"))

    def check_focus(self) -> None:
        """Refuse another focus than the rig's. Rows do not reveal it where both eyes share it."""
        focus = self.setup.controls.get("focus")
        if self.own_rig and None not in (focus, self.rig_focus) and focus != self.rig_focus:
            raise Refocused(
                f"The focus is at {focus}, but the rig was calibrated at {self.rig_focus}.",
                "Focusing changes the focal length: set it back, or calibrate again.",
            )


class Refocused(Refusal):
    """The rig holds for another focus."""


def remember(station: Station) -> None:
    """Store a station as the one last used."""
    others = [other for other in _stations() if not other.setup.same_camera(station.setup)]
    entries = [
        {
            "setup": asdict(each.setup),
            "rig": each.own_rig and rig_text(each.own_rig),
            "rig_focus": each.rig_focus,
        }
        for each in (station, *others)
    ]
    write_bytes(_path(), json.dumps(entries, indent=1).encode())


def recall(camera: Setup | None = None) -> Station | None:
    """Return a camera's station, or without one the station last used."""
    return next((s for s in _stations() if camera is None or s.setup.same_camera(camera)), None)


def _path() -> Path:
    return state_folder() / "cameras.json"


def _stations() -> list[Station]:
    """Return what can be read. For the rest, the operator has to choose again."""
    stations = []
    with suppress(OSError, ValueError, TypeError):
        for entry in json.loads(_path().read_bytes()):
            with suppress(ValueError, TypeError, KeyError, AttributeError, OverflowError, Refusal):
                stations.append(_station(**entry))
    return stations


def _station(setup: dict[str, Any], rig: str | None, rig_focus: int | None) -> Station:
    kind, devices, mode = setup["kind"], tuple(map(str, setup["devices"])), setup["mode"]
    if len(devices) not in {"usb": (1, 2), "video": (1,), "simulated": (0,)}[kind]:
        raise ValueError(devices)
    mode = Mode(int(mode["width"]), int(mode["height"]), float(mode["fps"])) if mode else None
    controls = {name: int(value) for name, value in setup["controls"].items()}
    restored = Setup(kind, devices, mode, controls, bool(setup["swapped"]))
    return Station(restored, parse_rig(rig) if rig else None, rig_focus)
