"""The rows of widgets that choose the camera and set it up."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QSlider, QWidget

from inspector_app.capture.cameras import Camera, find_cameras, name_in
from inspector_app.capture.setup import SIMULATED, Setup
from inspector_app.capture.video import VIDEO_SUFFIXES
from inspector_app.gui.capture.session import camera_session
from inspector_app.gui.context import Context
from inspector_app.gui.widgets import holder, icon_button, label, row


class _Choice(QComboBox):
    """Shows titles; `chosen` is the value of the current one."""

    def __init__(self, name: str, letters: int) -> None:
        super().__init__(minimumContentsLength=letters)
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._options: Sequence[tuple[str, Any]] = ()

    @property
    def chosen(self) -> Any:
        return self._options[self.currentIndex()][1]

    def offer(self, options: Sequence[tuple[str, Any]], current: Any) -> None:
        if options != self._options:
            self._options = options
            self.clear()
            self.addItems([title for title, _ in options])
            self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        values = [value for _, value in options]
        self.setCurrentIndex(values.index(current) if current in values else -1)


class CameraChooser(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._session = context, camera_session(context)
        self.camera, self.partner = _Choice("Camera", 20), _Choice("Second camera", 20)
        self.mode = _Choice("Mode", 14)
        self.camera.setPlaceholderText("Choose a camera")
        self.mode.setPlaceholderText("Mode")
        self.swap = icon_button("swap", "Exchange the left and the right eye", self._session.swap)
        self.swap.setCheckable(True)
        self.camera.activated.connect(self._choose_camera)
        self.partner.activated.connect(lambda: self._session.choose(self.partner.chosen))
        self.mode.activated.connect(lambda: self._session.change(mode=self.mode.chosen))
        self.setLayout(row(label("Camera"), self.camera, self.partner, self.mode, self.swap, None))
        self._session.changed.connect(self._refresh)
        self._refresh()

    def choose_video(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in VIDEO_SUFFIXES)
        paths = self._context.choose_files("Choose a side-by-side video", f"Videos ({patterns})")
        if paths:
            self._session.choose(Setup("video", (str(paths[0]),)))

    def _choose_camera(self) -> None:
        chosen = self.camera.chosen
        self.choose_video() if chosen is None else self._session.choose(chosen)
        self._refresh()

    def _refresh(self) -> None:
        setup, stream, cameras = self._session.setup, self._session.stream, self._session.cameras
        keys, titles = setup.devices if setup else (), {c.key: _title(c, cameras) for c in cameras}
        usb = setup is not None and setup.kind == "usb"
        if usb:
            for key, camera in zip(keys, find_cameras(keys, cameras), strict=True):
                titles[key] = titles.pop(camera.key) if camera else f"{name_in(key)} (unplugged)"
        titles = dict(sorted(titles.items()))
        options: list[tuple[str, Any]] = [(t, Setup("usb", (key,))) for key, t in titles.items()]
        if setup and setup.kind == "video":
            options.append((Path(keys[0]).name, Setup("video", keys)))
        options += [("Simulated camera", SIMULATED), ("Video file…", None)]
        self.camera.offer(options, Setup(setup.kind, keys[:1]) if setup else "")
        self.partner.setVisible(usb)
        if usb:
            alone = "Both eyes in one frame", Setup("usb", keys[:1])
            others = [key for key in titles if key != keys[0]]
            pairs = [(f"With {titles[key]}", Setup("usb", (keys[0], key))) for key in others]
            self.partner.offer([alone, *pairs], Setup("usb", keys))
        delivered = stream.mode if stream else None
        modes = {mode.size: mode for mode in [*(stream.modes if stream else ()), delivered] if mode}
        self.mode.offer([(str(mode), mode) for mode in modes.values()], delivered)
        self.mode.setEnabled(len(modes) > 1)
        self.swap.setEnabled(setup is not None)
        self.swap.setChecked(bool(setup and setup.swapped))


def _title(camera: Camera, cameras: Sequence[Camera]) -> str:
    has_twin = sum(other.name == camera.name for other in cameras) > 1
    return f"{camera.name} (camera {camera.index})" if has_twin else camera.name


class CameraControls(QWidget):
    """Exposure, gain and focus, where the driver has them."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session = camera_session(context)
        self.automatic = QCheckBox("Automatic exposure")
        self.automatic.clicked.connect(
            lambda on: self._session.set_control("auto exposure", int(on))
        )
        self.sliders = {name: self._slider(name) for name in ("exposure", "gain", "focus")}
        self._values = {name: label(role="muted", wrap=False) for name in self.sliders}
        self._groups = {
            name: holder(row(label(name.title(), wrap=False), slider, self._values[name]))
            for name, slider in self.sliders.items()
        }
        self.setLayout(row(self.automatic, *self._groups.values(), None, spacing=16))
        for value in self._values.values():
            value.setMinimumWidth(value.fontMetrics().horizontalAdvance("00000"))
        self._session.changed.connect(self._refresh)
        self._refresh()

    def _slider(self, name: str) -> QSlider:
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setAccessibleName(name.title())
        slider.setMinimumWidth(120)
        slider.valueChanged.connect(lambda value: self._session.set_control(name, value))
        return slider

    def _refresh(self) -> None:
        stream = self._session.stream
        controls = stream.controls if stream else {}
        wanted = stream.setup.controls if stream else {}
        values = {name: wanted.get(name, control.value) for name, control in controls.items()}
        self.automatic.setVisible("auto exposure" in controls)
        self.automatic.setChecked(bool(values.get("auto exposure")))
        self._groups["exposure"].setEnabled(not self.automatic.isChecked())
        for name, slider in self.sliders.items():
            self._groups[name].setVisible(name in controls)
            if name in controls:
                with QSignalBlocker(slider):
                    slider.setRange(controls[name].low, controls[name].high)
                    slider.setValue(values[name])
                self._values[name].setNum(controls[name].value)  # what was granted
