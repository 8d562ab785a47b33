"""The guided enrolment: name and consent, reading aloud, and the outcome."""

import gc

import pyqtgraph as pg
from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QRadioButton,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from streamauth.core.errors import EnrolmentError
from streamauth.core.guidance import MODELS_GAIN, MODELS_OFFER, PASSAGE, consent_text
from streamauth.core.names import MAX_NAME_LENGTH, canonical, checked_name
from streamauth.core.results import Mode
from streamauth.enrolment.collector import Progress
from streamauth.ui.events import Enrolled
from streamauth.ui.qt import theme

_ADVICE_HOLD_S = 1.2


def page(title: str) -> tuple[QFrame, QVBoxLayout]:
    frame = QFrame()
    frame.setProperty("role", "card")
    layout = QVBoxLayout(frame)
    layout.setContentsMargins(24, 16, 24, 16)
    layout.setSpacing(12)
    layout.addWidget(theme.label(title, "title"))
    return frame, layout


def finish(layout: QVBoxLayout, *buttons: QWidget) -> None:
    row = QHBoxLayout()
    row.addStretch()
    for button in buttons:
        row.addWidget(button)
    layout.addStretch()
    layout.addLayout(row)


class EnrolmentPanel(QStackedWidget):
    started = Signal(str, str, bool)
    closed = Signal()

    def __init__(self, keep_samples: bool) -> None:
        super().__init__()
        self._enrolled: list[str] = []
        self._advice_s = 0.0
        self._asking, self._reading, self._done = (
            self._asking_page(keep_samples),
            self._reading_page(),
            self._done_page(),
        )
        for each in (self._asking, self._reading, self._done):
            self.addWidget(each)

    def _closer(self, text: str, primary: bool = False) -> QWidget:
        button = theme.button(text, primary)
        button.clicked.connect(self.closed)
        return button

    def _asking_page(self, keep_samples: bool) -> QFrame:
        frame, layout = page("Enrol a person")
        self.name = QLineEdit(placeholderText="Your name", maxLength=MAX_NAME_LENGTH)
        self.name.setAccessibleName("Name")
        self.add, self.replace = QRadioButton("Add to their enrolment"), QRadioButton("Replace their enrolment")
        self.consent, self.start = QCheckBox("I agree"), theme.button("Start", primary=True)
        self._trouble = theme.label(role="advice", wrap=True)
        steps = "Sit facing the camera, in good light and a quiet room. You will read aloud for about 20 seconds."
        for widget in (theme.label(steps, wrap=True), self.name, self._trouble, self.add, self.replace):
            layout.addWidget(widget)
        layout.addWidget(theme.label(consent_text(keep_samples), "muted", wrap=True))
        self.fetch, self._gain = (
            QCheckBox(MODELS_OFFER.replace(" (", "\n(")),
            theme.label(MODELS_GAIN, "muted", wrap=True),
        )
        layout.addWidget(self.consent)
        layout.addWidget(self._gain)
        layout.addWidget(self.fetch)
        finish(layout, self._closer("Cancel"), self.start)
        for signal in (self.name.textChanged, self.consent.toggled, self.add.toggled, self.replace.toggled):
            signal.connect(self._check)
        self.name.returnPressed.connect(self.start.click)
        self.start.clicked.connect(self._start)
        return frame

    def _reading_page(self) -> QFrame:
        frame, layout = page("Face the camera")
        self.task, self._hint = theme.label(role="passage", wrap=True), theme.label(role="muted", wrap=True)
        layout.addWidget(self._hint)
        layout.addWidget(self.task)
        self._face, self._voice, form = theme.meter("Face progress"), theme.meter("Voice progress"), QFormLayout()
        for name, bar in (("Face", self._face), ("Voice", self._voice)):
            centred = QVBoxLayout()
            centred.setContentsMargins(0, 5, 0, 5)
            centred.addWidget(bar)
            form.addRow(theme.label(name), centred)
        layout.addLayout(form)
        self.advice = theme.label(role="advice", wrap=True)
        layout.addWidget(self.advice)
        self.cancel = self._closer("Cancel")
        finish(layout, self.cancel)
        return frame

    def _done_page(self) -> QFrame:
        frame, layout = page("Enrolled")
        self._summary, self._portrayals = theme.label(wrap=True), pg.GraphicsLayoutWidget()
        self._portrayals.setBackground(None)
        self._portrayals.setProperty("role", "plain")
        layout.addWidget(self._summary)
        layout.addWidget(self._portrayals, 4)
        self.done = self._closer("Done", primary=True)
        finish(layout, self.done)
        return frame

    def offer_models(self, is_offered: bool) -> None:
        self.fetch.setVisible(is_offered)
        self._gain.setVisible(is_offered)

    def ask(self, enrolled: list[str], name: str = "", mode: Mode = "new", trouble: str = "") -> None:
        self._enrolled = enrolled
        self.name.setText(name)
        self.consent.setChecked(False)
        self.fetch.setChecked(False)
        for choice, its_mode in ((self.add, "add"), (self.replace, "replace")):
            choice.setAutoExclusive(False)
            choice.setChecked(mode == its_mode)
            choice.setAutoExclusive(True)
        self._check()
        if trouble:
            self._trouble.setText(trouble)
            self._trouble.show()
        self.setCurrentWidget(self._asking)
        self.name.setFocus()

    def _check(self) -> None:
        try:
            is_known, is_valid = checked_name(self.name.text()) in self._enrolled, True
            trouble = "That name is already enrolled. Choose what to do:" if is_known else ""
        except EnrolmentError as error:
            is_known, is_valid, trouble = False, False, str(error) if self.name.text().strip() else ""
        self._trouble.setText(trouble)
        self._trouble.setVisible(bool(trouble))
        self.add.setVisible(is_known)
        self.replace.setVisible(is_known)
        is_decided = not is_known or self.add.isChecked() or self.replace.isChecked()
        self.start.setEnabled(is_valid and is_decided and self.consent.isChecked())

    def _start(self) -> None:
        name = canonical(self.name.text())
        self._face.setValue(0)
        self._voice.setValue(0)
        self.advice.clear()
        self.setCurrentWidget(self._reading)
        mode = "new" if name not in self._enrolled else "add" if self.add.isChecked() else "replace"
        self.started.emit(name, mode, self.fetch.isChecked())

    def ask_for_speech(self, wants_speech: bool) -> None:
        self._hint.setText("Read this aloud until both bars are full. Any other words will do too." * wants_speech)
        self.task.setText(PASSAGE if wants_speech else "Move your head a little. You need not speak.")

    def show_progress(self, progress: Progress) -> None:
        self.setCurrentWidget(self._reading)
        self._face.setValue(int(100 * progress.face))
        self._voice.setValue(int(100 * progress.voice))
        if progress.advice or abs(progress.scene.time_s - self._advice_s) > _ADVICE_HOLD_S:
            self._advice_s = progress.scene.time_s
            self.advice.setText(progress.explanation)

    def show_enrolled(self, enrolled: Enrolled) -> None:
        person = enrolled.person
        heard = f" and {person.speech_s:.0f} seconds of speech" if person.speech_s else ""
        self._summary.setText(
            f"{person.name} is enrolled, from {person.portraits} views of the face{heard}. "
            f"Press Done, {'then talk, ' * bool(heard)}and watch the score rise."
        )
        self._portrayals.clear()
        gc.collect()  # Left to itself, the collector might destroy the old plots on the engine's thread.
        for stream, values in enrolled.portrayals.items():
            plot = self._portrayals.addPlot(title=stream, enableMenu=False)
            plot.hideAxis("left")
            plot.hideAxis("bottom")
            plot.hideButtons()
            plot.setMouseEnabled(False, False)
            if values.ndim == 1:
                plot.plot(values, pen=pg.mkPen(theme.BLUE, width=2), antialias=True)
            else:
                plot.addItem(pg.ImageItem(values[::-1].T))
                plot.setAspectLocked()
        self._portrayals.setVisible(bool(enrolled.portrayals))
        self.setCurrentWidget(self._done)
        self.done.setFocus()
