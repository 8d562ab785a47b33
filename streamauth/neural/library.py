"""The models in a folder, and the record that makes a missing one an error rather than a quiet downgrade."""

import hashlib
import json
import logging
from pathlib import Path

from pydantic import TypeAdapter

from streamauth.errors import SettingsError
from streamauth.home import Home, write_private
from streamauth.neural.cards import Model, read_card, shipped_cards
from streamauth.settings import Settings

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
        self._key = str(self.folder) if self._is_named else _DEFAULT

    def _record(self) -> dict[str, list[str]]:
        try:
            return _RECORD.validate_json(self._record_path.read_bytes()) if self._record_path.exists() else {}
        except (OSError, ValueError) as error:
            raise SettingsError(f"The record of installed models, {self._record_path}, is damaged.") from error

    def remember(self, names: list[str]) -> None:
        """From now on the folder must hold these models. An empty list forgets it."""
        record = self._record()
        if sorted(names) != record.get(self._key, []):
            write_private(self._record_path, json.dumps(record | {self._key: sorted(names)}, indent=1).encode())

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
        if missing := set(self._record().get(self._key, [])) - {model.card.name for model in models}:
            raise SettingsError(
                f"The model {min(missing)} is missing from {self.folder}. "
                "Put it back, or run 'streamauth models forget' to go on without it."
            )
        if self._is_named and not models:
            raise SettingsError(f"There is no model with a card in {self.folder}.")
        return models
