"""The View menu: the theme and the size of the text."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLayout, QMenu, QWidget

from streamauth.ui.qt import theme

_TEXT_SIZES = (1.0, 1.25, 1.5)
_USUAL_PX = (1366, 768)  # In a larger window everything grows with it.


class ViewMenu(QMenu):
    changed = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window, self._size = window, 0
        self.light = self.addAction("Light theme", QKeySequence("Ctrl+L"))
        self.light.setCheckable(True)
        self.light.toggled.connect(self.changed)
        self.larger = self.addAction("Larger text", lambda: self.resize_text(1))
        self.larger.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
        self.smaller = self.addAction("Smaller text", QKeySequence("Ctrl+-"), lambda: self.resize_text(-1))
        self.addAction("Full screen", QKeySequence("F11"), self._toggle_full_screen)
        window.addActions(self.actions())

    def _toggle_full_screen(self) -> None:
        self._window.showNormal() if self._window.isFullScreen() else self._window.showFullScreen()

    def resize_text(self, steps: int) -> None:
        self._size = min(max(self._size + steps, 0), len(_TEXT_SIZES) - 1)
        self.changed.emit()

    @property
    def growth(self) -> float:
        """With the window's size. It goes in steps, so that dragging an edge seldom changes it."""
        room = min(self._window.width() / _USUAL_PX[0], self._window.height() / _USUAL_PX[1])
        return max(int(4 * room) / 4, 1)

    def look(self) -> theme.Look:
        scale = self.growth * _TEXT_SIZES[self._size]
        return replace(theme.LIGHT if self.light.isChecked() else theme.DARK, scale=scale)


def scale_layouts(window: QWidget, scale: float) -> None:
    """Margins and spacing, which a style sheet does not reach, to this many times what they were made with."""
    layouts = window.findChildren(QLayout)
    for layout in layouts:
        if layout.property("unscaled") is None:
            layout.setProperty("unscaled", [layout.contentsMargins(), layout.spacing()])
    for layout in layouts:
        margins, spacing = layout.property("unscaled")
        layout.setContentsMargins(margins * float(scale))
        layout.setSpacing(round(spacing * scale))
