"""The main window. It starts a worker, and draws what the worker says."""

from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QResizeEvent
from PySide6.QtWidgets import QFileDialog, QHBoxLayout, QMessageBox, QSizePolicy, QStackedWidget, QVBoxLayout, QWidget

from streamauth.capture.live import LiveSource, checked_source
from streamauth.capture.permission import ask_for_camera
from streamauth.capture.replay import Replay
from streamauth.core.errors import DeviceError, StreamAuthError
from streamauth.core.guidance import NOT_A_LOGIN
from streamauth.core.results import Mode, Person
from streamauth.core.settings import Settings, remember
from streamauth.enrolment.collector import Progress
from streamauth.site.site import Site
from streamauth.ui.demo import play_demo
from streamauth.ui.events import CameraOpened, Caption, Collecting, Enrolled, Event, Refused, Step, Watching
from streamauth.ui.qt import theme
from streamauth.ui.qt.appearance import ViewMenu, scale_layouts
from streamauth.ui.qt.controls import PlotPanel, SpoilPanel
from streamauth.ui.qt.enrolment import EnrolmentPanel, finish, page
from streamauth.ui.qt.preview import Preview
from streamauth.ui.qt.status import StatusCard
from streamauth.ui.qt.toolbar import Input, Toolbar
from streamauth.ui.view import LiveView, playable
from streamauth.ui.watching import Choices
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
        self._input: Input = "devices"
        self._again: Callable[[], None] = self.start_live
        self._choices = Choices()
        self._look: theme.Look | None = None
        self._people: list[str] = []
        self._claimed: str | None = None
        self._first_enrolment: tuple[str, Mode] | None = None
        self._is_starting = False
        self.enrolled: Person | None = None
        self.allows_twin = False
        self.setWindowTitle("streamauth")
        self._lay_out()
        self._connect()
        room = self.screen().availableSize()
        grown = max(min(room.width() / 1920, room.height() / 1080), 1)
        self.resize(min(round(1280 * grown), room.width()), min(round(800 * grown), room.height() - 32))
        self._restyle()

    def _lay_out(self) -> None:
        self.view_menu, self.spoil, self.panel = ViewMenu(self), SpoilPanel(), PlotPanel(self._site.settings.fusion)
        self.toolbar, self.preview, self.status = Toolbar(self._site.settings, self.view_menu), Preview(), StatusCard()
        self.plots, self.enrolment = self.panel.plots, EnrolmentPanel(self._site.settings.keep_samples)
        self._stopped, stopped = page("The view cannot run")
        self.trouble, self.caption = theme.label(role="advice", wrap=True), theme.label(role="advice", wrap=True)
        self._retry, self.demo_button = theme.button("Try again"), theme.button("Watch the demo", primary=True)
        stopped.addWidget(self.trouble)
        stopped.addWidget(theme.label("The demo runs on a simulated cast, and needs no devices.", wrap=True))
        finish(stopped, self._retry, self.demo_button)
        self.pages = QStackedWidget()
        for each in (self.panel, self.enrolment, self._stopped):
            self.pages.addWidget(each)
        self.pages.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        left, middle, bottom, layout = QVBoxLayout(), QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        for widget in (self.preview, self.caption, self.status, self.spoil):
            left.addWidget(widget, widget is self.preview)
        left.setSpacing(6)
        middle.addLayout(left, 3)
        middle.addWidget(self.pages, 5)
        bottom.addWidget(theme.label(NOT_A_LOGIN, "footer"))
        bottom.addWidget(self.status.timing, 1)
        self.status.timing.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.status.timing.setAlignment(Qt.AlignmentFlag.AlignRight)
        layout.setContentsMargins(12, 8, 12, 6)
        layout.setSpacing(8)
        layout.addWidget(self.toolbar)
        layout.addLayout(middle, 1)
        layout.addLayout(bottom)
        self.setMinimumSize(800, 560)

    def _connect(self) -> None:
        self._arrived.connect(self._take, Qt.ConnectionType.QueuedConnection)
        self.view_menu.changed.connect(self._restyle)
        self.spoil.changed.connect(self._note_choices)
        self.panel.changed.connect(self._note_choices)
        self.panel.paused.connect(self._on_pause)
        self.panel.said.connect(self.caption.setText)
        self.toolbar.claimed.connect(self._claim)
        self.toolbar.device_chosen.connect(self._choose_device)
        self.toolbar.enrol.clicked.connect(lambda: self._ask_to_enrol())
        self.toolbar.remove.clicked.connect(self._confirm_removal)
        self.toolbar.open.clicked.connect(self._ask_for_recording)
        self.toolbar.go_live.clicked.connect(lambda: self.start_live(self._first_enrolment))
        self.enrolment.started.connect(lambda *choices: self._view.enrol(*choices) if self._view else None)
        self.enrolment.closed.connect(self._close_enrolment)
        self.demo_button.clicked.connect(lambda: self.start_demo())
        for button in (self.toolbar.replay, self._retry):
            button.clicked.connect(lambda: self._again())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._restyle()

    def _restyle(self) -> None:
        if (look := self.view_menu.look()) != self._look:
            self._look = look
            self.setStyleSheet(look.style)
            scale_layouts(self, self.view_menu.growth)
            self.caption.setMinimumHeight(look.px(38))
            for part in (self.toolbar, self.preview, self.status, self.plots):
                part.restyle(look)

    def _note_choices(self) -> None:
        """The engine's thread reads them from here, since it may not touch a widget."""
        self._choices = Choices(self.panel.rule.currentText(), self.panel.compare.isChecked(), self.spoil.spoils)

    def start_live(self, only_enrol: tuple[str, Mode] | None = None) -> None:
        """With `only_enrol`, the window enrols that person and then closes."""
        self._first_enrolment, self._again = only_enrol, lambda: self.start_live(only_enrol)
        ask_for_camera()
        view = LiveView(self._site, lambda: self._devices(self._site.settings), lambda: self._choices, self.allows_twin)
        self._start("devices", "", view.events(), view)

    def start_recordings(self, paths: Sequence[Path], claimed: str | None = None, speed: float = 1.0) -> None:
        self._again = lambda: self.start_recordings(paths, self._claimed, speed)
        view = LiveView(self._site, lambda: Replay(playable(paths), speed), lambda: self._choices)
        self._start("recording", ", ".join(path.name for path in paths), view.events(claimed), view)

    def start_demo(self, speed: float = 1.0) -> None:
        self._again = lambda: self.start_demo(speed)
        self._start("demo", "Simulated: nobody real", play_demo(self._overrides, speed, lambda: self._choices), None)

    def _start(self, shown: Input, badge: str, events: Generator[Event, None, None], view: LiveView | None) -> None:
        self._stop()
        if shown != self._input:
            self.panel.compare.setChecked(shown != "devices")
        self._input, self._view, self._is_starting = shown, view, True
        self.preview.badge, self.preview.is_mirrored = badge, shown == "devices"
        self.toolbar.show_input(shown)
        self.enrolment.cancel.setVisible(bool(view))
        self.enrolment.ask_for_speech(True)
        self.panel.clear()
        self._show_page(self.panel)
        self.status.say("Starting")
        self._worker = Worker(events, self._arrived.emit, Step)

    def _stop(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = self._view = None
        self.preview.warning = ""
        self.preview.show_picture(None)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self._stop()

    def _on_pause(self, is_paused: bool) -> None:
        """The devices cannot wait, so their readings go on into the history."""
        if self._worker:
            self._worker.hold(is_paused and self._input != "devices")

    def _claim(self, name: str | None) -> None:
        """A recording is played again from its start, so that the new score covers all of it."""
        self._claimed = name
        if self._input == "recording":
            self._again()
        elif self._view:
            self._view.watch(name)

    def _ask_for_recording(self) -> None:
        dialog = QFileDialog(self, "Play a recording")
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.filesSelected.connect(lambda names: self.start_recordings([Path(name) for name in names]))
        dialog.open()

    def _show_page(self, shown: QWidget) -> None:
        self.pages.setCurrentWidget(shown)
        self.toolbar.allow_people(shown is self.panel and not self._is_starting)
        self.spoil.setEnabled(shown is self.panel)

    def _take(self) -> None:
        latest, has_ended = None, False
        for event in self._worker.take() if self._worker else []:
            if isinstance(event, Watching | Collecting | Enrolled | Refused):
                latest = None  # It would be drawn over what these show.
            match event:
                case Step(state):
                    latest = event
                    self.stepped.emit(event)
                    self.status.measure(event)
                    if not isinstance(state, Progress):
                        self.plots.add(state)
                case Caption(text):
                    self.caption.setText(text)
                case CameraOpened(name) if self._site.settings.camera is None:
                    self.toolbar.devices["camera"].name_default(name)
                case Collecting(wants_speech):
                    self.enrolment.ask_for_speech(wants_speech)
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
                    return
                case Ended():
                    has_ended = True
        if latest and not (self._input == "devices" and self.panel.pause.isChecked()):
            self._draw(latest)
        if latest:
            self.panel.redraw()
        if has_ended:
            self.panel.finish()

    def _draw(self, step: Step) -> None:
        if isinstance(step.state, Progress):
            self.preview.show_scene(step.state.scene, "waiting" if step.state.advice else "busy")
            self.status.say("Enrolling", step.state.explanation, "busy")
            self.preview.warning = ""
            self.enrolment.show_progress(step.state)
            if not self._view:
                self._show_page(self.enrolment)
        else:
            self.preview.show_scene(step.state.scene, theme.tone_of(step.state.reading.reason))
            self.preview.warning = f"Spoiled: {step.state.spoils}" if step.state.spoils.kinds else ""
            self.status.show_watched(step.state)

    def _on_watching(self, event: Watching) -> None:
        was_starting, self._is_starting = self._is_starting, False
        self._people, self._claimed = event.people, event.claimed
        self.toolbar.show_people(event.people, event.claimed)
        self.panel.clear()
        if self._input == "devices" and was_starting and (self._first_enrolment or not event.people):
            self._ask_to_enrol(*self._first_enrolment or ())
        else:
            self._show_page(self.enrolment if self._view and self.enrolment.isVisible() else self.panel)

    def _on_error(self, error: StreamAuthError) -> None:
        self._stop()
        self.caption.clear()
        self.trouble.setText(str(error))
        self.panel.rule.setCurrentText(self._site.settings.fusion)  # In case a plugin's rule was the cause.
        self.status.say("No devices" if isinstance(error, DeviceError) else "Stopped", "Nobody is accepted.", "bad")
        self._show_page(self._stopped)
        self.stopped.emit()

    def _ask_to_enrol(self, name: str = "", mode: Mode = "new") -> None:
        self.panel.pause.setChecked(False)
        self._show_page(self.enrolment)
        self.enrolment.offer_models(not self._people and self._site.should_offer_models())
        self.enrolment.ask(self._people, name, mode)

    def _close_enrolment(self) -> None:
        if self._first_enrolment:
            self.close()
        elif self._view:
            self._view.watch(self._claimed)
            self._show_page(self.panel)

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
