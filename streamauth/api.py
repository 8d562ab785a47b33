"""The Python API. Importing it loads neither Qt nor PortAudio, and Numba and OpenCV only once a job needs them."""

from __future__ import annotations

import difflib
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from streamauth.errors import EnrolmentError, SettingsError, UnknownPersonError
from streamauth.home import Home
from streamauth.names import MAX_NAME_LENGTH, canonical, checked_name, is_storable
from streamauth.results import Person, Result
from streamauth.settings import load_settings
from streamauth.store import Store
from streamauth.store.credentials import Credential
from streamauth.store.people import Record

if TYPE_CHECKING:
    from streamauth.arrays import Array
    from streamauth.engine.collector import Progress
    from streamauth.engine.engine import Engine
    from streamauth.engine.gallery import Gallery
    from streamauth.engine.reading import Reading
    from streamauth.features.sample import Sample
    from streamauth.liveness.words import WordChecker
    from streamauth.runtime.catalog import Rig
    from streamauth.runtime.loop import Source
    from streamauth.runtime.roster import Roster

File = str | PathLike[str]
Mode = Literal["new", "add", "replace"]


class Authenticator:
    """Enrols, verifies and identifies people. Every error that a user can mend is a `StreamAuthError`."""

    def __init__(self, home: File | Home | None = None, **settings: Any) -> None:
        """`home` holds all state, as ``STREAMAUTH_HOME`` does. `settings` override those in its settings file."""
        self.home = home if isinstance(home, Home) else Home.locate(home)
        self.settings = load_settings(self.home.settings, **settings)
        self.store = Store(self.home, self.settings)
        self._galleries: dict[str | None, tuple[set[str], Gallery]] = {}

    def people(self) -> list[Person]:
        records, held = (
            {record.name: record for record in self.store.people.records()},
            self.store.credentials.everyone(),
        )
        return [self._person(name, records.get(name), held.get(name)) for name in sorted({*records, *held})]

    def remove(self, name: str) -> None:
        """Erase a person's templates, sample, PIN and account binding."""
        self.store.people.remove(self.known_name(name))
        self._galleries.clear()

    def enroll(
        self,
        name: str,
        files: File | Iterable[File] | None = None,
        *,
        mode: Mode = "new",
        watch: Callable[[Progress], None] | None = None,
    ) -> Person:
        """Enrol from videos, sounds and pictures, or from the camera and microphone. The caller asks for consent.

        A name that is already enrolled needs a `mode` of "add" or "replace". A failure changes nothing.
        """
        from streamauth.capture.recording import Recording
        from streamauth.runtime.enrolment import guided_sample, sample_from_files

        self.check_enrolment(name, mode)
        if files is None:
            sample = guided_sample(self.devices(), self.rig.detector, watch)
        else:
            paths = [files] if isinstance(files, str | PathLike) else files
            recordings = [Recording(path, hurried=True) for path in paths]
            sample = sample_from_files(recordings, self.rig.detector)
        return self.enroll_sample(name, sample, mode)

    def verify(
        self,
        name: str,
        file: File | None = None,
        *,
        prompt: str | None = None,
        watch: Callable[[Reading], None] | None = None,
    ) -> Result:
        """Is this `name`, in a recording or else in front of the devices? `watch` is shown every reading.

        With a `prompt`, a recording must also pass a login's checks of those words, the lips and the one face.
        """
        if prompt is None:
            return self._attempt(self.engine(canonical(name)), file, watch)
        if file is None:
            raise SettingsError("A prompt needs a recording. A live login chooses its own phrase.")
        engine = self.engine(canonical(name))
        return self.challenge(self._source(file, engine), engine, prompt, watch)

    def identify(self, file: File | None = None, *, watch: Callable[[Reading], None] | None = None) -> Result:
        """Who is this, if anyone enrolled?"""
        return self._attempt(self.engine(), file, watch)

    def readings(self, file: File | None = None, name: str | None = None) -> Iterator[Reading]:
        """A reading per video frame, for `name` or everyone, to the end of a recording or for ever from the devices."""
        from streamauth.runtime.loop import run

        engine = self.engine(name, endless=file is None)
        with closing(run(self._source(file, engine), engine)) as readings:
            yield from readings

    # What follows serves the window and the commands, and is not part of the documented API.

    @cached_property
    def rig(self) -> Rig:
        from streamauth.runtime.catalog import chosen_rig

        return chosen_rig(self.settings, self.home)

    @cached_property
    def roster(self) -> Roster:
        from streamauth.runtime.roster import Roster

        return Roster(self.store.people, self.rig.streams)

    def reload(self) -> None:
        """Take up models that were installed since."""
        for name in ("rig", "roster"):
            vars(self).pop(name, None)
        self._galleries.clear()

    def should_offer_models(self) -> bool:
        return (
            not self.store.people.records()
            and self.settings.models is None
            and not any(self.home.models.glob("*.onnx"))
        )

    def known_name(self, name: str) -> str:
        """The stored spelling, for someone who is enrolled or has a PIN."""
        return canonical(name) if self.store.credentials.of(canonical(name)) else self._record(name).name

    def check_enrolment(self, name: str, mode: Mode) -> Record | None:
        """Refuse, before anything is recorded, what could not be saved. Returns the record that would give way."""
        name = checked_name(name)
        if mode not in ("new", "add", "replace"):
            raise EnrolmentError(f"The mode must be 'new', 'add' or 'replace', not {mode!r}.")
        existing = self._record(name) if mode == "add" else next(iter(self.store.people.records(name)), None)
        if existing and mode == "new":
            raise EnrolmentError(f"{name!r} is already enrolled. Say whether to add to that (--add) or --replace it.")
        if existing and mode == "add" and not existing.has_sample:
            raise EnrolmentError(f"No sample of {name!r} was kept, so there is nothing to add to. Use --replace.")
        return existing

    def enroll_sample(self, name: str, sample: Sample, mode: Mode) -> Person:
        from streamauth.neural.library import Library
        from streamauth.runtime.enrolment import check_one_person
        from streamauth.runtime.samples import merged

        existing = self.check_enrolment(name, mode)
        Library(self.home, self.settings).remember(list(self.rig.models))
        if existing and mode == "add":
            sample = merged(self.roster.sample(existing), sample)
        if not self.settings.match_voice:
            sample = sample.without_speech()
        check_one_person(sample)
        self.roster.save(canonical(name), sample, self.settings.keep_samples, existing)
        return self._person(canonical(name), self._record(name), self.store.credentials.of(canonical(name)))

    def portrayals(self, name: str) -> dict[str, Array]:
        templates = self.roster.templates(self._record(name))[name]
        return {s.name: shown for s in self.roster.streams if (shown := s.portray(templates[s.name])) is not None}

    def engine(self, name: str | None = None, endless: bool = False, candidates: int | None = None) -> Engine:
        from streamauth.engine.engine import Engine
        from streamauth.engine.gallery import Gallery
        from streamauth.runtime.catalog import chosen_policy

        claimed = None if name is None else self._record(name)
        ids = {claimed.id} if claimed else self.store.people.ids()
        if name not in self._galleries or self._galleries[name][0] != ids:
            for stale in [claim for claim in self._galleries if claim is not None][:-2]:
                del self._galleries[stale]
            self._galleries.pop(name, None)  # A large one is not held twice.
            self._galleries[name] = ids, Gallery(self.roster.streams, self.roster.templates(claimed), self.rig.detector)
        return Engine(self._galleries[name][1], chosen_policy(self.settings, endless), candidates)

    @cached_property
    def word_checker(self) -> WordChecker:
        from streamauth.liveness.words import WordChecker

        return WordChecker(self.settings.phrase_slots)

    def challenge(
        self, source: Source, engine: Engine, prompt: str, watch: Callable[[Reading], None] | None = None
    ) -> Result:
        """A recording under the checks of a login."""
        from streamauth.liveness.challenge import Challenge, finish

        return finish(source, Challenge(engine, self.word_checker, self.word_checker.words(prompt)), watch)

    def devices(self, engine: Engine | None = None) -> Source:
        from streamauth.capture.live import checked_source
        from streamauth.runtime.warmup import warm_up

        source = checked_source(self.settings)
        warm_up(engine)
        return source

    def _source(self, file: File | None, engine: Engine) -> Source:
        from streamauth.capture.recording import Recording

        return self.devices(engine) if file is None else Recording(file, hurried=True)

    def _attempt(self, engine: Engine, file: File | None, watch: Callable[[Reading], None] | None) -> Result:
        from streamauth.runtime.attempt import attempt

        deadline_s = self.settings.attempt_s if file is None else math.inf
        return attempt(self._source(file, engine), engine, deadline_s, watch)

    def _record(self, name: str) -> Record:
        for record in self.store.people.records(canonical(name)) if is_storable(name) else []:
            return record
        name = name[:MAX_NAME_LENGTH]
        names = {record.name.casefold(): record.name for record in self.store.people.records()}
        similar = difflib.get_close_matches(name.casefold(), names, 1, 0.8)
        hint = f" Did you mean {names[similar[0]]!r}?" if similar else ""
        raise UnknownPersonError(f"Nobody named {name!r} is enrolled.{hint}")

    def _person(self, name: str, record: Record | None, credential: Credential | None) -> Person:
        held = (bool(credential.pin_hash), credential.account) if credential else (False, None)
        if record is None:
            return Person(name, "", 0, 0.0, False, False, *held)
        is_lost = not record.has_sample and self.roster.is_stale(record)
        return Person(name, record.enrolled_at, record.portraits, record.speech_s, record.has_sample, is_lost, *held)
