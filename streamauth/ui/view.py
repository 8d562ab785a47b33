"""The live view: one opening of the devices or a recording, over which the user watches, enrols and removes people."""

import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from pathlib import Path
from queue import SimpleQueue

from streamauth.capture.cameras import camera_in_use
from streamauth.capture.devices import Device
from streamauth.capture.live import LiveSource
from streamauth.capture.recording import Recording
from streamauth.capture.replay import Replay
from streamauth.core.chunks import Batch
from streamauth.core.errors import MediaError, SettingsError, StreamAuthError
from streamauth.core.guidance import GETTING_READY, WITHOUT_MODELS
from streamauth.core.results import Mode
from streamauth.engine.engine import Engine
from streamauth.engine.gallery import Gallery
from streamauth.engine.loop import run
from streamauth.enrolment.collector import Collector, Progress
from streamauth.enrolment.recording import guided_collector
from streamauth.enrolment.saving import check_enrolment, enroll_sample
from streamauth.loading.catalog import chosen_policy
from streamauth.loading.fetch import fetch_models
from streamauth.loading.library import Library
from streamauth.loading.warmup import warm_up
from streamauth.site.people import remove_person
from streamauth.site.site import Site
from streamauth.ui.events import CameraOpened, Caption, Collecting, Enrolled, Event, Refused, Step, Watching
from streamauth.ui.watching import Choices, Watcher


def playable(paths: Sequence[Path]) -> list[Recording]:
    recordings = [Recording(path, hurried=True) for path in paths]
    for recording in recordings:
        if recording.length_s < 0.2:
            raise MediaError(f"{recording.path} is a picture, or too short to play.")
    return recordings


class LiveView:
    """`events` runs on one thread. Any other may make requests, which take effect between two batches."""

    def __init__(
        self,
        site: Site,
        open_source: Callable[[], LiveSource | Replay],
        choices: Callable[[], Choices] = Choices,
        allows_twin: bool = False,
    ) -> None:
        """`choices` act on watching alone. An enrolment is never spoiled."""
        self._site, self._open_source, self._choices, self._allows_twin = site, open_source, choices, allows_twin
        self._requests: SimpleQueue[Callable[[], Iterator[Event]]] = SimpleQueue()
        self._enrolling: tuple[str, Mode] = ("", "new")
        self._camera: Device | None = None
        self._was_opening = False

    def watch(self, name: str | None) -> None:
        """Score against `name`, or everyone. This also abandons an enrolment."""
        self._requests.put(partial(self._watch, name))

    def enrol(self, name: str, mode: Mode, fetch: bool = False) -> None:
        """With `fetch`, the neural models are downloaded first."""
        self._requests.put(partial(self._enrol, name, mode, fetch))

    def remove(self, name: str) -> None:
        self._requests.put(partial(self._remove, name))

    def events(self, claimed: str | None = None) -> Generator[Event, None, None]:
        yield Caption(GETTING_READY)
        self._source = self._open_source()
        yield from self._attempted(partial(self._watch, claimed))
        self._warm_up()
        yield Caption("")
        yield from run(self._source, self)
        yield Caption("The recording has ended.")

    def push(self, batch: Batch) -> Generator[Event, None, None]:
        if not batch.now_s and batch.fault:  # The camera is slow to open, and until it does there are no readings.
            yield Caption(batch.fault)
            self._was_opening = True
        elif self._was_opening:
            yield Caption("")
            self._was_opening = False
        if (camera := camera_in_use()) and camera != self._camera:
            self._camera = camera
            yield CameraOpened(camera.name)
        while not self._requests.empty():
            yield from self._attempted(self._requests.get())
        for state in self._consumer.push(batch):
            yield Step(state, self._source.age_s(state.scene.time_s), self._source.overruns)
            if isinstance(state, Progress) and state.is_complete:
                yield from self._attempted(self._save)
                return

    def _attempted(self, request: Callable[[], Iterator[Event]]) -> Iterator[Event]:
        """After a failure the preview goes on, but nobody is scored until the user chooses again."""
        try:
            yield from request()
        except StreamAuthError as error:
            nobody = Engine(Gallery([], {}), chosen_policy(self._site.settings))
            self._consumer: Watcher | Collector = Watcher(self._site, nobody, self._choices)
            yield Watching(self._names(), None)
            yield Refused(str(error))

    def _warm_up(self) -> None:
        assert isinstance(self._consumer, Watcher)
        warm_up(self._consumer.engine)

    def _names(self) -> list[str]:
        return [record.name for record in self._site.store.people.records()]

    def _watch(self, name: str | None) -> Iterator[Event]:
        self._consumer = Watcher(self._site, self._site.engine(name, endless=True), self._choices)
        yield Watching(self._names(), name)

    def _enrol(self, name: str, mode: Mode, fetch: bool) -> Iterator[Event]:
        check_enrolment(self._site, name, mode)
        caption = ""
        if fetch:
            try:
                for model, done, total in fetch_models(Library(self._site.home, self._site.settings)):
                    yield Caption(f"Downloading {model}: {done / total:.0%}")
            except SettingsError as error:
                logging.getLogger("streamauth").warning("%s", error)
                caption = f"The download failed. {WITHOUT_MODELS}"
            self._site.reload()
        self._consumer, self._enrolling = guided_collector(self._site, name), (name, mode)
        yield Collecting(not self._site.store.people.is_face_only(name))
        yield Caption(caption)

    def _save(self) -> Iterator[Event]:
        assert isinstance(self._consumer, Collector)
        yield Caption("Saving…")
        name, mode = self._enrolling
        person = enroll_sample(self._site, name, self._consumer.sample(), mode, self._allows_twin)
        yield from self._watch(person.name)
        self._warm_up()
        yield Enrolled(person, self._site.templates.portrayals(self._site.record(person.name)))
        yield Caption("")

    def _remove(self, name: str) -> Iterator[Event]:
        remove_person(self._site, name)
        yield from self._watch(None)
