"""Export and import: everyone in one file, encrypted under a passphrase and not under the store's key."""

import base64
import json
import logging
import os
import unicodedata
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from argon2.low_level import Type, hash_secret_raw

from streamauth.core.errors import StoreError
from streamauth.core.home import private_writer
from streamauth.store.audit import Audit
from streamauth.store.cipher import Cipher
from streamauth.store.credentials import Credential, check_accounts, read_credential, write_credential
from streamauth.store.database import Database
from streamauth.store.people import Enrolment, erase_person, read_enrolment, write_enrolment
from streamauth.store.spellings import check_distinct, stored_names

FORMAT = "streamauth export 1"
LEAST_PASSPHRASE = 12
_MAX_MEMBER_BYTES = 200_000_000


def _cipher(passphrase: str, salt: bytes) -> Cipher:
    return Cipher(hash_secret_raw(passphrase.encode(errors="surrogateescape"), salt, 3, 65536, 4, 32, Type.ID))


def _text(data: bytes | None) -> str | None:
    return base64.b64encode(data).decode() if data else None


def _as_json(enrolment: Enrolment) -> dict[str, Any]:
    templates = [[*key, _text(template)] for key, template in enrolment.templates.items()]
    return vars(enrolment) | {"sample": _text(enrolment.sample), "templates": templates}


def _from_json(fields: dict[str, Any]) -> Enrolment:
    templates = {(stream, version): base64.b64decode(text) for stream, version, text in fields["templates"]}
    sample = fields["sample"] and base64.b64decode(fields["sample"])
    return replace(Enrolment(**fields), sample=sample, templates=templates)


def export_people(database: Database, audit: Audit, path: Path, passphrase: str) -> int:
    """A zip of ``format``, ``salt``, a sealed ``count``, and one sealed JSON member per person, numbered from 0."""
    if len(passphrase := unicodedata.normalize("NFC", passphrase)) < LEAST_PASSPHRASE:
        raise StoreError(f"The passphrase must have at least {LEAST_PASSPHRASE} characters.")
    if path.exists():
        raise StoreError(f"{path} exists. Choose another name, so that no earlier backup is lost.")
    salt, count = os.urandom(16), 0
    cipher, names = _cipher(passphrase, salt), names_to_export(database)
    audit.note("export")
    with private_writer(path, overwrite=True) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr("format", FORMAT)
        archive.writestr("salt", salt)
        for person in _exported(database, names):
            archive.writestr(str(count), cipher.seal(json.dumps(person).encode(), str(count)))
            count += 1
        archive.writestr("count", cipher.seal(str(count).encode(), "count"))
    return count


def names_to_export(database: Database) -> list[str]:
    if database.exists():
        with database.transaction() as reading:
            if names := stored_names(reading):
                return sorted(names)
    raise StoreError(f"There is nobody to export in {database.backend.name}. Check STREAMAUTH_HOME and --store.")


def _exported(database: Database, names: list[str]) -> Iterator[dict[str, Any]]:
    """Each person in a transaction of their own, since a long one would keep SQLite's writers, and so logins, out."""
    owners: dict[str, str] = {}
    for name in names:
        with database.transaction() as reading:
            enrolment, credential = read_enrolment(reading, name), read_credential(reading, name)
        if credential.is_damaged:
            logging.getLogger("streamauth").warning("The PIN and account of %r are damaged, and are left out.", name)
        if credential.account and owners.setdefault(credential.account, name) != name:
            raise StoreError(f"The account {credential.account!r} changed hands during the export. Export again.")
        if enrolment or credential.pin_hash or credential.account:
            yield {"name": name, "enrolment": enrolment and _as_json(enrolment), "credential": credential.as_dict()}


def _unlocked(archive: zipfile.ZipFile, path: Path, passphrase: str) -> tuple[Cipher, int]:
    """The cipher and the count of people. Release 0.1.0 took the passphrase in whichever form it was typed."""
    for form in dict.fromkeys([*(unicodedata.normalize(f, passphrase) for f in ("NFC", "NFD")), passphrase]):
        cipher = _cipher(form, archive.read("salt").ljust(16))
        if (count := cipher.open(archive.read("count"), "count")) is not None:
            return cipher, int(count)
    raise StoreError(f"The passphrase does not open {path}.")


def import_people(database: Database, audit: Audit, path: Path, passphrase: str, overwrite: bool) -> int:
    """All of them or none. Nothing is left of someone who is overwritten, for the export may mean another person."""
    damaged = StoreError(f"{path} is damaged, or is not a streamauth export.")
    try:
        with zipfile.ZipFile(path) as archive:
            if any(member.file_size > _MAX_MEMBER_BYTES for member in archive.infolist()):
                raise damaged
            if archive.read("format") != FORMAT.encode():
                raise StoreError(f"{path} was exported by a newer streamauth.")
            cipher, count = _unlocked(archive, path, passphrase)
            with database.transaction(write=True, may_create=True) as writing:
                taken, imported = stored_names(writing), set()
                for member in map(str, range(count)):
                    if (plain := cipher.open(archive.read(member), member)) is None:
                        raise damaged
                    person = json.loads(plain)
                    imported.add(name := person["name"])
                    if name in taken and not overwrite:
                        raise StoreError(f"{name!r} is already here. Nothing was imported; see --replace.")
                    erase_person(writing, name)
                    if person["enrolment"]:
                        write_enrolment(writing, _from_json(person["enrolment"]))
                    write_credential(writing, name, Credential(**person["credential"]))
                    audit.add(writing, "import", name)
                others = taken - imported
                for name in sorted(imported - taken):
                    check_distinct(name, others)
                check_accounts(writing)
    except (zipfile.BadZipFile, KeyError, EOFError) as error:
        raise damaged from error
    return count
