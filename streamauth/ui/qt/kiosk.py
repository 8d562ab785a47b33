"""The kiosk's full-screen window. It draws screens and passes on key presses, and can do nothing else."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from streamauth.core.cast import CAST, CAST_PIN
from streamauth.core.errors import StreamAuthError
from streamauth.kiosk.round import Key, Kiosk, Screen
from streamauth.ui.qt import theme
from streamauth.ui.qt.keypad import Keypad
from streamauth.ui.qt.preview import Preview
from streamauth.ui.worker import Ended, Worker

_COLOURS = {"granted": theme.GREEN, "refused": theme.RED, "prompt": theme.BLUE}
_BUTTONS: dict[Key, tuple[str, Qt.Key]] = {
    "start": ("Start  (Enter)", Qt.Key.Key_Return),
    "use-pin": ("Use a PIN  (P)", Qt.Key.Key_P),
    "cancel": ("Cancel  (Esc)", Qt.Key.Key_Escape),
}


class KioskWindow(QWidget):
    _arrived = Signal()
    ended = Signal()

    def __init__(self, kiosk: Kiosk, is_simulated: bool) -> None:
        super().__init__()
        self._is_simulated = is_simulated
        self.stage = ""
        self.error: StreamAuthError | None = None
        self.setWindowTitle("streamauth kiosk")
        self.headline, self.detail = theme.label(role="headline", wrap=True), theme.label(role="detail", wrap=True)
        self.preview, self.keypad, self.countdown = Preview(theme.BACKDROP), Keypad(), theme.meter("Time left")
        self.buttons = {key: theme.button(text, primary=key == "start") for key, (text, _) in _BUTTONS.items()}
        note = f"Simulated: nobody here is real. {next(iter(CAST))} has the PIN {CAST_PIN}. Ctrl+Q quits."
        banner, row, layout = theme.label(note * is_simulated, "muted"), QHBoxLayout(), QVBoxLayout(self)
        for label in (banner, self.headline, self.detail):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        row.addStretch()
        for key, button in self.buttons.items():
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.clicked.connect(lambda _=False, key=key: kiosk.press(key))
            row.addWidget(button)
        row.addStretch()
        layout.setContentsMargins(40, 12, 40, 32)
        layout.setSpacing(14)
        layout.addWidget(banner)
        layout.addStretch(1)
        for widget, stretch in (
            (self.headline, 0),
            (self.detail, 0),
            (self.countdown, 0),
            (self.preview, 30),
            (self.keypad, 30),
        ):
            layout.addWidget(widget, stretch)
        layout.addStretch(1)
        layout.addLayout(row)
        self.keypad.typed.connect(lambda: kiosk.press("typing"))
        self.keypad.entered.connect(lambda text: kiosk.press("enter", text))
        self._draw(Screen("idle", "Starting"))
        self._arrived.connect(self._take, Qt.ConnectionType.QueuedConnection)
        self._worker = Worker(kiosk.screens(), self._arrived.emit, Screen)

    def resizeEvent(self, event: QResizeEvent) -> None:
        unit = max(min(self.height(), self.width() * 3 // 4) // 36, 8)
        self.setStyleSheet(
            f"{theme.STYLE} QLabel[role=headline] {{ font-size: {unit * 7 // 2}px; font-weight: 600; }}"
            f"QLabel[role=detail], QLineEdit {{ font-size: {unit * 3 // 2}px; }}"
            f"QPushButton {{ font-size: {unit * 5 // 4}px; padding: {unit * 2 // 3}px; border-radius: {unit // 2}px; }}"
        )

    def _take(self) -> None:
        for event in self._worker.take()[-1:]:
            if isinstance(event, Ended):
                self.error = event.error
                self.ended.emit()
            else:
                self._draw(event)

    def _draw(self, screen: Screen) -> None:
        if screen.stage != self.stage:
            self.stage = screen.stage
            self.headline.setStyleSheet(f"color: {_COLOURS.get(screen.stage, theme.TEXT)}")
            self.keypad.start(screen.stage)
            self.countdown.setVisible(screen.stage == "prompt")
            self.preview.setVisible(screen.stage in ("approach", "linger", "prompt"))
        self.headline.setText("  ".join(screen.headline.split()) if screen.stage == "prompt" else screen.headline)
        self.detail.setText(screen.detail)
        self.detail.setVisible(bool(screen.detail))
        self.countdown.setValue(round(100 * screen.time_left))
        if screen.picture or screen.stage != "prompt":
            self.preview.show_picture(screen.picture)
        self.buttons["start"].setVisible(screen.stage == "linger")
        self.buttons["use-pin"].setVisible(screen.offers_pin)
        self.buttons["cancel"].setVisible(screen.stage in ("prompt", "name", "pin"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (
            self._is_simulated
            and event.key() == Qt.Key.Key_Q
            and event.modifiers() & Qt.KeyboardModifier.ControlModifier
        ):
            self.close()
        pressed = Qt.Key.Key_Return if event.key() == Qt.Key.Key_Enter else event.key()
        for key, button in self.buttons.items():
            if button.isVisible() and pressed == _BUTTONS[key][1]:
                button.click()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._is_simulated)

    def stop(self) -> None:
        self.hide()
        self._worker.stop()
