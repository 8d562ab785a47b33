"""One plot over time, and the legend above it, which also gives each line's value."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from streamauth.core.arrays import Array
from streamauth.ui.qt.theme import DARK, Look

SPAN_S = 15
_ROW_PX, _SAMPLE_PX = 19, 22
DASHES = ((), (3, 2.5), (0.2, 2.2), (5, 2.5, 0.2, 2.5), (8, 3), (3, 2, 0.2, 2, 0.2, 2))
"""In line widths. A projector, a photocopy or an eye may not tell the colours apart."""


class Stroke(NamedTuple):
    colour: str
    width: float
    dashes: tuple[float, ...] = ()

    def pen(self, scale: float) -> QPen:
        made = pg.mkPen(self.colour, width=self.width * scale)
        made.setCapStyle(Qt.PenCapStyle.RoundCap if self.dashes else Qt.PenCapStyle.SquareCap)
        if self.dashes:
            made.setDashPattern(self.dashes)
        return made


class Entry(NamedTuple):
    name: str
    value: str
    stroke: Stroke


class Band(NamedTuple):
    """A stretch of time with a label. One of no length is drawn as a line."""

    start_s: float
    end_s: float
    text: str


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: tuple[float, ...]
    knee: float | None = None
    """Beyond this the axis is about logarithmic, so that values near 0 get room and large ones still fit."""

    def height(self, values: Any) -> Array:
        clipped = np.clip(values, self.low, self.high)
        return clipped if self.knee is None else np.arcsinh(clipped / self.knee)


class Legend(QWidget):
    """Painted as plain text, because pyqtgraph's own would read a name as HTML."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.title, self.entries, self._look = title, list[Entry](), DARK
        self._places: list[tuple[str, QRectF]] = []

    def restyle(self, look: Look) -> None:
        self._look = look
        self.update()

    def set_entries(self, entries: list[Entry]) -> None:
        if entries != self.entries:
            self.entries = entries
            self.setAccessibleName(f"{self.title}: {', '.join(f'{e.name} {e.value}' for e in entries)}")
            self.update()
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """Entries that do not fit beside the title go on to further rows."""
        px, metrics = self._look.px, self.fontMetrics()
        left = start = metrics.horizontalAdvance("Deviation") + px(12)
        row, self._places = 0, []
        for entry in self.entries:
            name = metrics.elidedText(entry.name, Qt.TextElideMode.ElideMiddle, px(130))
            width = px(_SAMPLE_PX + 10) + metrics.horizontalAdvance(f"{name}-00.0")
            if left + width > self.width() and left > start:
                left, row = start, row + 1
            self._places.append((name, QRectF(left, row * px(_ROW_PX), width, px(_ROW_PX))))
            left += width + px(8)
        self.setFixedHeight((row + 1) * px(_ROW_PX))

    def paintEvent(self, event: QPaintEvent) -> None:
        look, middle = self._look, Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(look.text))
            painter.drawText(QRectF(0, 0, self.width(), look.px(_ROW_PX)), middle, self.title)
            for entry, (name, box) in zip(self.entries, self._places, strict=True):
                painter.setPen(entry.stroke.pen(look.scale))
                painter.drawLine(QLineF(0, 0, look.px(_SAMPLE_PX), 0).translated(box.left(), box.center().y()))
                painter.setPen(QColor(entry.stroke.colour))
                painter.drawText(box.adjusted(look.px(_SAMPLE_PX + 5), 0, 0, 0), middle, f"{name} {entry.value}")


class Chart(pg.PlotWidget):
    """Times are in seconds before its right edge, and so are negative."""

    pointed = Signal(object)
    """The time under the pointer, or None once it has left."""
    scrolled = Signal(float)

    def __init__(self, title: str, scale: Scale, has_time: bool = False, has_labels: bool = False) -> None:
        super().__init__(enableMenu=False)
        self.legend, self._has_labels, self._look = Legend(title), has_labels, DARK
        self._curves: list[pg.PlotCurveItem] = []
        self._strokes: dict[int, Stroke] = {}
        self._bands: Sequence[Band] = ()
        self._pointer_s: float | None = None
        self.setAccessibleName(title)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(30)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setXRange(-SPAN_S, 0.1, padding=0)
        self.showAxis("bottom", has_time)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.getViewBox().sigResized.connect(self._renew_axes)
        self.set_scale(scale)

    def _renew_axes(self) -> None:
        """Axes are slow to draw, so they are cached. The cache does not notice when they change size."""
        for axis in map(self.getAxis, ("left", "bottom")):
            axis.setCacheMode(axis.CacheMode.NoCache)
            axis.setCacheMode(axis.CacheMode.DeviceCoordinateCache)

    def set_scale(self, scale: Scale) -> None:
        self._scale = scale
        self.setYRange(*scale.height([scale.low, scale.high]), padding=0.04 if scale.low < 0 else 0.15)
        self.getAxis("left").setTicks([[(float(scale.height(tick)), f"{tick:g}") for tick in scale.ticks]])

    def restyle(self, look: Look) -> None:
        self._look, self._strokes, font = look, {}, self.font()
        font.setPixelSize(look.px(12))
        self.legend.restyle(look)
        self.setBackground(look.card)
        self.getAxis("left").setWidth(look.px(32))
        self.getAxis("bottom").setHeight(look.px(20) if self.getAxis("bottom").isVisible() else 0)
        for axis in map(self.getAxis, ("left", "bottom")):
            axis.setPen(look.edge)
            axis.setTextPen(look.muted)
            axis.setTickFont(font)
        self._renew_axes()

    def draw(self, times_s: Array, lines: Sequence[tuple[Any, Stroke]], bands: Sequence[Band]) -> None:
        """Each line has a value for each time. Curves are kept for reuse, and never removed."""
        while len(self._curves) < len(lines):
            self._curves.append(pg.PlotCurveItem(connect="finite", antialias=True))
            self.addItem(self._curves[-1], ignoreBounds=True)
        for n, (curve, (values, stroke)) in enumerate(zip(self._curves, lines, strict=False)):
            if self._strokes.get(n) != stroke:
                self._strokes[n] = stroke
                curve.setPen(stroke.pen(self._look.scale))
                curve.setSegmentedLineMode("off" if stroke.dashes else "on")
            curve.setData(times_s, self._scale.height(values))
        for curve in self._curves[len(lines) :]:
            curve.setData([], [])
        self._bands = bands
        self.viewport().update()

    def point_at(self, time_s: float | None) -> None:
        self._pointer_s = time_s
        self.viewport().update()

    def _across(self, start_s: float, end_s: float) -> QRectF:
        """A stretch of time, in the scene's pixels."""
        view = self.getViewBox()
        box, (first_s, last_s) = view.sceneBoundingRect(), view.viewRange()[0]
        per_s = box.width() / (last_s - first_s)
        return QRectF(box.left() + (start_s - first_s) * per_s, box.top(), (end_s - start_s) * per_s, box.height())

    def drawBackground(self, painter: QPainter, rect: QRectF) -> None:
        look, shade = self._look, QColor(self._look.waiting)
        painter.fillRect(rect, QColor(look.card))
        shade.setAlpha(34)
        for band in self._bands:
            box = self._across(band.start_s, band.end_s)
            painter.fillRect(box, shade) if box.width() else self._rule(painter, box, look.muted)
        if self._scale.low < 0:
            box, zero = self._across(-SPAN_S, 0), self.getViewBox().mapViewToScene(pg.Point(0, 0)).y()
            painter.fillRect(QRectF(box.left(), zero, box.width(), 1), QColor(look.edge))

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        look, font = self._look, self.font()
        font.setPixelSize(look.px(12))
        painter.setFont(font)
        for band in self._bands if self._has_labels else ():
            is_shaded = band.end_s > band.start_s
            box = self._across(band.start_s, band.end_s if is_shaded else 0).adjusted(3, 0, 0, 0)
            text = painter.fontMetrics().elidedText(band.text, Qt.TextElideMode.ElideRight, int(box.width()))
            painter.setPen(QColor(look.waiting if is_shaded else look.muted))
            painter.drawText(box, Qt.AlignmentFlag.AlignTop if is_shaded else Qt.AlignmentFlag.AlignBottom, text)
        if self._pointer_s is not None:
            self._rule(painter, self._across(self._pointer_s, self._pointer_s), look.text)

    def _rule(self, painter: QPainter, box: QRectF, colour: str) -> None:
        painter.fillRect(box.adjusted(0, 0, self._look.px(1), 0), QColor(colour))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        time_s = self.getViewBox().mapSceneToView(self.mapToScene(event.position().toPoint())).x()
        self.pointed.emit(min(max(time_s, -SPAN_S), 0))

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.scrolled.emit(-(event.angleDelta().x() + event.angleDelta().y()) / 120)
