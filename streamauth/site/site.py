"""One installation. Importing it loads Numba and OpenCV only once a job needs them."""

from __future__ import annotations

import difflib
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

from streamauth.core.errors import UnknownPersonError
from streamauth.core.home import Home
from streamauth.core.names import MAX_NAME_LENGTH, canonical, is_storable
from streamauth.core.settings import load_settings
from streamauth.store import Store
from streamauth.store.people import Record

if TYPE_CHECKING:
    from streamauth.engine.engine import Engine
    from streamauth.engine.gallery import Gallery
    from streamauth.engine.loop import Source
    from streamauth.liveness.words import WordChecker
    from streamauth.loading.catalog import Pipeline
    from streamauth.site.templates import TemplateStore


class Site:
    """The settings, the store and the models, each loaded once and taken up again when it changes."""

    def __init__(self, home: str | PathLike[str] | Home | None = None, **settings: Any) -> None:
        """`home` holds all state, as ``STREAMAUTH_HOME`` does. `settings` override those in its settings file."""
        self.home = home if isinstance(home, Home) else Home.locate(home)
        self._overrides, self.settings = settings, load_settings(self.home.settings, **settings)
        self.store = Store(self.home, self.settings)
        self._galleries: dict[str | None, Gallery] = {}
        self._fingerprint = self.home.fingerprint(self.settings.models)

    @cached_property
    def pipeline(self) -> Pipeline:
        from streamauth.loading.catalog import chosen_pipeline

        return chosen_pipeline(self.settings, self.home)

    @cached_property
    def templates(self) -> TemplateStore:
        from streamauth.site.templates import TemplateStore

        return TemplateStore(self.store.people, self.pipeline.streams)

    def reload(self) -> None:
        """Take up models that were installed since."""
        self._fingerprint = self.home.fingerprint(self.settings.models)
        for name in ("pipeline", "templates"):
            vars(self).pop(name, None)
        self.drop_galleries()

    def drop_galleries(self) -> None:
        """So that what was erased does not linger in memory."""
        self._galleries.clear()

    def refresh(self) -> None:
        """Take up whatever changed in the settings, calibration or models, and refuse to go on if any is lost."""
        from streamauth.loading.library import Library
        from streamauth.site.installation import check_none_is_lost, expected_models

        check_none_is_lost(self.home, noted := self.store.side_files.noted())
        if (settings := load_settings(self.home.settings, **self._overrides)) != self.settings:
            store = Store(self.home, settings)
            store.audit.actor = self.store.audit.actor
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
        return (
            not self.store.people.records()
            and self.settings.models is None
            and not any(self.home.models.glob("*.onnx"))
        )

    def known_name(self, name: str) -> str:
        """The stored spelling, for someone who is enrolled or has a PIN."""
        return canonical(name) if self.store.credentials.of(canonical(name)) else self.record(name).name

    def record(self, name: str) -> Record:
        for record in self.store.people.records(canonical(name)) if is_storable(name) else []:
            return record
        name = name[:MAX_NAME_LENGTH]
        names = {record.name.casefold(): record.name for record in self.store.people.records()}
        similar = difflib.get_close_matches(name.casefold(), names, 1, 0.8)
        hint = f" Did you mean {names[similar[0]]!r}?" if similar else ""
        raise UnknownPersonError(f"Nobody named {name!r} is enrolled.{hint}")

    def engine(self, name: str | None = None, endless: bool = False, candidates: int | None = None) -> Engine:
        """Against `name`, or everyone."""
        from streamauth.engine.engine import Engine
        from streamauth.loading.catalog import chosen_policy

        self.refresh()
        return Engine(self.gallery(name), chosen_policy(self.settings, endless), candidates)

    def gallery(self, name: str | None = None) -> Gallery:
        from streamauth.engine.gallery import Gallery

        claimed = None if name is None else self.record(name)
        ids = {claimed.name: claimed.id} if claimed else self.store.people.ids()
        if name not in self._galleries or self._galleries[name].ids != ids:
            for stale in [claim for claim in self._galleries if claim is not None][:-2]:
                del self._galleries[stale]
            self._galleries.pop(name, None)  # A large one is not held twice.
            people = self.templates.load(claimed)
            self._galleries[name] = Gallery(self.templates.streams, people, self.pipeline.detector, ids)
        return self._galleries[name]

    @cached_property
    def word_checker(self) -> WordChecker:
        from streamauth.liveness.words import WordChecker

        return WordChecker(self.settings.phrase_slots)

    def devices(self, engine: Engine | None = None) -> Source:
        from streamauth.capture.live import checked_source
        from streamauth.loading.warmup import warm_up

        source = checked_source(self.settings)
        warm_up(engine)
        return source
