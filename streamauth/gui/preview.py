"""The mirrored camera picture, with the tracked face."""

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from streamauth.engine.senses import Scene
from streamauth.gui import theme


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(360, 270)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Camera preview")
        self.badge = ""
        self._scene: Scene | None = None
        self._colour = theme.AMBER

    def show_scene(self, scene: Scene | None, colour: str = theme.AMBER) -> None:
        """A scene without a picture leaves the last one up for a moment, and then none."""
        if scene is None or scene.picture or not self._scene or scene.time_s - self._scene.time_s > 0.5:
            self._scene = scene
        self._colour = colour
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.CARD))
            if self._scene and self._scene.picture:
                self._paint_scene(painter, self._scene)
            else:
                painter.setPen(QColor(theme.MUTED))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "No picture")
            if self.badge:
                box = QRectF(12, 12, painter.fontMetrics().horizontalAdvance(self.badge) + 20, 28)
                painter.fillRect(box, QColor(17, 21, 28, 215))
                painter.setPen(QColor(theme.TEXT))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self.badge)

    def _paint_scene(self, painter: QPainter, scene: Scene) -> None:
        assert scene.picture
        rows, columns = scene.picture.pixels.shape[:2]
        scale, ratio = min(self.width() / columns, self.height() / rows), self.devicePixelRatioF()
        size = max(round(columns * scale * ratio), 1), max(round(rows * scale * ratio), 1)
        pixels = cv2.cvtColor(cv2.flip(cv2.resize(scene.picture.pixels, size), 1), cv2.COLOR_BGR2BGRA)
        image = QImage(pixels.data, *size, pixels.strides[0], QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        corner = np.array([self.width() - columns * scale, self.height() - rows * scale]) // 2
        painter.drawImage(QPointF(*corner), image)
        if scene.landmarks is None:
            return
        points = (scene.landmarks * [-1, 1] + [columns - 1, 0]) * scale + corner
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        pen = QPen(QColor(self._colour), 3, c=Qt.PenCapStyle.RoundCap)
        painter.setPen(pen)
        for x, y in points.tolist():
            painter.drawPoint(QPointF(x, y))
        (left, top), (right, bottom) = points.min(0), points.max(0)
        margin = (right - left) * 0.13
        for x, inward in ((left - margin, 1), (right + margin, -1)):
            for y, downward in ((top - 2.4 * margin, 1), (bottom + margin / 2, -1)):
                arm = 1.4 * margin
                painter.drawPolyline([QPointF(x + inward * arm, y), QPointF(x, y), QPointF(x, y + downward * arm)])
