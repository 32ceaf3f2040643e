"""A running camera: a thread reads each device without pause, and only the newest frame is kept."""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Self

from inspector_app.capture.device import Device
from inspector_app.capture.pairing import Pairing, StereoFrame
from inspector_app.capture.setup import Control, Mode, Setup
from inspector_app.capture.simulated import Performance, SimulatedCamera
from inspector_app.capture.usb import UsbCamera
from inspector_app.capture.video import Video
from inspector_app.core.refusal import Refusal

_RETRY_S = 0.4


class Stream:
    """Opens its devices in the background, and again whenever one is lost, until it is closed."""

    def __init__(
        self,
        setup: Setup,
        openers: Sequence[Callable[[Setup], Device]],
        after: Stream | None = None,
    ) -> None:
        self.setup = setup
        self.latest: StereoFrame | None = None  # None while there is a problem
        self._devices: list[Device | None] = [None] * len(openers)
        self._problems: list[Refusal | None] = [None] * len(openers)
        self._unpaired: Refusal | None = None
        self._pairing = Pairing(len(openers), setup.swapped)
        self._news, self._pairing_lock = threading.Condition(), threading.Lock()
        self._stopping = threading.Event()
        self._after = after._threads if after else []
        self._threads: list[threading.Thread] = [
            threading.Thread(target=self._run, args=each, name="camera", daemon=True)
            for each in enumerate(openers)
        ]
        for thread in self._threads:
            thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def problem(self) -> Refusal | None:
        """Why no frames come. It clears by itself when they do."""
        return next(filter(None, [*self._problems, self._unpaired]), None)

    @property
    def mode(self) -> Mode | None:
        """What is really delivered, whatever was asked for."""
        return device.mode if (device := self._devices[0]) else None

    @property
    def modes(self) -> list[Mode]:
        """The modes that every device has."""
        offers = [device.modes for device in self._devices if device]
        common = [{mode.size for mode in offer} for offer in offers]
        return [
            mode for offer in offers[:1] for mode in offer if all(mode.size in c for c in common)
        ]

    @property
    def controls(self) -> dict[str, Control]:
        return device.controls if (device := self._devices[0]) else {}

    @property
    def departures(self) -> list[str]:
        """Sentences on what was asked for and not granted."""
        asked, mode, controls, remarks = self.setup.mode, self.mode, self.controls, []
        if asked and mode and asked.size != mode.size:
            text = "The camera was asked for {}×{} but sends {}×{}, which is used."
            remarks.append(text.format(*asked.size, *mode.size))
        for name, value in self.setup.controls.items():
            if mode and name not in controls and name != "auto exposure":
                remarks.append(f"The camera has no {name} to set.")
            elif name in controls and not controls[name].low <= value <= controls[name].high:
                remarks.append(
                    f"The {name} goes from {controls[name].low} to {controls[name].high}."
                )
        return remarks

    def set_control(self, name: str, value: int) -> None:
        """Set it on every device, before its next frame."""
        self.setup = self.setup.with_control(name, value)

    def next_frame(self, after: StereoFrame | None, timeout_s: float) -> StereoFrame | None:
        """Wait for a newer frame than `after`. A camera's problem is raised."""
        with self._news:
            self._news.wait_for(
                lambda: self.latest not in (None, after) or self.problem or self._stopping.is_set(),
                timeout_s,
            )
            if self._stopping.is_set():
                raise Refusal("The camera was stopped or changed.", "Try again.")
            if problem := self.problem:
                raise Refusal(problem.cause, problem.remedy)
            return None if self.latest is after else self.latest

    def stop(self) -> None:
        """Let the devices go, without waiting for them."""
        self._stopping.set()
        with self._news:
            self._news.notify_all()

    def close(self) -> None:
        self.stop()
        for thread in self._threads:
            thread.join()

    def _run(self, place: int, opener: Callable[[Setup], Device]) -> None:
        for thread in self._after:
            thread.join()  # a camera can be opened only once
        while not self._stopping.is_set():
            try:
                setup = self.setup
                with closing(opener(setup)) as device:
                    self._devices[place] = device
                    self._read(place, device, setup.controls)
            except Refusal as refusal:
                self._report(place, refusal)
            except Exception:
                logging.getLogger(__name__).exception("A camera failed")
                self._report(place, Refusal("The camera failed unexpectedly.", "Choose it again."))
                return
            self._stopping.wait(_RETRY_S)

    def _read(self, place: int, device: Device, applied: dict[str, int]) -> None:
        while not self._stopping.is_set():
            wanted = self.setup.controls
            for name in device.controls:
                if name in wanted and wanted[name] != applied.get(name):
                    device.set_control(name, wanted[name])
            applied, frame = wanted, device.read()
            if frame is None:
                continue
            with self._pairing_lock:
                self._problems[place] = None
                try:
                    stereo = self._pairing.add(place, frame)
                except Refusal as refusal:
                    self._unpaired, stereo = refusal, None
                with self._news:
                    if stereo:
                        self.latest, self._unpaired = stereo, None
                    self._news.notify_all()

    def _report(self, place: int, problem: Refusal) -> None:
        with self._pairing_lock, self._news:
            self._problems[place], self.latest = problem, None
            self._pairing.forget()
            self._news.notify_all()


def open_stream(
    setup: Setup, performance: Performance | None = None, after: Stream | None = None
) -> Stream:
    """Start a camera, once the stopped stream `after` has let go of its devices."""
    show = performance or Performance()
    openers: dict[str, list[Callable[[Setup], Device]]] = {
        "usb": [partial(UsbCamera, place=place) for place in range(len(setup.devices))],
        "video": [lambda setup: Video(Path(setup.devices[0]))],
        "simulated": [lambda setup: SimulatedCamera(setup.mode, setup.controls, show)],
    }
    return Stream(setup, openers[setup.kind], after)
