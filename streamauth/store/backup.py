"""Export and import, a few people at a time, so that logins go on."""

import logging
import unicodedata
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, func, select

from streamauth.core.errors import StoreError
from streamauth.core.home import private_writer
from streamauth.store.archive import Archive, Exported, read_archive, write_archive
from streamauth.store.audit import Audit
from streamauth.store.audit_search import Rename, renames
from streamauth.store.cipher import Cipher
from streamauth.store.credentials import Credential, read_credentials, write_credentials
from streamauth.store.database import Database, Transaction
from streamauth.store.people import erase_parts, erase_people, read_enrolments, write_parts
from streamauth.store.schema import people, unclaimed
from streamauth.store.spellings import check_all_distinct, stored_names
from streamauth.store.turns import Progress, in_turns

LEAST_PASSPHRASE = 12
_AT_ONCE = 16


def export_people(
    database: Database, audit: Audit, path: Path, passphrase: str, progress: Progress | None = None
) -> int:
    if len(unicodedata.normalize("NFC", passphrase)) < LEAST_PASSPHRASE:
        raise StoreError(f"The passphrase must have at least {LEAST_PASSPHRASE} characters.")
    if path.exists():
        raise StoreError(f"{path} exists. Choose another name, so that no earlier backup is lost.")
    renamed, names = _renames(database), names_to_export(database)
    audit.note("export")
    with private_writer(path, overwrite=True) as file:
        count = write_archive(file, passphrase, len(names), _exported(database, names, progress))
        if not _renames(database) <= renamed:  # They could be missing under both names.
            raise StoreError("Someone was renamed during the export. Export again.")
    return count


def _renames(database: Database) -> set[Rename]:
    return set(database.read(renames, list[Rename]()))


def names_to_export(database: Database) -> list[str]:
    if names := database.read(stored_names, set[str]()):
        return sorted(names)
    raise StoreError(f"There is nobody to export in {database.backend.name}. Check STREAMAUTH_HOME and --store.")


def _exported(database: Database, names: list[str], progress: Progress | None) -> Iterator[Exported]:
    owners: dict[tuple[str, str], str] = {}
    for start in range(0, len(names), _AT_ONCE):
        some = names[start : start + _AT_ONCE]
        with database.transaction() as reading:
            enrolments, held = read_enrolments(reading, some), read_credentials(reading, some)
        for name in some:
            credential = held.get(name, Credential())
            if credential.is_damaged:
                message = "The PIN and account of %r are damaged, and are left out."
                logging.getLogger("streamauth").warning(message, name)
            for kind, value in (("account", credential.account), ("staff number", credential.number)):
                if value and owners.setdefault((kind, value), name) != name:
                    raise StoreError(f"The {kind} {value!r} changed hands during the export. Export again.")
            if name in enrolments or credential.as_dict():
                yield Exported(name, enrolments.get(name), credential)
        if progress:
            progress("Exporting", start + len(some), len(names))


def import_people(
    database: Database, audit: Audit, path: Path, passphrase: str, overwrite: bool, progress: Progress | None = None
) -> int:
    """All of them or none. Nothing is left of someone who is overwritten, for the export may mean another person.

    Samples and templates go in first, under ids that nobody has. One short transaction then gives them to their owners.
    """
    with read_archive(path, passphrase) as archive:
        job, taken = _Import(audit, archive, overwrite, progress), set[str]()
        with suppress(StoreError):  # A lost store may be made again, and any other trouble shows below.
            taken = database.read(stored_names, set())
        if not taken:  # Nobody can be waiting, and a store that was lost stays so if this fails.
            with database.transaction(write=True, may_create=True) as only:
                for step in job.steps(taken):
                    while step(only):
                        pass
            return job.count
        turn = partial(database.transaction, write=True)
        try:
            for step in job.steps(taken):
                in_turns(database, turn, step)
            return job.count
        finally:
            with suppress(StoreError):  # Then the next import does it.
                in_turns(database, turn, partial(_sweep, unclaimed.c.job == job.id))


def _sweep(which: ColumnElement[bool], transaction: Transaction) -> bool:
    ids = transaction.connection.scalars(select(unclaimed.c.id).where(which).limit(_AT_ONCE)).all()
    erase_parts(transaction, ids)
    return len(ids) == _AT_ONCE


class _Import:
    def __init__(self, audit: Audit, archive: Archive, overwrite: bool, progress: Progress | None) -> None:
        self._audit, self._archive = audit, archive
        self._overwrite, self._progress, self.id = overwrite, progress, uuid.uuid4().hex
        self._held: dict[str, Credential] = {}
        self._rows: list[dict[str, Any]] = []
        self._cipher: Cipher | None = None

    @property
    def count(self) -> int:
        return len(self._held)

    def steps(self, taken: set[str]) -> list[Callable[[Transaction], bool]]:
        """Each is called until it returns False. The first clears away what a killed import left."""
        return [partial(_sweep, unclaimed.c.job != self.id), partial(self._stage, taken), self._publish]

    def _check_free(self, names: set[str], taken: set[str]) -> None:
        if (both := names & taken) and not self._overwrite:
            raise StoreError(f"{min(both)!r} is already here. Nothing was imported; see --replace.")

    def _stage(self, taken: set[str], transaction: Transaction) -> bool:
        self._cipher = self._cipher or transaction.cipher
        if (person := next(self._archive.people, None)) is None:
            return False
        self._check_free({person.name}, taken)
        self._held[person.name] = person.credential
        if person.enrolment:
            self._rows.append(row := write_parts(transaction, person.enrolment))
            transaction.insert(unclaimed, [{"id": row["id"], "name": person.name, "job": self.id}])
        if self._progress:
            self._progress("Importing", len(self._held), self._archive.expected)
        return True

    def _publish(self, transaction: Transaction) -> bool:
        connection, names, taken = transaction.connection, set(self._held), stored_names(transaction)
        staged = connection.scalar(select(func.count()).where(unclaimed.c.job == self.id))
        if staged != len(self._rows) or transaction.cipher != self._cipher:
            raise StoreError("Another import, a removal or a rotation of the key came between. Nothing was imported.")
        self._check_free(names, taken)
        check_all_distinct(sorted(names - taken), taken - names)
        transaction.delete(unclaimed.c.job, [self.id])
        # Overwriting the replaced samples takes long, so that is left for afterwards.
        replaced = transaction.rows(select(people.c.id, people.c.name), people.c.name, names)
        transaction.delete(people.c.name, names)
        erase_people(transaction, names)
        transaction.insert(unclaimed, [{**row._asdict(), "job": self.id} for row in replaced])
        transaction.insert(people, self._rows)
        write_credentials(transaction, self._held)
        self._audit.add_each(transaction, "import", self._held)
        return False
