"""A name or a PIN, by touch or by keyboard."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSizePolicy, QVBoxLayout, QWidget

from streamauth.core.names import MAX_NAME_LENGTH
from streamauth.kiosk.text import Text
from streamauth.ui.qt import theme

_ROWS = {
    "name": [list("1234567890"), list("qwertyuiop"), list("asdfghjkl"), list("zxcvbnm"), ["Delete", "Space", "OK"]],
    "pin": [list("123"), list("456"), list("789"), ["Delete", "0", "OK"]],
}


class Keypad(QWidget):
    typed = Signal()
    entered = Signal(str)

    def __init__(self, _: Text) -> None:
        super().__init__()
        self._labels = {"Delete": _("Delete"), "Space": _("Space"), "OK": _("OK"), "pin": _("PIN"), "name": _("Name")}
        self.field = QLineEdit(maxLength=MAX_NAME_LENGTH, alignment=Qt.AlignmentFlag.AlignCenter)
        self.field.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.field.textEdited.connect(self.typed)
        self.field.returnPressed.connect(self._enter)
        self._pads = {stage: self._pad(rows) for stage, rows in _ROWS.items()}
        layout = QVBoxLayout(self)
        layout.addWidget(self.field)
        for pad in self._pads.values():
            layout.addWidget(pad, 1)

    def _pad(self, rows: list[list[str]]) -> QWidget:
        pad = QWidget()
        grid = QGridLayout(pad)
        grid.setContentsMargins(0, 8, 0, 0)
        for r, row in enumerate(rows):
            span = 2 if len(row) > 3 else 6 if len(rows[0]) > 3 else 1
            for c, key in enumerate(row):
                button = theme.button(self._labels.get(key, key), primary=key == "OK")
                button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
                button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
                button.setMinimumHeight(32)
                button.clicked.connect(lambda _=False, key=key: self._touch(key))
                grid.addWidget(button, r, c * span + (10 - len(row) * span // 2) * (span > 1), 1, span)
        for column in range(grid.columnCount()):
            grid.setColumnStretch(column, 1)
        return pad

    def start(self, stage: str) -> None:
        """Show the keys for this stage, if it has any. Whatever was typed is gone, from the undo history too."""
        self.field.setText("")
        self.field.setEchoMode(QLineEdit.EchoMode.Password if stage == "pin" else QLineEdit.EchoMode.Normal)
        self.field.setAccessibleName(self._labels.get(stage, ""))
        for its_stage, pad in self._pads.items():
            pad.setVisible(its_stage == stage)
        margin = self.window().width() * 3 // 10 * (stage == "pin" and self.window().width() > self.window().height())
        self.setContentsMargins(margin, 0, margin, 0)
        self.setVisible(stage in self._pads)
        (self.field if stage in self._pads else self.window()).setFocus()

    def _touch(self, key: str) -> None:
        if key == "OK":
            self._enter()
        elif key == "Delete":
            self.field.backspace()
        else:
            self.field.insert(" " if key == "Space" else key)

    def _enter(self) -> None:
        if text := self.field.text():
            self.field.setText("")
            self.entered.emit(text)
