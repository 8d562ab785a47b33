"""The row in which people and devices are chosen."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from streamauth.capture.devices import Device, cameras, microphones
from streamauth.core.errors import DeviceError
from streamauth.core.settings import Settings
from streamauth.ui.qt import theme


class _DeviceBox(QComboBox):
    def __init__(self, kind: str, find: Callable[[], list[Device]]) -> None:
        super().__init__()
        self._kind, self._find = kind, find
        self.setAccessibleName(kind.capitalize())
        self.setFixedWidth(185)

    def fill(self, chosen: str | int | None) -> None:
        try:
            devices = self._find()
        except DeviceError:
            devices = []
        self.clear()
        self.addItem(f"Default {self._kind}", None)
        for device in devices:
            self.addItem(device.name, device.key)
        if chosen is not None and self.findData(chosen) < 0:
            self.addItem(str(chosen), chosen)
        self.setCurrentIndex(0 if chosen is None else self.findData(chosen))

    def showPopup(self) -> None:
        self.fill(self.currentData())  # Something may have been plugged in since.
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 30)
        super().showPopup()


class Toolbar(QWidget):
    claimed = Signal(object)
    device_chosen = Signal(str, object)

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.people = QComboBox()
        self.people.setAccessibleName("Who to check")
        self.people.setFixedWidth(185)
        self.people.activated.connect(lambda: self.claimed.emit(self.people.currentData()))
        self.enrol, self.remove = theme.button("Enrol…"), theme.button("Remove…")
        self.replay, self.go_live = theme.button("Play again"), theme.button("Use my camera", primary=True)
        self.devices = {"camera": _DeviceBox("camera", cameras), "microphone": _DeviceBox("microphone", microphones)}
        for kind, box in self.devices.items():
            box.fill(getattr(settings, kind))
            box.activated.connect(lambda _, kind=kind, box=box: self.device_chosen.emit(kind, box.currentData()))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(theme.label("streamauth", "brand"))
        layout.addSpacing(20)
        for widget in (self.people, self.enrol, self.remove):
            layout.addWidget(widget)
        layout.addStretch()
        for other in (*self.devices.values(), self.replay, self.go_live):
            layout.addWidget(other)
        self.show_people([], None)

    def show_mode(self, is_demo: bool) -> None:
        for widget in (self.people, self.enrol, self.remove, *self.devices.values()):
            widget.setVisible(not is_demo)
        self.replay.setVisible(is_demo)
        self.go_live.setVisible(is_demo)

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
