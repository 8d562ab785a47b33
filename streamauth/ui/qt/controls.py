"""The controls that spoil the input, choose the fusion rule, and move through the history."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QCheckBox,
    QFileDialog,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QMenu,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from streamauth.ui.qt import theme
from streamauth.ui.qt.chart import SPAN_S
from streamauth.ui.qt.plots import Plots
from streamauth.ui.spoiling import KINDS, Spoils
from streamauth.ui.watching import CONSTANT_RULE, rule_names

_TIPS = {
    "noise": "Add a steady hiss",
    "talker": "Add a second talker",
    "blur": "Blur the picture",
    "darkness": "Dim the light",
    "hand": "Hide the mouth",
    "cover": "Cover the camera",
    "freeze": "Repeat one frame",
}
_STEPS_HZ = 10


class SpoilPanel(QFrame):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.buttons = {kind: theme.button("Dark" if kind == "darkness" else kind.capitalize()) for kind in KINDS}
        self.strength = theme.slider("Strength", 1)
        self.strength.setMaximum(10)
        self.strength.setValue(5)
        self.strength.valueChanged.connect(self.changed)
        grid, row = QGridLayout(self), QHBoxLayout()
        grid.setContentsMargins(12, 8, 12, 8)
        grid.setSpacing(5)
        grid.addWidget(theme.label("Spoil", "muted"), 0, 0)
        for n, (kind, button) in enumerate(self.buttons.items(), 1):
            button.setCheckable(True)
            button.setProperty("role", "toggle")
            button.setShortcut(str(n))
            button.setToolTip(f"{_TIPS[kind]} ({n})")
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.toggled.connect(self.changed)
            grid.addWidget(button, *divmod(n, 4))
            grid.setColumnStretch(n % 4, 1)
        row.addWidget(theme.label("Strength", "muted"))
        row.addWidget(self.strength, 1)
        grid.addLayout(row, 2, 0, 1, 4)

    @property
    def spoils(self) -> Spoils:
        kinds = frozenset(kind for kind, button in self.buttons.items() if button.isChecked())
        return Spoils(kinds, self.strength.value() / self.strength.maximum())


class PlotPanel(QWidget):
    """The plots, with the choice of rule above them, and pausing, scrolling and saving below."""

    changed = Signal()
    paused = Signal(bool)
    said = Signal(str)

    def __init__(self, rule: str) -> None:
        super().__init__()
        self.plots, self.rule = Plots(), theme.DropDown("Fusion rule")
        self.compare = QCheckBox(f"Compare with {CONSTANT_RULE}")
        self.rule.addItems(list(dict.fromkeys([*rule_names(), rule])))
        self.rule.setCurrentText(rule)
        self.compare.setToolTip("Also draw the leader's score under constant weights")
        self.pause, self.save = theme.button("Pause"), theme.button("Save ▾")
        self.pause.setCheckable(True)
        self.pause.setToolTip("Pause or resume (P)")
        self.position = theme.slider("Scroll back", _STEPS_HZ)
        menu = QMenu(self)
        menu.addAction("Plots as a picture…", lambda: self._ask_where("plots.png", "PNG pictures (*.png)"))
        menu.addAction("Readings as CSV…", lambda: self._ask_where("readings.csv", "CSV tables (*.csv)"))
        self.save.setMenu(menu)
        above, below, layout = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        for widget in (theme.label("Fusion", "muted"), self.rule, self.compare):
            above.addWidget(widget)
        above.addStretch()
        for other in (self.pause, self.position, self.save):
            below.addWidget(other, other is self.position)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        layout.addLayout(above)
        layout.addWidget(self.plots, 1)
        layout.addLayout(below)
        self.rule.currentIndexChanged.connect(self.changed)
        self.compare.toggled.connect(self.changed)
        self.pause.toggled.connect(self._on_pause)
        self.position.actionTriggered.connect(lambda: self.scroll_to(self.position.sliderPosition() / _STEPS_HZ))
        self.plots.scrolled.connect(lambda by_s: self.scroll_to(self.plots.end_s + by_s))
        QShortcut(QKeySequence("P"), self, self.pause.click)

    def clear(self) -> None:
        self.plots.clear()
        self.pause.setChecked(False)
        self.pause.setEnabled(True)
        self._show_position()

    def redraw(self) -> None:
        if self.plots.held_s is None:
            self.plots.redraw()
        self._show_position()

    def finish(self) -> None:
        """There will be no more readings."""
        self.pause.setChecked(True)
        self.pause.setEnabled(False)
        self.pause.setText("Ended")

    def _reach_s(self) -> tuple[float, float]:
        """The earliest and the latest time that can be at the right edge."""
        rows = self.plots.history.rows
        return (min(rows[0].time_s + SPAN_S, rows[-1].time_s), rows[-1].time_s) if rows else (0, 0)

    def _show_position(self) -> None:
        first, last = (round(_STEPS_HZ * time_s) for time_s in self._reach_s())
        self.position.setRange(first - (first == last), last)  # With no room at all, its handle would lie at the left.
        if not self.position.isSliderDown():
            self.position.setValue(round(_STEPS_HZ * self.plots.end_s))

    def scroll_to(self, end_s: float) -> None:
        self.pause.setChecked(True)
        first_s, last_s = self._reach_s()
        self.plots.hold(min(max(end_s, first_s), last_s))
        self._show_position()

    def _on_pause(self, is_paused: bool) -> None:
        self.plots.hold(self.plots.end_s if is_paused else None)
        self.pause.setText("Resume" if is_paused else "Pause")
        self.paused.emit(is_paused)

    def _ask_where(self, name: str, kinds: str) -> None:
        self.pause.setChecked(True)
        dialog = QFileDialog(self, "Save", name, kinds)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(name).suffix)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.fileSelected.connect(lambda path: self.save_as(Path(path), is_picture=name.endswith(".png")))
        dialog.open()

    def save_as(self, path: Path, is_picture: bool) -> None:
        try:
            if not is_picture:
                self.plots.history.write_csv(path)
            elif not self.plots.grab().save(str(path), "PNG"):
                raise OSError(0, "it cannot be written")
        except OSError as error:
            self.said.emit(f"Could not save {path.name}: {error.strerror}.")
        else:
            self.said.emit(f"Saved {path.name}.")
