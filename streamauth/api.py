"""The Python API. Importing it loads neither Qt nor PortAudio, and Numba and OpenCV only once a job needs them."""

from __future__ import annotations

import difflib
import logging
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from streamauth.errors import EnrolmentError, SettingsError, UnknownPersonError
from streamauth.home import Home
from streamauth.names import MAX_NAME_LENGTH, canonical, checked_name, is_storable
from streamauth.reasons import Reason
from streamauth.results import Person, Result
from streamauth.settings import load_settings
from streamauth.store import Store
from streamauth.store.credentials import Credential, keypad_names_of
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
    from streamauth.runtime.vetting import Vetter

File = str | PathLike[str]
Mode = Literal["new", "add", "replace"]


class Authenticator:
    """Enrols, verifies and identifies people. Every error that a user can mend is a `StreamAuthError`."""

    def __init__(self, home: File | Home | None = None, **settings: Any) -> None:
        """`home` holds all state, as ``STREAMAUTH_HOME`` does. `settings` override those in its settings file."""
        self.home = home if isinstance(home, Home) else Home.locate(home)
        self._overrides, self.settings = settings, load_settings(self.home.settings, **settings)
        self.store = Store(self.home, self.settings)
        self._galleries: dict[str | None, tuple[dict[str, str], Gallery]] = {}
        self._fingerprint = self.home.fingerprint(self.settings.models)

    def people(self) -> list[Person]:
        return self._people(None)

    def remove(self, name: str) -> None:
        """Erase a person's templates, sample, PIN and account binding."""
        self.store.people.remove(self.known_name(name))
        self._galleries.clear()

    def erase(self, part: Literal["voices", "samples"], name: str | None = None) -> list[str]:
        """Erase that much of `name`, or of everyone, and keep the rest. Returns the names of those who had any."""
        from streamauth.runtime.erasure import erase_sample, erase_voice, has_voice

        self.refresh()
        if part not in ("voices", "samples"):
            raise SettingsError(f"What can be erased is 'voices' or 'samples', not {part!r}.")
        if part == "voices" and self.settings.match_voice:
            raise SettingsError("Logins here need the voice. Set match_voice = false before you erase voices.")
        records = self.store.people.records() if name is None else [self._record(name)]
        records = [r for r in records if (has_voice(self.roster, r) if part == "voices" else r.has_sample)]
        for record in records:
            (erase_voice if part == "voices" else erase_sample)(self.store.people, self.roster, record)
        self._galleries.clear()
        if records:
            self.store.database.scrub()
        return [record.name for record in records]

    def enroll(
        self,
        name: str,
        files: File | Iterable[File] | None = None,
        *,
        mode: Mode = "new",
        twin: bool = False,
        watch: Callable[[Progress], None] | None = None,
    ) -> Person:
        """Enrol from videos, sounds and pictures, or from the camera and microphone. The caller asks for consent.

        A name that is already enrolled needs a `mode` of "add" or "replace". Someone who matches another name must be
        declared a `twin`. A failure changes nothing.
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
        return self.enroll_sample(name, sample, mode, twin)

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
            return self._attempt(canonical(name), file, watch)
        if file is None:
            raise SettingsError("A prompt needs a recording. A live login chooses its own phrase.")
        engine, ids = self.engine_and_ids(canonical(name))
        return self._if_still_enrolled(self.challenge(self._source(file, engine), engine, prompt, watch), ids)

    def identify(self, file: File | None = None, *, watch: Callable[[Reading], None] | None = None) -> Result:
        """Who is this, if anyone enrolled?"""
        return self._attempt(None, file, watch)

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
        self._fingerprint = self.home.fingerprint(self.settings.models)
        for name in ("rig", "roster"):
            vars(self).pop(name, None)
        self._galleries.clear()

    def refresh(self) -> None:
        """Take up whatever changed in the settings, calibration or models, and refuse to go on if any is lost."""
        from streamauth.neural.library import Library
        from streamauth.runtime.installation import check_none_is_lost, expected_models

        check_none_is_lost(self.home, noted := self.store.side_files.noted())
        if (settings := load_settings(self.home.settings, **self._overrides)) != self.settings:
            store = Store(self.home, settings)
            store.audit.actor = self.store.audit.actor
            self.settings, self.store, noted = settings, store, store.side_files.noted()
            vars(self).pop("word_checker", None)
            self.reload()
        expected = expected_models(Library(self.home, self.settings), self.store.side_files, noted)
        is_short = "rig" in vars(self) and not set(expected) <= set(self.rig.models)
        if is_short or self.home.fingerprint(self.settings.models) != self._fingerprint:
            self.reload()

    def note_files_in_use(self) -> None:
        from streamauth.runtime.installation import note_in_use

        note_in_use(self.home, self.settings, self.store.side_files, self.rig.models)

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
        self.store.people.check_name(name)
        existing = self._record(name) if mode == "add" else next(iter(self.store.people.records(name)), None)
        if existing and mode == "new":
            raise EnrolmentError(f"{name!r} is already enrolled. Say whether to add to that (--add) or --replace it.")
        if existing and mode == "add" and not existing.has_sample:
            raise EnrolmentError(f"No sample of {name!r} was kept, so there is nothing to add to. Use --replace.")
        return existing

    def enroll_sample(self, name: str, sample: Sample, mode: Mode, twin: bool = False) -> Person:
        from streamauth.neural.library import Library
        from streamauth.runtime.samples import merged

        self.refresh()
        existing, name = self.check_enrolment(name, mode), canonical(name)
        if not self.settings.match_voice:
            sample = sample.without_speech()
        is_same = self._vetter().vet(sample, existing, mode == "add", twin)
        if existing and mode == "add":
            sample = merged(self.roster.sample(existing), sample)
        held = self.store.credentials.of(name) if existing and not is_same else None
        Library(self.home, self.settings).add(self.rig.models)
        self.roster.save(name, sample, self.settings.keep_samples, existing, is_same or not existing, mode == "add")
        if held:
            logging.getLogger("streamauth").warning(
                "This was not recognised as the earlier %r, whose PIN and account are therefore erased.", name
            )
        self.note_files_in_use()
        if mode == "add" and not self.settings.keep_samples:
            logging.getLogger("streamauth").warning(
                "The addition is in the templates only, so it lasts until they are next made from the old sample."
            )
        return self._people(name)[0]

    def _vetter(self) -> Vetter:
        from streamauth.runtime.catalog import chosen_policy, chosen_rig
        from streamauth.runtime.vetting import Vetter

        # The default streams decide, since the sample outlasts any choice of weaker ones.
        usual = self.settings.model_copy(update={"preset": "default", "streams": None})
        rig = self.rig if usual == self.settings else chosen_rig(usual, self.home)
        return Vetter(self.store.people, rig.streams, chosen_policy(usual))

    def portrayals(self, name: str) -> dict[str, Array]:
        templates = self.roster.templates(self._record(name))[name]
        return {s.name: shown for s in self.roster.streams if (shown := s.portray(templates[s.name])) is not None}

    def engine(self, name: str | None = None, endless: bool = False, candidates: int | None = None) -> Engine:
        return self.engine_and_ids(name, endless, candidates)[0]

    def engine_and_ids(
        self, name: str | None, endless: bool = False, candidates: int | None = None
    ) -> tuple[Engine, dict[str, str]]:
        """Also the ids of the enrolments that it compares with, by name. A match holds only while its id does."""
        from streamauth.engine.engine import Engine
        from streamauth.engine.gallery import Gallery
        from streamauth.runtime.catalog import chosen_policy

        self.refresh()
        claimed = None if name is None else self._record(name)
        ids = {claimed.name: claimed.id} if claimed else self.store.people.ids()
        if name not in self._galleries or self._galleries[name][0] != ids:
            for stale in [claim for claim in self._galleries if claim is not None][:-2]:
                del self._galleries[stale]
            self._galleries.pop(name, None)  # A large one is not held twice.
            self._galleries[name] = ids, Gallery(self.roster.streams, self.roster.templates(claimed), self.rig.detector)
        return Engine(self._galleries[name][1], chosen_policy(self.settings, endless), candidates), ids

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

    def _attempt(self, name: str | None, file: File | None, watch: Callable[[Reading], None] | None) -> Result:
        from streamauth.runtime.attempt import attempt

        engine, ids = self.engine_and_ids(name)
        deadline_s = self.settings.attempt_s if file is None else math.inf
        return self._if_still_enrolled(attempt(self._source(file, engine), engine, deadline_s, watch), ids)

    def _if_still_enrolled(self, result: Result, ids: dict[str, str]) -> Result:
        if result.person is None or self.store.people.ids(result.person) == {result.person: ids.get(result.person)}:
            return result
        return replace(result, accepted=False, person=None, reason=Reason.UNKNOWN)

    def _record(self, name: str) -> Record:
        for record in self.store.people.records(canonical(name)) if is_storable(name) else []:
            return record
        name = name[:MAX_NAME_LENGTH]
        names = {record.name.casefold(): record.name for record in self.store.people.records()}
        similar = difflib.get_close_matches(name.casefold(), names, 1, 0.8)
        hint = f" Did you mean {names[similar[0]]!r}?" if similar else ""
        raise UnknownPersonError(f"Nobody named {name!r} is enrolled.{hint}")

    def _people(self, only: str | None) -> list[Person]:
        records = {record.name: record for record in self.store.people.records(only)}
        held = self.store.credentials.everyone()
        spellings = keypad_names_of(held)
        damaged = self.store.people.damaged(only)
        names = sorted({*records, *held}) if only is None else [only]
        return [
            self._person(name, records.get(name), held.get(name, Credential()), damaged[name], spellings.get(name))
            for name in names
        ]

    def _person(
        self, name: str, record: Record | None, credential: Credential, damaged: set[str], keypad_name: str | None
    ) -> Person:
        # The streams take seconds to load, so they are asked only about an enrolment that lacks something.
        damaged = damaged and damaged & {stream.name for stream in self.roster.streams}
        parts = ["templates"] * bool(damaged) + ["PIN and account"] * credential.is_damaged
        rest = (bool(credential.pin_hash), credential.account, ", ".join(parts) or None, keypad_name)
        if record is None:
            return Person(name, "", 0, 0.0, False, False, *rest)
        is_lost = bool(damaged or not record.has_sample or not record.speech_s) and self.roster.is_lost(record, damaged)
        return Person(name, record.enrolled_at, record.portraits, record.speech_s, record.has_sample, is_lost, *rest)
