"""One installation. Importing it loads Numba and OpenCV only once a job needs them."""

from __future__ import annotations

import difflib
import threading
from dataclasses import replace
from functools import cached_property, partial
from os import PathLike
from typing import TYPE_CHECKING, Any

from streamauth.core.errors import SettingsError, UnknownPersonError
from streamauth.core.home import Home
from streamauth.core.names import MAX_NAME_LENGTH, canonical, is_storable
from streamauth.core.settings import load_settings
from streamauth.store import Store
from streamauth.store.people import Census, Record

if TYPE_CHECKING:
    from streamauth.engine.engine import Engine
    from streamauth.engine.gallery import Gallery
    from streamauth.engine.loop import Source
    from streamauth.liveness.challenge import Challenge
    from streamauth.liveness.delay import Delay
    from streamauth.liveness.words import WordChecker
    from streamauth.loading.catalog import Pipeline
    from streamauth.site.galleries import Galleries
    from streamauth.site.templates import TemplateStore


class Site:
    """The settings, the store and the models, each loaded once and taken up again when it changes."""

    def __init__(self, home: str | PathLike[str] | Home | None = None, **settings: Any) -> None:
        """`home` holds all state, as ``STREAMAUTH_HOME`` does. `settings` override those in its settings file."""
        self.home = home if isinstance(home, Home) else Home.locate(home)
        self._overrides, self.settings = settings, load_settings(self.home.settings, **settings)
        self.store = Store(self.home, self.settings)
        self._lock, self._allows_offline = threading.RLock(), False  # A kiosk's upkeep has a thread of its own.
        self._fingerprint = self.home.fingerprint(self.settings.models)

    @cached_property
    def pipeline(self) -> Pipeline:
        from streamauth.loading.catalog import chosen_pipeline

        return chosen_pipeline(self.settings, self.home)

    @cached_property
    def templates(self) -> TemplateStore:
        from streamauth.site.templates import TemplateStore

        return TemplateStore(self.store.people, self.pipeline.streams)

    @cached_property
    def galleries(self) -> Galleries:
        from streamauth.site.galleries import Galleries

        return Galleries(self.templates, self.pipeline.detector)

    def allow_offline(self) -> None:
        """For a program that logs people in."""
        self._allows_offline = True
        self.store.allow_offline()

    def reload(self) -> None:
        """Take up models that were installed since."""
        with self._lock:
            self._fingerprint = self.home.fingerprint(self.settings.models)
            for name in ("pipeline", "templates", "galleries"):
                vars(self).pop(name, None)

    def drop_galleries(self) -> None:
        """So that what was erased does not linger in memory."""
        vars(self).pop("galleries", None)

    def has_changed(self) -> bool:
        """Whether `refresh` would find other settings, calibration or models. It does not ask the store."""
        try:
            is_same = load_settings(self.home.settings, **self._overrides) == self.settings
            return not is_same or self.home.fingerprint(self.settings.models) != self._fingerprint
        except (SettingsError, OSError):
            return True

    def refresh(self) -> None:
        """Take up whatever changed in the settings, calibration or models, and refuse to go on if any is lost."""
        from streamauth.loading.library import Library
        from streamauth.site.installation import check_none_is_lost, expected_models

        check_none_is_lost(self.home, noted := self.store.side_files.noted())
        if (settings := load_settings(self.home.settings, **self._overrides)) != self.settings:
            store = Store(self.home, settings)
            store.audit.actor = self.store.audit.actor
            if self._allows_offline:
                store.allow_offline()
            with self._lock:
                self.settings, self.store, noted = settings, store, store.side_files.noted()
                vars(self).pop("word_checker", None)
                self.reload()
        expected = expected_models(Library(self.home, self.settings), self.store.side_files, noted)
        is_short = "pipeline" in vars(self) and not set(expected) <= set(self.pipeline.models)
        if is_short or self.home.fingerprint(self.settings.models) != self._fingerprint:
            self.reload()

    def note_files_in_use(self) -> None:
        from streamauth.site.installation import note_in_use

        note_in_use(self.home, self.settings, self.store.side_files, self.pipeline.models)

    def should_offer_models(self) -> bool:
        return not self.store.people.ids() and self.settings.models is None and not any(self.home.models.glob("*.onnx"))

    def known_name(self, name: str) -> str:
        """The stored spelling, for someone who is enrolled or has a PIN or a method."""
        return canonical(name) if self.store.credentials.of(canonical(name)) else self.record(name).name

    def record(self, name: str) -> Record:
        for record in self.store.people.records(canonical(name)) if is_storable(name) else []:
            return record
        name = name[:MAX_NAME_LENGTH]
        names = {other.casefold(): other for other in self.store.people.ids()}
        similar = difflib.get_close_matches(name.casefold(), names, 1, 0.8)
        hint = f" Did you mean {names[similar[0]]!r}?" if similar else ""
        raise UnknownPersonError(f"Nobody named {name!r} is enrolled.{hint}")

    def engine(self, name: str | None = None, endless: bool = False, candidates: int | None = None) -> Engine:
        """Against `name`, or everyone. An `endless` view of everyone leaves out those who are matched by face alone."""
        from streamauth.engine.engine import Engine
        from streamauth.loading.catalog import chosen_policy
        from streamauth.site.mixed import MixedEngine

        self.refresh()
        policy = chosen_policy(self.settings, endless)
        by_face = replace(policy, match_voice=False)
        with self._lock:
            if name is not None:
                record = self.record(name)
                return Engine(self.galleries.of(record), by_face if record.is_face_only else policy, candidates)
            usual, face_only = self._everyone()
        if face_only.names and not usual.names:
            return Engine(face_only, by_face, candidates)
        if face_only.names and not endless:
            return MixedEngine(usual, face_only, policy, candidates)
        return Engine(usual, policy, candidates)

    def empty_engine(self) -> Engine:
        """One that sees and hears as any other does, and matches nobody."""
        from streamauth.engine.engine import Engine
        from streamauth.engine.gallery import Gallery
        from streamauth.loading.catalog import chosen_policy

        return Engine(Gallery([], {}, self.pipeline.detector), chosen_policy(self.settings))

    def census(self) -> Census:
        """Where no voice is matched, nobody is an exception."""
        found = self.store.people.census()
        return found if self.settings.match_voice else Census(found.ids)

    def _everyone(self) -> tuple[Gallery, Gallery]:
        census = self.census()
        return self.galleries.usual(census), self.galleries.face_only(census)

    def gallery(self, name: str | None = None) -> Gallery:
        with self._lock:
            return self._everyone()[0] if name is None else self.galleries.of(self.record(name))

    def update_galleries(self) -> None:
        """Load whoever has changed, so that the next attempt need not. Any thread may call it."""
        with self._lock:
            if "galleries" in vars(self):
                self._everyone()

    @cached_property
    def word_checker(self) -> WordChecker:
        from streamauth.liveness.words import WordChecker

        return WordChecker(self.settings.phrase_slots)

    def challenge(self, engine: Engine, phrase: str, delay: Delay) -> Challenge:
        from streamauth.liveness.challenge import Challenge
        from streamauth.site.lips import lip_model_of

        checker = self.word_checker
        return Challenge(engine, checker, checker.words(phrase), delay, partial(lip_model_of, self.store.people))

    def devices(self, engine: Engine | None = None) -> Source:
        from streamauth.capture.live import checked_source
        from streamauth.loading.warmup import warm_up

        source = checked_source(self.settings)
        warm_up(engine)
        return source
