"""The store's record of the files beside it that its attempts depend on, so that losing one does not go unnoticed."""

import platform
from pathlib import Path
from typing import Any

from streamauth.store.backends import SQLite
from streamauth.store.database import Database
from streamauth.store.facts import read_fact, write_fact


class SideFiles:
    def __init__(self, database: Database, folder: Path) -> None:
        """The kiosks of a fleet each have their own, in their own `folder`."""
        self._database = database
        self._fact = "files" if isinstance(database.backend, SQLite) else f"files in {platform.node()}:{folder}"

    def has_store(self) -> bool:
        return self._database.exists()

    def noted(self) -> dict[str, Any]:
        return self._database.read(lambda transaction: read_fact(transaction, self._fact), None) or {}

    def note(self, changes: dict[str, Any]) -> None:
        with self._database.transaction(write=True, at_door=True) as transaction:
            write_fact(transaction, self._fact, (read_fact(transaction, self._fact) or {}) | changes)
