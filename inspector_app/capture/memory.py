"""The cameras used before, with their settings and their rigs, kept in the state folder."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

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

    def with_rig(self, rig: Rig) -> "Station":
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
    rig = station.own_rig and rig_text(station.own_rig)
    entry = {"setup": asdict(station.setup), "rig": rig, "rig_focus": station.rig_focus}
    others = [old for setup, old in _entries() if not setup.same_camera(station.setup)]
    write_bytes(_path(), json.dumps([entry, *others], indent=1).encode())


def recall(camera: Setup | None = None) -> Station | None:
    """Return a camera's station, or without one the station last used."""
    from inspector_app.calibration.rig_import import parse_rig

    for setup, entry in _entries():
        if camera is None or setup.same_camera(camera):
            try:
                return (
                    Station(setup, parse_rig(entry["rig"]), entry["rig_focus"])
                    if entry["rig"]
                    else Station(setup)
                )
            except Refusal:
                return Station(setup)
    return None


def _path() -> Path:
    return state_folder() / "cameras.json"


def _entries() -> list[tuple[Setup, dict]]:
    try:
        return [(_setup(**entry["setup"]), entry) for entry in json.loads(_path().read_bytes())]
    except (OSError, ValueError, TypeError, KeyError):
        return []  # nothing is remembered yet, or the operator has to choose again


def _setup(
    kind: str, devices: list[str], mode: dict | None, controls: dict, swapped: bool
) -> Setup:
    if len(devices) not in {"usb": (1, 2), "video": (1,), "simulated": (0,)}[kind]:
        raise ValueError(devices)
    numbers = {name: int(value) for name, value in dict(controls).items()}
    return Setup(kind, tuple(map(str, devices)), Mode(**mode) if mode else None, numbers, swapped)
