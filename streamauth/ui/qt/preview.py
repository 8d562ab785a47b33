"""The picture, with the tracked face."""

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from streamauth.core.arrays import Array
from streamauth.core.chunks import Picture
from streamauth.engine.frontend import Scene
from streamauth.ui.qt import theme


class Preview(QWidget):
    painted = Signal(float)
    """The time of the picture that was just drawn."""

    def __init__(self, backdrop: str | None = None) -> None:
        super().__init__()
        self.setMinimumSize(200, 90)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Camera preview")
        self.badge = self.warning = ""
        """Written over its top and its bottom."""
        self.is_mirrored = True
        self.picture: Picture | None = None
        self._landmarks: Array | None = None
        self._backdrop, self._look, self._colour = backdrop, theme.DARK, theme.AMBER

    def restyle(self, look: theme.Look) -> None:
        self._look = look
        self.update()

    def show_picture(self, picture: Picture | None, landmarks: Array | None = None) -> None:
        self.picture, self._landmarks = picture, landmarks
        self.update()

    def show_scene(self, scene: Scene, tone: theme.Tone) -> None:
        """A scene without a picture leaves the last one up for a moment, and then none."""
        self._colour = getattr(theme.DARK, tone)
        if scene.picture or not self.picture or scene.time_s - self.picture.time_s > 0.5:
            self.show_picture(scene.picture, scene.landmarks)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._backdrop or self._look.card))
            if self.picture:
                self._paint_picture(painter, self.picture)
            else:
                painter.setPen(QColor(self._look.muted))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "No picture")
            margin, height = self._look.px(8), self._look.px(24)
            self._paint_label(painter, self.badge, QRectF(margin, margin, 0, height), theme.TEXT)
            self._paint_label(
                painter, self.warning, QRectF(margin, self.height() - margin - height, 0, height), theme.AMBER
            )
        if self.picture:
            self.painted.emit(self.picture.time_s)

    def _paint_label(self, painter: QPainter, text: str, box: QRectF, colour: str) -> None:
        if text:
            text = painter.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, self.width() - 4 * int(box.left())
            )
            box.setWidth(painter.fontMetrics().horizontalAdvance(text) + 2 * box.left())
            painter.fillRect(box, QColor(17, 21, 28, 215))
            painter.setPen(QColor(colour))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _paint_picture(self, painter: QPainter, picture: Picture) -> None:
        rows, columns = picture.pixels.shape[:2]
        scale, ratio = min(self.width() / columns, self.height() / rows), self.devicePixelRatioF()
        size = max(round(columns * scale * ratio), 1), max(round(rows * scale * ratio), 1)
        resized = cv2.resize(picture.pixels, size)
        pixels = cv2.cvtColor(cv2.flip(resized, 1) if self.is_mirrored else resized, cv2.COLOR_BGR2BGRA)
        image = QImage(pixels.data, *size, pixels.strides[0], QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        corner = np.array([self.width() - columns * scale, self.height() - rows * scale]) // 2
        painter.drawImage(QPointF(*corner), image)
        if self._landmarks is None:
            return
        points = (
            self._landmarks * [-1, 1] + [columns - 1, 0] if self.is_mirrored else self._landmarks
        ) * scale + corner
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        pen = QPen(QColor(self._colour), self._look.px(3), c=Qt.PenCapStyle.RoundCap)
        painter.setPen(pen)
        for x, y in points.tolist():
            painter.drawPoint(QPointF(x, y))
        (left, top), (right, bottom) = points.min(0), points.max(0)
        margin = (right - left) * 0.13
        for x, inward in ((left - margin, 1), (right + margin, -1)):
            for y, downward in ((top - 2.4 * margin, 1), (bottom + margin / 2, -1)):
                arm = 1.4 * margin
                painter.drawPolyline([QPointF(x + inward * arm, y), QPointF(x, y), QPointF(x, y + downward * arm)])
