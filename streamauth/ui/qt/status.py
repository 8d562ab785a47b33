"""Under the preview: the microphone level, the verdict, and the frame rate and latency."""

from collections import deque
from statistics import median

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QVBoxLayout

from streamauth.core.reasons import MISMATCHES, Reason
from streamauth.engine.reading import Reading
from streamauth.ui.events import Step
from streamauth.ui.qt import theme

_FLOOR_DB = -70


class StatusCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.level = theme.meter("Microphone level")
        self.verdict, self.reason = theme.label(role="title"), theme.label(wrap=True)
        self.verdict.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.reason.setFixedHeight(56)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._score, self.timing = theme.label(role="muted"), theme.label(role="muted")
        self._colour = ""
        self._frames: deque[tuple[float, float]] = deque(maxlen=30)
        self._timed_s = 0.0
        microphone, headline, layout = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        microphone.addWidget(theme.label("Microphone", "muted"))
        microphone.addWidget(self.level, 1)
        headline.addWidget(self.verdict, 1)
        headline.addWidget(self._score)
        layout.setContentsMargins(16, 14, 16, 10)
        layout.setSpacing(10)
        layout.addLayout(microphone)
        layout.addLayout(headline)
        layout.addWidget(self.reason)

    def say(self, verdict: str, reason: str = "", colour: str = theme.MUTED, score: str = "") -> None:
        width = max(self.verdict.width(), 200)
        self.verdict.setText(self.verdict.fontMetrics().elidedText(verdict, Qt.TextElideMode.ElideRight, width))
        self.reason.setText(reason)
        self._score.setText(score)
        if colour != self._colour:
            self._colour = colour
            self.verdict.setStyleSheet(f"color: {colour}")

    def show_reading(self, reading: Reading) -> None:
        if reading.reason is Reason.NOBODY:
            self.say("Nobody to check", "Enrol someone to see their score.")
            return
        refusal = "Unknown" if reading.reason in MISMATCHES else "Device fault" if reading.scene.fault else "Waiting"
        score = f"{reading.score:.0f} / {reading.threshold:.0f} needed"
        verdict = f"Match: {reading.person}" if reading.accepted else refusal
        self.say(verdict, reading.explanation, theme.colour_of(reading.reason), score)

    def measure(self, step: Step) -> None:
        scene = step.state.scene
        self.level.setValue(max(round(100 * min(1 - scene.level_db / _FLOOR_DB, 1)), self.level.value() - 6, 0))
        if self._frames and not 0 <= scene.time_s - self._frames[-1][0] < 1:
            self._frames.clear()
        if scene.picture:
            self._frames.append((scene.time_s, step.latency_s))
        if abs(scene.time_s - self._timed_s) < 0.5:
            return
        self._timed_s, text = scene.time_s, "No frames"
        if len(self._frames) > 1:
            times_s, latencies_s = zip(*self._frames, strict=True)
            rate_hz = (len(times_s) - 1) / max(times_s[-1] - times_s[0], 1e-3)
            text = f"{rate_hz:.0f} frames/s  ·  latency {1000 * median(latencies_s):.1f} ms"
        self.timing.setText(f"{text}  ·  {step.overruns} dropped")
