"""Under the preview: the microphone level, the verdict or the ranking, and the frame rate and latency."""

from collections import deque
from statistics import median

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QSizePolicy, QVBoxLayout

from streamauth.core.reasons import MISMATCHES, Reason
from streamauth.engine.reading import Reading
from streamauth.ui.events import Step
from streamauth.ui.qt import theme
from streamauth.ui.watching import CONSTANT_RULE, ONLY_RANKS, Watched

_FLOOR_DB = -70
_MOST_RANKED = 3


def _headline(reading: Reading) -> str:
    refusal = "Unknown" if reading.reason in MISMATCHES else "Device fault" if reading.scene.fault else "Waiting"
    return f"Match: {reading.person}" if reading.accepted else refusal


def _by_constant(reading: Reading) -> str:
    """With each stream's evidence, since a score past the threshold is still refused if the face's is too low."""
    streams = zip(reading.streams, reading.evidence[:, reading.leader or 0].tolist(), strict=True)
    evidence = ", ".join(f"{name} {value:.1f}" for name, value in streams)
    return f"By {CONSTANT_RULE}: {'match' if reading.accepted else 'no match'} ({evidence})"


def _set_lines(label: QLabel, *lines: str) -> None:
    metrics, width = label.fontMetrics(), max(label.width(), 200)
    label.setText("\n".join(metrics.elidedText(line, Qt.TextElideMode.ElideRight, width) for line in lines))
    label.setVisible(bool(lines))


class StatusCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.level = theme.meter("Microphone level")
        self.verdict, self.reason, self.beside = theme.label(role="verdict"), theme.label(wrap=True), theme.label()
        for label in (self.verdict, self.beside):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.timing = theme.label(role="footer")
        self._frames: deque[tuple[float, float]] = deque(maxlen=30)
        self._timed_s = 0.0
        microphone, layout = QHBoxLayout(), QVBoxLayout(self)
        microphone.addWidget(theme.label("Sound", "muted"))
        microphone.addWidget(self.level, 1)
        layout.setContentsMargins(12, 8, 12, 8)
        layout.setSpacing(4)
        layout.addLayout(microphone)
        for label in (self.verdict, self.reason, self.beside):
            layout.addWidget(label)

    def restyle(self, look: theme.Look) -> None:
        self.reason.setMinimumHeight(look.px(36))

    def say(self, verdict: str, reason: str = "", tone: theme.Tone = "muted", *beside: str) -> None:
        _set_lines(self.verdict, verdict)
        theme.set_tone(self.verdict, tone)
        self.reason.setText(reason)
        _set_lines(self.beside, *beside)

    def show_watched(self, watched: Watched) -> None:
        reading, constant = watched.reading, watched.constant
        if reading.reason is Reason.NOBODY:
            self.say("Nobody to check", "Enrol someone to see their score.")
        elif watched.only_ranks:
            self._show_ranking(reading)
        else:
            beside = [_by_constant(constant)] if constant else []
            self.say(_headline(reading), reading.explanation, theme.tone_of(reading.reason), *beside)
            theme.set_tone(
                self.beside, "good" if constant and constant.accepted else "bad" if reading.accepted else "muted"
            )

    def _show_ranking(self, reading: Reading) -> None:
        order = np.argsort(-reading.scores, kind="stable")[:_MOST_RANKED].tolist()
        ranking = [f"{place}.  {reading.people[p]}   {reading.scores[p]:.1f}" for place, p in enumerate(order, 1)]
        headline = f"First: {reading.people[order[0]]}" if reading.scores.any() else "Waiting"
        self.say(
            _headline(reading) if reading.accepted else headline, reading.scene.fault or ONLY_RANKS, "busy", *ranking
        )
        theme.set_tone(self.beside, "busy")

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
            text = f"{rate_hz:.0f} frames/s · latency {1000 * median(latencies_s):.1f} ms"
        self.timing.setText(f"{text} · {step.overruns} dropped")
