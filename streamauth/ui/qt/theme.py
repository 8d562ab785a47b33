"""Colours and sizes, and the few widgets that every panel is made of."""

from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QLabel, QProgressBar, QPushButton, QSlider

from streamauth.core.reasons import MISMATCHES, Reason

Tone = Literal["good", "bad", "waiting", "busy", "muted"]
BACKDROP, TEXT = "#11151c", "#e8ecf2"
GREEN, RED, AMBER, BLUE = "#3ecf8e", "#f2686f", "#f2b84b", "#5aa9ff"


@dataclass(frozen=True)
class Look:
    """The dark theme, unless told otherwise. Each tone is a field."""

    scale: float = 1.0
    backdrop: str = BACKDROP
    card: str = "#1a202b"
    control: str = "#232b3a"
    edge: str = "#2d3646"
    text: str = TEXT
    muted: str = "#a3aebf"
    disabled: str = "#5b6678"
    good: str = GREEN
    bad: str = RED
    waiting: str = AMBER
    busy: str = BLUE
    streams: tuple[str, ...] = (BLUE, "#ffa94d", "#c9a3ff", "#4fd6d0", "#ff8fb8", "#b5d65a")
    people: tuple[str, ...] = (GREEN, "#ff8fb8", "#4fd6d0")

    def px(self, size: float) -> int:
        return round(size * self.scale)

    @property
    def style(self) -> str:
        px, tones = self.px, ("good", "bad", "waiting", "busy", "muted")
        return f"""
QWidget {{ background: {self.backdrop}; color: {self.text}; font-size: {px(14)}px; }}
QLabel, QCheckBox, QRadioButton, QSlider, QWidget[role=plain] {{ background: transparent; }}
QFrame[role=card] {{ background: {self.card}; border-radius: 10px; }}
QLabel[role=title] {{ font-size: {px(23)}px; font-weight: 600; }}
QLabel[role=verdict] {{ font-size: {px(19)}px; font-weight: 600; }}
QLabel[role=footer] {{ color: {self.muted}; font-size: {px(12)}px; }}
QLabel[role=passage] {{ font-size: {px(20)}px; }}
QLabel[role=muted] {{ color: {self.muted}; }}
QLabel[role=advice] {{ color: {self.waiting}; font-size: {px(15)}px; }}
{" ".join(f"QLabel[tone={tone}] {{ color: {getattr(self, tone)}; }}" for tone in tones)}
QPushButton, QComboBox, QLineEdit {{
    background: {self.control}; border: 1px solid {self.edge}; border-radius: 6px; padding: {px(5)}px {px(12)}px; }}
QPushButton[role=toggle] {{ padding: {px(4)}px 0; }}
QPushButton:hover, QComboBox:hover {{ border-color: {self.muted}; }}
QPushButton:focus, QComboBox:focus, QLineEdit:focus {{ border-color: {self.busy}; }}
QPushButton[role=primary] {{ background: #2d6fc4; color: white; font-weight: 600; }}
QPushButton:checked {{ background: {self.waiting}; color: {self.card}; }}
QPushButton:disabled, QComboBox:disabled {{ background: {self.card}; color: {self.disabled}; }}
QPushButton::menu-indicator {{ width: 0; }}
QComboBox {{ padding: {px(5)}px {px(8)}px; }}
QComboBox::drop-down {{ border: none; width: {px(16)}px; }}
QFileDialog QToolButton {{ background: #c9d1dc; border-radius: 4px; }}
QMenu {{ background: {self.control}; border: 1px solid {self.edge}; }}
QMenu::item:selected {{ background: #2d6fc4; color: white; }}
QMenu::item:disabled, QCheckBox:disabled {{ color: {self.disabled}; }}
QCheckBox::indicator, QRadioButton::indicator {{
    width: {px(14)}px; height: {px(14)}px; border: 2px solid {self.muted}; border-radius: 4px; }}
QRadioButton::indicator {{ border-radius: {px(7) + 2}px; }}
QCheckBox::indicator:checked, QRadioButton::indicator:checked {{ background: {self.busy}; border-color: {self.text}; }}
QSlider {{ min-height: {px(20)}px; }}
QSlider::groove {{ background: {self.edge}; height: {2 * px(3)}px; border-radius: {px(3)}px; }}
QSlider::handle {{ background: {self.muted}; width: {2 * px(8)}px; margin: -{px(8) - px(3)}px 0;
    border-radius: {px(8)}px; }}
QSlider::handle:focus {{ background: {self.busy}; }}
QProgressBar {{
    background: {self.edge}; border: none; border-radius: 4px; min-height: {px(8)}px; max-height: {px(8)}px; }}
QProgressBar::chunk {{ background: {self.busy}; border-radius: 4px; }}
"""


DARK = Look()
LIGHT = Look(
    backdrop="#e9edf2",
    card="#ffffff",
    control="#f7f9fb",
    edge="#b9c2cf",
    text="#11151c",
    muted="#465164",
    disabled="#98a2b1",
    good="#08733f",
    bad="#b91c28",
    waiting="#8a5200",
    busy="#1257b0",
    streams=("#1257b0", "#b84d00", "#6f35c2", "#00727a", "#b3236b", "#55700a"),
    people=("#08733f", "#b3236b", "#00727a"),
)
STYLE = DARK.style


def tone_of(reason: Reason) -> Tone:
    return "good" if reason is Reason.MATCH else "bad" if reason in MISMATCHES or reason is Reason.DEVICE else "waiting"


def set_tone(label: QLabel, tone: Tone) -> None:
    if label.property("tone") != tone:
        label.setProperty("tone", tone)
        label.style().unpolish(label)
        label.style().polish(label)


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Always plain text, since it may come to hold a name."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("role", role)
    made.setWordWrap(wrap)
    return made


def button(text: str, primary: bool = False) -> QPushButton:
    made = QPushButton(text)
    made.setProperty("role", "primary" if primary else "")
    return made


class DropDown(QComboBox):
    """With an arrow that grows with the text, which a style sheet can give only from a picture file."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, "▾  ")


def slider(name: str, step: int) -> QSlider:
    made = QSlider(Qt.Orientation.Horizontal)
    made.setAccessibleName(name)
    made.setSingleStep(step)
    made.setPageStep(3 * step)
    return made


def meter(name: str) -> QProgressBar:
    made = QProgressBar(textVisible=False)
    made.setAccessibleName(name)
    made.setValue(0)
    return made
