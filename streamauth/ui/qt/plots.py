"""The fused score, and each stream's evidence, coverage, deviation and weight, over some seconds of the history."""

import math
from itertools import cycle, groupby, pairwise

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QSizePolicy, QVBoxLayout

from streamauth.core.reasons import Reason
from streamauth.ui.history import DETAILS, History, Row
from streamauth.ui.qt import theme
from streamauth.ui.qt.chart import DASHES, SPAN_S, Band, Chart, Entry, Scale, Stroke
from streamauth.ui.watching import CONSTANT_RULE, Watched

_SCORES, _EVIDENCE = Scale(-20, 60, (-10, 0, 10, 20, 40), 20), Scale(-15, 40, (-10, 0, 10, 30), 8)
_SMALL_SCORES, _SMALL_EVIDENCE = Scale(-15, 40, (-10, -3, 0, 3, 10), 2), Scale(-12, 20, (-5, 0, 5), 2)
_SHARE, _DEVIATION = Scale(0, 1, (0, 1)), Scale(0, 10, (0, 10), 1)
_DRAWN_HZ = 15
_LIVE_TICKS = [(-10, "10 s ago"), (-5, "5 s ago"), (-0.6, "now")]


def _bands(rows: list[Row], end_s: float) -> list[Band]:
    """Where the input was spoiled, and where the rule changed."""
    spells = [(text, list(spell)) for text, spell in groupby(rows, lambda row: row.spoils) if text]
    shaded = [Band(spell[0].time_s - end_s, spell[-1].time_s - end_s + 0.02, text) for text, spell in spells]
    return shaded + [Band(b.time_s - end_s, b.time_s - end_s, b.rule) for a, b in pairwise(rows) if a.rule != b.rule]


def _verdict(reason: Reason) -> str:
    return "match" if reason is Reason.MATCH else "no match"


class Plots(QFrame):
    scrolled = Signal(float)
    """By this many seconds, with the wheel."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.history, self._look, self._only_ranks = History(), theme.DARK, False
        self.held_s: float | None = None
        """The time at the right edge, unless the plots follow the newest reading."""
        self._pointer_s: float | None = None
        self.score = Chart("Score", _SCORES, has_labels=True)
        self.details = [
            Chart(kind.capitalize(), scale, has_time=kind == DETAILS[-1])
            for kind, scale in zip(DETAILS, (_EVIDENCE, _SHARE, _DEVIATION, _SHARE), strict=True)
        ]
        self._turns = cycle((self.score, *self.details[:2], self.score, *self.details[2:]))
        self.readout = theme.label(role="muted")
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 6, 12, 4)
        layout.setSpacing(1)
        for chart, stretch in zip(self._charts, (15, 8, 5, 5, 9), strict=True):
            layout.addWidget(chart.legend)
            layout.addWidget(chart, stretch)
            chart.pointed.connect(self.point_at)
            chart.scrolled.connect(self.scrolled)
        layout.addWidget(self.readout)
        self.hold(None)

    @property
    def _charts(self) -> list[Chart]:
        return [self.score, *self.details]

    @property
    def end_s(self) -> float:
        return self.held_s if self.held_s is not None else self.history.rows[-1].time_s if self.history.rows else 0.0

    def restyle(self, look: theme.Look) -> None:
        self._look = look
        for chart in self._charts:
            chart.restyle(look)
        self.redraw(whole=True)

    def clear(self) -> None:
        self.history = History()
        self.hold(None)

    def add(self, watched: Watched) -> None:
        self.history.add(watched)
        if watched.only_ranks != self._only_ranks:
            self._only_ranks = watched.only_ranks
            self.score.set_scale(_SMALL_SCORES if self._only_ranks else _SCORES)
            self.details[0].set_scale(_SMALL_EVIDENCE if self._only_ranks else _EVIDENCE)

    def hold(self, end_s: float | None) -> None:
        """Stand still at that time, with the axis in seconds since the start. None follows the readings again."""
        self.held_s, ticks = end_s, _LIVE_TICKS
        if end_s is not None:
            seconds = range(max(math.ceil(end_s - SPAN_S), 0), math.floor(end_s) + 1)
            ticks = [(second - end_s, f"{second} s") for second in seconds if second % 3 == 0]
        self.details[-1].getAxis("bottom").setTicks([ticks])
        self.redraw(whole=True)

    def point_at(self, time_s: float | None) -> None:
        self._pointer_s = time_s
        for chart in self._charts:
            chart.point_at(time_s)
        self._show_values()

    def _stream_strokes(self) -> list[Stroke]:
        styles = zip(self.history.streams, cycle(self._look.streams), cycle(DASHES))
        return [Stroke(colour, 2, dashes) for _, colour, dashes in styles]

    def _score_lines(self, rows: list[Row]) -> list[tuple[str, list[float], Stroke]]:
        look, history = self._look, self.history
        lines = [
            (person, [row.scores.get(person, np.nan) for row in rows], Stroke(colour, 2.6, dashes))
            for person, colour, dashes in zip(history.shown, look.people, (DASHES[0], *DASHES[2:]), strict=False)
        ]
        for is_lost, stroke in ((False, Stroke(look.text, 2, DASHES[1])), (True, Stroke(look.bad, 4, (1, 1.8)))):
            scores = [row.constant_score if row.is_lost_by_constant == is_lost else np.nan for row in rows]
            lines.append((f"{CONSTANT_RULE} refuses" if is_lost else CONSTANT_RULE, scores, stroke))
        if not self._only_ranks:
            lines.append(("needed", [row.threshold for row in rows], Stroke(look.muted, 1)))
        return lines if rows else []

    def redraw(self, whole: bool = False) -> None:
        """Unless `whole`, the charts take turns, so that no frame waits for all five."""
        end_s, turn = self.end_s, next(self._turns)
        # Thinned on a fixed grid of times, so that the lines do not flicker as they move.
        rows = list({int(row.time_s * _DRAWN_HZ): row for row in self.history.between(end_s - SPAN_S, end_s)}.values())
        times_s, bands = np.array([row.time_s for row in rows]) - end_s, _bands(rows, end_s)
        if whole or turn is self.score:
            self.score.draw(times_s, [line[1:] for line in self._score_lines(rows)], bands)
        for kind, chart in enumerate(self.details):
            if whole or turn is chart:
                values = np.array([row.details[kind] for row in rows]).T
                chart.draw(times_s, list(zip(values, self._stream_strokes(), strict=False)), bands)
        if whole or turn is self.details[1]:
            self._show_values()

    def _show_values(self) -> None:
        """Those under the pointer, or else at the right edge."""
        if not self.history.rows:
            self.readout.clear()
            for chart in self._charts:
                chart.legend.set_entries([])
            return
        row = self.history.at(self.end_s + (self._pointer_s or 0))
        scores = [(name, value, stroke) for name, (value,), stroke in self._score_lines([row]) if math.isfinite(value)]
        self.score.legend.set_entries([Entry(name, f"{value:.1f}", stroke) for name, value, stroke in scores])
        for chart, values in zip(self.details, row.details, strict=True):
            figures = (f"{value:.1f}" if chart is self.details[0] else f"{value:.2f}" for value in values)
            chart.legend.set_entries(list(map(Entry, self.history.streams, figures, self._stream_strokes())))
        verdicts = [(row.rule, row.reason), (CONSTANT_RULE, row.constant_reason)]
        outcome = ", ".join(f"{_verdict(reason)} by {rule}" for rule, reason in verdicts if reason)
        outcome = f"first by {row.rule}" if self._only_ranks else outcome
        self.readout.setText(f"{row.time_s:.1f} s, {row.leader}: {outcome}")
