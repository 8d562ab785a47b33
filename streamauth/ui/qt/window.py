"""The main window. It starts a worker, and draws what the worker says."""

from collections.abc import Callable, Generator
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QHBoxLayout, QMessageBox, QStackedWidget, QVBoxLayout, QWidget

from streamauth.capture.live import LiveSource, checked_source
from streamauth.core.errors import DeviceError, StreamAuthError
from streamauth.core.guidance import NOT_A_LOGIN
from streamauth.core.results import Mode, Person
from streamauth.core.settings import Settings, remember
from streamauth.enrolment.collector import Progress
from streamauth.site.site import Site
from streamauth.ui.demo import play_demo
from streamauth.ui.events import Caption, Enrolled, Event, Refused, Step, Watching
from streamauth.ui.qt import theme
from streamauth.ui.qt.enrolment import EnrolmentPanel, finish, page
from streamauth.ui.qt.plots import Plots
from streamauth.ui.qt.preview import Preview
from streamauth.ui.qt.status import StatusCard
from streamauth.ui.qt.toolbar import Toolbar
from streamauth.ui.view import LiveView
from streamauth.ui.worker import Ended, Worker


class MainWindow(QWidget):
    _arrived = Signal()
    stepped = Signal(object)
    stopped = Signal()

    def __init__(
        self, site: Site, overrides: dict[str, Any], devices: Callable[[Settings], LiveSource] = checked_source
    ) -> None:
        super().__init__()
        self._site, self._overrides, self._devices = site, overrides, devices
        self._worker: Worker[Event] | None = None
        self._view: LiveView | None = None
        self._people: list[str] = []
        self._claimed: str | None = None
        self._first_enrolment: tuple[str, Mode] | None = None
        self._is_starting = False
        self.enrolled: Person | None = None
        self.allows_twin = False
        self.setWindowTitle("streamauth")
        self.setStyleSheet(theme.STYLE)
        self.resize(1180, 700)
        self._lay_out()
        self._arrived.connect(self._take, Qt.ConnectionType.QueuedConnection)
        self.toolbar.claimed.connect(lambda name: self._view and self._view.watch(name))
        self.toolbar.device_chosen.connect(self._choose_device)
        self.toolbar.enrol.clicked.connect(lambda: self._ask_to_enrol())
        self.toolbar.remove.clicked.connect(self._confirm_removal)
        self.enrolment.started.connect(lambda *choices: self._view and self._view.enrol(*choices))
        self.enrolment.closed.connect(self._close_enrolment)
        for button in (self.toolbar.replay, self.demo_button):
            button.clicked.connect(lambda: self.start_demo())
        for button in (self.toolbar.go_live, self._retry):
            button.clicked.connect(lambda: self.start_live(self._first_enrolment))

    def _lay_out(self) -> None:
        self.toolbar, self.preview, self.status = Toolbar(self._site.settings), Preview(), StatusCard()
        self.plots, self.enrolment = Plots(), EnrolmentPanel(self._site.settings.keep_samples)
        self._stopped, stopped = page("The live view cannot run")
        self.trouble, self.caption = theme.label(role="advice", wrap=True), theme.label(role="advice", wrap=True)
        self._retry, self.demo_button = theme.button("Try again"), theme.button("Watch the demo", primary=True)
        stopped.addWidget(self.trouble)
        stopped.addWidget(theme.label("The demo runs on a simulated cast, and needs no devices.", wrap=True))
        finish(stopped, self._retry, self.demo_button)
        self.pages = QStackedWidget()
        for each in (self.plots, self.enrolment, self._stopped):
            self.pages.addWidget(each)
        left, middle, bottom, layout = QVBoxLayout(), QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        self.caption.setFixedHeight(44)
        left.addWidget(self.preview, 1)
        left.addWidget(self.caption)
        left.addWidget(self.status)
        left.setSpacing(4)
        middle.addLayout(left, 5)
        middle.addWidget(self.pages, 6)
        bottom.addWidget(theme.label(NOT_A_LOGIN, "muted"))
        bottom.addStretch()
        bottom.addWidget(self.status.timing)
        layout.setContentsMargins(16, 12, 16, 10)
        layout.setSpacing(12)
        layout.addWidget(self.toolbar)
        layout.addLayout(middle, 1)
        layout.addLayout(bottom)

    def start_live(self, only_enrol: tuple[str, Mode] | None = None) -> None:
        """With `only_enrol`, the window enrols that person and then closes."""
        self._first_enrolment = only_enrol
        view = LiveView(self._site, lambda: self._devices(self._site.settings), self.allows_twin)
        self._start(view.events(), view)

    def start_demo(self, speed: float = 1.0) -> None:
        self._start(play_demo(self._overrides, speed), None)

    def _start(self, events: Generator[Event, None, None], view: LiveView | None) -> None:
        self._stop()
        self._view, self._is_starting = view, True
        self.preview.badge = "" if view else "Simulated: nobody real"
        self.toolbar.show_mode(is_demo=not view)
        self.enrolment.cancel.setVisible(bool(view))
        self.plots.clear()
        self._show_page(self.plots)
        self.status.say("Starting")
        self._worker = Worker(events, self._arrived.emit, Step)

    def _stop(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = self._view = None
        self.preview.show_picture(None)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self._stop()

    def _show_page(self, shown: QWidget) -> None:
        self.pages.setCurrentWidget(shown)
        self.toolbar.allow_people(shown is self.plots and not self._is_starting)

    def _take(self) -> None:
        latest = None
        for event in self._worker.take() if self._worker else []:
            latest = event if isinstance(event, Step) else latest if isinstance(event, Caption) else None
            match event:
                case Step(state):
                    self.stepped.emit(event)
                    self.status.measure(event)
                    if not isinstance(state, Progress):
                        self.plots.add(state)
                case Caption(text):
                    self.caption.setText(text)
                case Watching():
                    self._on_watching(event)
                case Enrolled(person):
                    self.enrolled = person
                    self.enrolment.show_enrolled(event)
                case Refused(text) if self.pages.currentWidget() is self.enrolment:
                    self.enrolment.ask(self._people, self.enrolment.name.text(), trouble=text)
                    self.caption.clear()
                case Refused(text):
                    self.caption.setText(text)
                case Ended(error) if error:
                    self._on_error(error)
        if latest:
            self._draw(latest)

    def _draw(self, step: Step) -> None:
        if isinstance(step.state, Progress):
            self.preview.show_scene(step.state.scene, theme.AMBER if step.state.advice else theme.BLUE)
            self.status.say("Enrolling", step.state.explanation, theme.BLUE)
            self.enrolment.show_progress(step.state)
            if not self._view:
                self._show_page(self.enrolment)
        else:
            self.preview.show_scene(step.state.scene, theme.colour_of(step.state.reason))
            self.status.show_reading(step.state)
            self.plots.redraw()

    def _on_watching(self, event: Watching) -> None:
        was_starting, self._is_starting = self._is_starting, False
        self._people, self._claimed = event.people, event.claimed
        self.toolbar.show_people(event.people, event.claimed)
        self.plots.clear()
        if self._view and was_starting and (self._first_enrolment or not event.people):
            self._ask_to_enrol(*self._first_enrolment or ())
        else:
            self._show_page(self.enrolment if self._view and self.enrolment.isVisible() else self.plots)

    def _on_error(self, error: StreamAuthError) -> None:
        self._stop()
        self.caption.clear()
        self.trouble.setText(str(error))
        self.status.say("No devices" if isinstance(error, DeviceError) else "Stopped", "Nobody is accepted.", theme.RED)
        self._show_page(self._stopped)
        self.stopped.emit()

    def _ask_to_enrol(self, name: str = "", mode: Mode = "new") -> None:
        self._show_page(self.enrolment)
        self.enrolment.offer_models(not self._people and self._site.should_offer_models())
        self.enrolment.ask(self._people, name, mode)

    def _close_enrolment(self) -> None:
        if self._first_enrolment:
            self.close()
        elif self._view:
            self._view.watch(self._claimed)
            self._show_page(self.plots)

    def _confirm_removal(self) -> None:
        name = self._claimed or (self._people[0] if len(self._people) == 1 else None)
        if name is None or not self._view:
            self.caption.setText("First choose, in the list at the top, whom to remove.")
            return
        box = QMessageBox(QMessageBox.Icon.NoIcon, "Remove a person", "", QMessageBox.StandardButton.Cancel, self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(f"Erase the enrolment of {name}? This cannot be undone.")
        view = self._view
        box.addButton("Erase", QMessageBox.ButtonRole.DestructiveRole).clicked.connect(lambda: view.remove(name))
        box.setDefaultButton(QMessageBox.StandardButton.Cancel)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()

    def _choose_device(self, kind: str, key: str | None) -> None:
        self._site.settings = self._site.settings.model_copy(update={kind: key})
        self.start_live(self._first_enrolment)
        try:
            remember(self._site.home.settings, kind, key)
        except StreamAuthError as error:
            self.toolbar.devices[kind].setToolTip(f"This choice lasts until the window closes. {error}")
