"""The kiosk's full-screen window. It draws screens and passes on key presses, and can do nothing else."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from streamauth.core.cast import CAST, CAST_PIN
from streamauth.core.errors import StreamAuthError
from streamauth.kiosk.round import Kiosk
from streamauth.kiosk.screens import Key, Screen
from streamauth.ui.qt import theme
from streamauth.ui.qt.keypad import Keypad
from streamauth.ui.qt.preview import Preview
from streamauth.ui.worker import Ended, Worker

_COLOURS = {"granted": theme.GREEN, "refused": theme.RED, "prompt": theme.BLUE, "turn": theme.BLUE}
_SHORTCUTS: dict[Key, Qt.Key] = {
    "start": Qt.Key.Key_Return,
    "use-pin": Qt.Key.Key_P,
    "use-turns": Qt.Key.Key_S,
    "cancel": Qt.Key.Key_Escape,
}
_PROMPTS = ("prompt", "turn")
_NUMBER_FORGOTTEN_MS, _LONGEST_NUMBER = 5000, 64


class KioskWindow(QWidget):
    _arrived = Signal()
    ended = Signal()

    def __init__(self, kiosk: Kiosk, is_simulated: bool) -> None:
        super().__init__()
        self._kiosk, self._is_simulated, _ = kiosk, is_simulated, kiosk.text
        self._takes_number, self._number = False, ""
        self._forgetting = QTimer(self, singleShot=True, interval=_NUMBER_FORGOTTEN_MS)
        self._forgetting.timeout.connect(lambda: self._hold_number(""))
        self.stage = ""
        self.error: StreamAuthError | None = None
        self.setWindowTitle("streamauth kiosk")
        self.headline, self.detail = theme.label(role="headline", wrap=True), theme.label(role="detail", wrap=True)
        self.preview, self.keypad, self.countdown = Preview(theme.BACKDROP), Keypad(_), theme.meter(_("Time left"))
        self.note, self.number = theme.label(role="note", wrap=True), theme.label(role="detail")
        texts: dict[Key, str] = {
            "start": _("Start") + "  (Enter)",
            "use-number": _("Staff number"),
            "use-pin": _("Use a PIN") + "  (P)",
            "use-turns": _("Without speaking") + "  (S)",
            "cancel": _("Cancel") + "  (Esc)",
        }
        self.buttons = {key: theme.button(text, primary=key == "start") for key, text in texts.items()}
        note = f"Simulated: nobody here is real. {next(iter(CAST))} has the PIN {CAST_PIN}. Ctrl+Q quits."
        banner, row, layout = theme.label(note * is_simulated, "muted"), QHBoxLayout(), QVBoxLayout(self)
        for label in (banner, self.headline, self.detail, self.note, self.number):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        row.addStretch()
        for key, button in self.buttons.items():
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.clicked.connect(lambda _checked=False, key=key: kiosk.press(key))
            row.addWidget(button)
        row.addStretch()
        layout.setContentsMargins(24, 8, 24, 20)
        layout.setSpacing(10)
        layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)  # It must never outgrow the screen.
        layout.addWidget(banner)
        banner.setVisible(is_simulated)
        layout.addStretch(1)
        for widget, stretch in (
            (self.headline, 0),
            (self.detail, 0),
            (self.note, 0),
            (self.number, 0),
            (self.countdown, 0),
            (self.preview, 30),
            (self.keypad, 30),
        ):
            layout.addWidget(widget, stretch)
        layout.addStretch(1)
        layout.addLayout(row)
        self.keypad.typed.connect(lambda: kiosk.press("typing"))
        self.keypad.entered.connect(lambda text: kiosk.press("enter", text))
        self._draw(Screen("idle", _("Starting")))
        self._hold_number("")
        self._arrived.connect(self._take, Qt.ConnectionType.QueuedConnection)
        self._worker = Worker(kiosk.screens(), self._arrived.emit, Screen)

    def resizeEvent(self, event: QResizeEvent) -> None:
        unit = max(min(self.height(), self.width() * 3 // 4) // 36, 8)
        self.setStyleSheet(
            f"{theme.STYLE} QLabel[role=headline] {{ font-size: {unit * 7 // 2}px; font-weight: 600; }}"
            f"QLabel[role=detail], QLineEdit {{ font-size: {unit * 3 // 2}px; }}"
            f"QLabel[role=headline][small=true] {{ font-size: {unit * 2}px; }}"
            f"QLabel[role=note] {{ font-size: {unit * 5 // 4}px; color: {theme.Look.muted}; }}"
            f"QPushButton {{ font-size: {unit * 9 // 8}px; padding: {unit * 2 // 3}px; border-radius: {unit // 2}px; }}"
            f"Keypad QPushButton {{ font-size: {unit * 5 // 4}px; padding: 0; }}"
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
            self.headline.setProperty("small", screen.stage in ("name", "pin"))  # The keys need the room.
            self.headline.setStyleSheet(f"color: {_COLOURS.get(screen.stage, theme.TEXT)}")
            self.keypad.start(screen.stage)
            self.countdown.setVisible(screen.stage in _PROMPTS)
            self.preview.setVisible(screen.stage in ("approach", "linger", *_PROMPTS))
        self.headline.setText("  ".join(screen.headline.split()) if screen.stage == "prompt" else screen.headline)
        self.detail.setText(screen.detail)
        self.detail.setVisible(bool(screen.detail))
        self.note.setText(screen.note)
        self.note.setVisible(bool(screen.note) or screen.stage == "turn")  # Or the picture would jump.
        self.countdown.setValue(round(100 * screen.time_left))
        if screen.picture or screen.stage not in _PROMPTS:
            self.preview.show_picture(screen.picture)
        shown = {"start": screen.stage == "linger", "cancel": screen.stage in (*_PROMPTS, "name", "pin")}
        for key, button in self.buttons.items():
            button.setVisible(shown.get(key, key in screen.keys))
        self._takes_number = "number" in screen.keys
        if self._number and not self._takes_number:
            self._hold_number("")

    def _hold_number(self, number: str) -> None:
        self._number = number[:_LONGEST_NUMBER]
        self.number.setText("•" * len(self._number))
        self.number.setVisible(bool(number))
        if number:
            self._forgetting.start()

    def _types_number(self, pressed: int, text: str) -> bool:
        """A badge reader types faster than screens change, so its number is gathered here."""
        is_shortcut = not self._number and pressed in _SHORTCUTS.values()
        if not self._takes_number or is_shortcut:
            return False
        if pressed == Qt.Key.Key_Return:
            self._kiosk.press("number", self._number)
        elif text.isalnum():
            self._hold_number(self._number + text)
            self._kiosk.press("typing")
        elif pressed == Qt.Key.Key_Backspace:
            self._hold_number(self._number[:-1])
        if pressed in (Qt.Key.Key_Return, Qt.Key.Key_Escape):
            self._hold_number("")
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (
            self._is_simulated
            and event.key() == Qt.Key.Key_Q
            and event.modifiers() & Qt.KeyboardModifier.ControlModifier
        ):
            self.close()
        pressed = Qt.Key.Key_Return if event.key() == Qt.Key.Key_Enter else event.key()
        if self._types_number(pressed, event.text()):
            return
        for key, button in self.buttons.items():
            if button.isVisible() and pressed == _SHORTCUTS.get(key):
                button.click()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._is_simulated)

    def stop(self) -> None:
        self.hide()
        self._worker.stop()
