"""The row in which people and the input are chosen."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QMenu, QWidget

from streamauth.capture.cameras import cameras
from streamauth.capture.devices import Device
from streamauth.capture.microphones import microphones
from streamauth.core.errors import DeviceError
from streamauth.core.settings import Settings
from streamauth.ui.qt import theme

Input = Literal["devices", "recording", "demo"]


class _DeviceBox(theme.DropDown):
    def __init__(self, kind: str, find: Callable[[], list[Device]]) -> None:
        super().__init__(kind.capitalize())
        self._default, self._find = f"Default {kind}", find

    def fill(self, chosen: str | int | None) -> None:
        try:
            devices = self._find()
        except DeviceError:
            devices = []
        self.clear()
        self.addItem(self._default, None)
        names = [device.name for device in devices]
        for n, device in enumerate(devices):
            number = f" ({names[: n + 1].count(device.name)})" if names.count(device.name) > 1 else ""
            self.addItem(device.name + number, device.key)
        if chosen is not None and self.findData(chosen) < 0:
            self.addItem(str(chosen), chosen)
        self.setCurrentIndex(0 if chosen is None else self.findData(chosen))

    def name_default(self, name: str) -> None:
        self._default = f"Default: {name}"
        self.setItemText(0, self._default)

    def showPopup(self) -> None:
        self.fill(self.currentData())  # Something may have been plugged in since.
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 30)
        super().showPopup()


class Toolbar(QWidget):
    claimed = Signal(object)
    device_chosen = Signal(str, object)

    def __init__(self, settings: Settings, view_menu: QMenu) -> None:
        super().__init__()
        self.people = theme.DropDown("Who to check")
        self.people.activated.connect(lambda: self.claimed.emit(self.people.currentData()))
        self.enrol, self.remove = theme.button("Enrol…"), theme.button("Remove…")
        self.replay, self.go_live = theme.button("Play again"), theme.button("Use my camera", primary=True)
        self.open, view = theme.button("Open…"), theme.button("View ▾")
        self.open.setToolTip("Play a recording")
        view.setMenu(view_menu)
        self.devices = {"camera": _DeviceBox("camera", cameras), "microphone": _DeviceBox("microphone", microphones)}
        for kind, box in self.devices.items():
            box.fill(getattr(settings, kind))
            box.activated.connect(lambda _, kind=kind, box=box: self.device_chosen.emit(kind, box.currentData()))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        self._title = theme.label("streamauth demo", "verdict")
        for widget in (self._title, self.people, self.enrol, self.remove):
            layout.addWidget(widget, 100 * (widget is self.people))
        layout.addStretch(1)
        for other in (*self.devices.values(), self.replay, self.go_live, self.open, view):
            layout.addWidget(other, 100 * isinstance(other, QComboBox))
        self.show_people([], None)

    def restyle(self, look: theme.Look) -> None:
        for box in (self.people, *self.devices.values()):
            box.setMinimumWidth(90)
            box.setMaximumWidth(look.px(200))

    def show_input(self, shown: Input) -> None:
        self._title.setVisible(shown == "demo")
        self.people.setVisible(shown != "demo")
        for widget in (self.enrol, self.remove, *self.devices.values()):
            widget.setVisible(shown == "devices")
        for button in (self.replay, self.go_live):
            button.setVisible(shown != "devices")

    def show_people(self, names: list[str], claimed: str | None) -> None:
        self.people.clear()
        self.people.addItem("Anyone enrolled" if names else "Nobody enrolled", None)
        for name in names:
            self.people.addItem(name, name)
        self.people.setCurrentIndex(0 if claimed is None else self.people.findData(claimed))

    def allow_people(self, allowed: bool) -> None:
        self.people.setEnabled(allowed and self.people.count() > 1)
        self.enrol.setEnabled(allowed)
        self.remove.setEnabled(allowed and self.people.count() > 1)
