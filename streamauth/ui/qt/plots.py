"""The fused score, and each stream's coverage, deviation and weight, over the last seconds."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QVBoxLayout

from streamauth.core.arrays import Array
from streamauth.engine.reading import Reading
from streamauth.ui.qt import theme

_SPAN_S = 15
_SCORE_RANGE, _SCORE_TICKS = (-40, 70), (-30, -10, 0, 10, 30, 60)
_DETAILS_EVERY_S = 0.2
_SMOOTHING = 0.2  # The details swing with every syllable, which would hide their trend.


class _Point(NamedTuple):
    time_s: float
    threshold: float
    scores: dict[int, float]
    details: Array


class _Legend(QHBoxLayout):
    """Made of labels, because pyqtgraph's own would read a name as HTML."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.addWidget(theme.label(title))
        self.addStretch()
        self.setSpacing(14)
        self._entries: list[QLabel] = []

    def set_entries(self, entries: Sequence[tuple[str, str]]) -> None:
        while len(self._entries) < len(entries):
            self._entries.append(theme.label())
            self.addWidget(self._entries[-1])
        for n, entry in enumerate(self._entries):
            text = (
                entry.fontMetrics().elidedText(entries[n][0], Qt.TextElideMode.ElideRight, 130) if entries[n:] else ""
            )
            if entry.text() != text:
                entry.setText(text)
                entry.setStyleSheet(f"color: {entries[n][1]}" if text else "")
            entry.setVisible(bool(text))


def _squeezed(scores: ArrayLike) -> Array:
    """Scores near the threshold get most of the height, and large ones still fit."""
    return np.arcsinh(np.clip(scores, *_SCORE_RANGE) / 10)


def _plot(limits: Iterable[float], ticks: Mapping[float, float], with_time: bool) -> pg.PlotWidget:
    plot = pg.PlotWidget(background=theme.CARD, enableMenu=False)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    plot.setRange(xRange=(-_SPAN_S, 0.3), padding=0)
    plot.setYRange(*limits, padding=0.12 if len(ticks) < 4 else 0.03)
    plot.getAxis("left").setTicks([[(height, f"{tick:g}") for tick, height in ticks.items()]])
    plot.getAxis("left").setWidth(34)
    plot.getAxis("bottom").setTicks([[(-10, "10 s ago"), (-5, "5 s ago"), (-0.3, "now")]])
    plot.getAxis("bottom").setStyle(showValues=with_time)
    for side in ("left", "bottom"):
        axis = plot.getAxis(side)
        axis.setPen(theme.EDGE)
        axis.setTextPen(theme.MUTED)
        axis.setCacheMode(axis.CacheMode.DeviceCoordinateCache)
    plot.setMinimumHeight(56)
    return plot


def _curve(plot: pg.PlotWidget, colour: str, width: float = 2, dashed: bool = False) -> pg.PlotCurveItem:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    curve = pg.PlotCurveItem(pen=pg.mkPen(colour, width=width, style=style), connect="finite", antialias=True)
    curve.setSegmentedLineMode("on" if not dashed else "off")
    plot.addItem(curve, ignoreBounds=True)
    return curve


class Plots(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 12, 14, 8)
        layout.setSpacing(2)
        self._people_legend, self._streams_legend = _Legend("Identity score"), _Legend("Coverage")
        self._score_plot = _plot(
            _squeezed(_SCORE_RANGE), {t: float(_squeezed(t)) for t in _SCORE_TICKS}, with_time=True
        )
        self._score_plot.addLine(y=0, pen=theme.EDGE)
        self._threshold = _curve(self._score_plot, theme.MUTED, 1, dashed=True)
        self._scores = [_curve(self._score_plot, colour, 2.5) for colour in theme.PEOPLE_COLOURS]
        layout.addLayout(self._people_legend)
        layout.addWidget(self._score_plot, 14)
        self._detail_plots = [
            _plot((0, top), {0: 0, top: top}, last) for top, last in ((1, False), (2, False), (1, True))
        ]
        legends = (self._streams_legend, _Legend("Deviation"), _Legend("Weight"))
        for legend, plot, stretch in zip(legends, self._detail_plots, (5, 5, 7), strict=True):
            layout.addLayout(legend)
            layout.addWidget(plot, stretch)
        self._details: list[list[pg.PlotCurveItem]] = []
        self._history: deque[_Point] = deque()
        self._shown: list[int] = []
        self._latest: Reading | None = None
        self._details_s = -np.inf

    def clear(self) -> None:
        self._history.clear()
        self._shown, self._latest, self._details_s = [], None, -np.inf
        for curve in (self._threshold, *self._scores, *(curve for curves in self._details for curve in curves)):
            curve.setData([], [])
        self._people_legend.set_entries([])

    def add(self, reading: Reading) -> None:
        if reading.leader is None:
            return
        # Whoever is shown keeps their colour until someone else takes the lead.
        leaders = np.argsort(-reading.scores)[: len(self._scores)].tolist()
        if not self._shown:
            self._shown = sorted(leaders)
        elif reading.leader not in self._shown and reading.score > 0:
            self._shown[int(reading.scores[self._shown].argmin())] = reading.leader
        details = np.array(
            [values[:, reading.leader] for values in (reading.coverage, reading.deviation, reading.weights)]
        )
        if self._history:
            details = self._history[-1].details + _SMOOTHING * (details - self._history[-1].details)
        scores = {person: float(reading.scores[person]) for person in (*self._shown, *leaders)}
        self._history.append(_Point(reading.time_s, reading.threshold, scores, details))
        while self._history[0].time_s < reading.time_s - _SPAN_S:
            self._history.popleft()
        self._latest = reading

    def redraw(self) -> None:
        if (latest := self._latest) is None:
            return
        times_s = np.array([point.time_s for point in self._history]) - latest.time_s
        self._threshold.setData(
            np.array([-_SPAN_S, times_s[0], 0]), _squeezed([*[self._history[0].threshold] * 2, latest.threshold])
        )
        for curve, person in zip(self._scores, self._shown, strict=False):
            curve.setData(times_s, _squeezed([p.scores.get(person, np.nan) for p in self._history]))
        if latest.time_s - self._details_s < _DETAILS_EVERY_S:
            return
        self._details_s = latest.time_s
        colours = [theme.STREAM_COLOURS[s % len(theme.STREAM_COLOURS)] for s in range(len(latest.streams))]
        people = [(f"— {latest.people[p]}", c) for p, c in zip(self._shown, theme.PEOPLE_COLOURS, strict=False)]
        self._people_legend.set_entries([*people, ("- - threshold", theme.MUTED)])
        self._streams_legend.set_entries([(f"— {s}", c) for s, c in zip(latest.streams, colours, strict=True)])
        for colour in colours[len(self._details) :]:
            self._details.append([_curve(plot, colour, 1.6) for plot in self._detail_plots])
        details = np.array([point.details for point in self._history])[::-2]
        for s, curves in enumerate(self._details[: len(colours)]):
            for kind, curve in enumerate(curves):
                curve.setData(times_s[::-2], np.minimum(details[:, kind, s], 2))
