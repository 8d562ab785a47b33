"""The models in a folder, and the record that makes a missing one an error rather than a quiet downgrade."""

import hashlib
import json
import logging
from collections.abc import Iterable
from pathlib import Path

from pydantic import TypeAdapter

from streamauth.core.errors import SettingsError
from streamauth.core.home import Home, write_private
from streamauth.core.settings import Settings
from streamauth.loading.cards import Model, read_card, shipped_cards

_DEFAULT = "default"
_RECORD = TypeAdapter(dict[str, list[str]])


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Library:
    def __init__(self, home: Home, settings: Settings) -> None:
        self._is_named = settings.models is not None
        self.folder = home.models if settings.models is None else Path(settings.models).expanduser().resolve()
        # The record lies with the settings, so that it outlives the folder.
        self._record_path = home.settings.with_name("models.json")
        self.key = str(self.folder) if self._is_named else _DEFAULT

    def _record(self) -> dict[str, list[str]]:
        try:
            return _RECORD.validate_json(self._record_path.read_bytes()) if self._record_path.exists() else {}
        except (OSError, ValueError) as error:
            raise SettingsError(f"The record of installed models, {self._record_path}, is damaged.") from error

    def expected(self) -> list[str] | None:
        """None if the record does not say, or is lost."""
        return self._record().get(self.key)

    def remember(self, names: list[str]) -> None:
        """From now on the folder must hold these models, and need hold no others."""
        record = self._record()
        if sorted(names) != record.get(self.key):
            write_private(self._record_path, json.dumps(record | {self.key: sorted(names)}, indent=1).encode())

    def add(self, names: Iterable[str]) -> None:
        """From now on it must hold these as well."""
        expected = self.expected() or []
        if new := set(names) - set(expected):
            self.remember([*expected, *new])

    def present(self) -> list[Model]:
        """Every model that has a card, checked against its checksum."""
        paths = sorted(self.folder.glob("*.onnx"))
        cards = [*map(read_card, sorted(self.folder.glob("*.toml"))), *shipped_cards()] if paths else []
        models: dict[str, Model] = {}
        for path in paths:
            digest = checksum(path)
            if card := next((card for card in cards if card.sha256 == digest), None):
                if models.setdefault(card.name, Model(card, path)).card != card:
                    raise SettingsError(f"Two models in {self.folder} are both named {card.name!r}.")
            elif any(card.file == path.name for card in cards):
                raise SettingsError(f"The model {path} does not match its checksum. Fetch or copy it again.")
            else:
                logging.getLogger("streamauth").warning("The model %s has no card, so it is not used.", path)
        return list(models.values())

    def models(self) -> list[Model]:
        """The `present` ones, provided that none is missing."""
        models = self.present()
        if missing := set(self.expected() or []) - {model.card.name for model in models}:
            raise SettingsError(
                f"The model {min(missing)} is missing from {self.folder}. "
                "Put it back, or run 'streamauth models forget' to go on without it."
            )
        if self._is_named and not models:
            raise SettingsError(f"There is no model with a card in {self.folder}.")
        return models
