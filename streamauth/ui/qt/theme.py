"""Colours, and the few widgets that every panel is made of."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QProgressBar, QPushButton

from streamauth.core.reasons import MISMATCHES, Reason

BACKDROP, CARD, EDGE, TEXT, MUTED = "#11151c", "#1a202b", "#2d3646", "#e8ecf2", "#97a3b6"
GREEN, RED, AMBER, BLUE = "#3ecf8e", "#f2686f", "#f2b84b", "#5aa9ff"
STREAM_COLOURS = ("#5aa9ff", "#b78cff", "#f2b84b", "#4fd6d0", "#ff8fb8", "#b5d65a", "#ff9a5a")
PEOPLE_COLOURS = ("#3ecf8e", "#ff8fb8", "#4fd6d0")

STYLE = f"""
QWidget {{ background: {BACKDROP}; color: {TEXT}; font-size: 14px; }}
QLabel, QCheckBox, QRadioButton {{ background: transparent; }}
QFrame[role=card] {{ background: {CARD}; border-radius: 10px; }}
QLabel[role=title] {{ font-size: 24px; font-weight: 600; }}
QLabel[role=brand] {{ font-size: 19px; font-weight: 600; }}
QLabel[role=passage] {{ font-size: 21px; }}
QLabel[role=muted] {{ color: {MUTED}; }}
QLabel[role=advice] {{ color: {AMBER}; font-size: 16px; }}
QPushButton, QComboBox, QLineEdit {{
    background: #232b3a; border: 1px solid {EDGE}; border-radius: 6px; padding: 7px 14px; }}
QPushButton:hover, QComboBox:hover {{ border-color: {MUTED}; }}
QPushButton:focus, QComboBox:focus, QLineEdit:focus {{ border-color: {BLUE}; }}
QPushButton[role=primary] {{ background: #2d6fc4; font-weight: 600; }}
QPushButton:disabled, QComboBox:disabled {{ background: {CARD}; color: #5b6678; }}
QComboBox {{ padding: 7px 8px; }}
QCheckBox::indicator, QRadioButton::indicator {{
    width: 16px; height: 16px; border: 2px solid {MUTED}; border-radius: 4px; }}
QRadioButton::indicator {{ border-radius: 10px; }}
QCheckBox::indicator:checked, QRadioButton::indicator:checked {{ background: {BLUE}; border-color: {TEXT}; }}
QProgressBar {{ background: {EDGE}; border: none; border-radius: 4px; min-height: 8px; max-height: 8px; }}
QProgressBar::chunk {{ background: {BLUE}; border-radius: 4px; }}
"""


def colour_of(reason: Reason) -> str:
    return GREEN if reason is Reason.MATCH else RED if reason in MISMATCHES or reason is Reason.DEVICE else AMBER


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


def meter(name: str) -> QProgressBar:
    made = QProgressBar(textVisible=False)
    made.setAccessibleName(name)
    made.setValue(0)
    return made
