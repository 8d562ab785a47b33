"""Export and import: everyone in one file, encrypted under a passphrase and not under the store's key."""

import base64
import json
import os
import zipfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from argon2.low_level import Type, hash_secret_raw

from streamauth.errors import StoreError
from streamauth.home import private_writer
from streamauth.store.audit import Audit
from streamauth.store.cipher import Cipher
from streamauth.store.credentials import Credential, check_accounts, read_credentials, write_credential
from streamauth.store.database import Database
from streamauth.store.people import Enrolment, enrolled_names, read_enrolment, write_enrolment

FORMAT = "streamauth export 1"
LEAST_PASSPHRASE = 12
_MAX_MEMBER_BYTES = 200_000_000


def _cipher(passphrase: str, salt: bytes) -> Cipher:
    return Cipher(hash_secret_raw(passphrase.encode(), salt, 3, 65536, 4, 32, Type.ID))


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
    if len(passphrase) < LEAST_PASSPHRASE:
        raise StoreError(f"The passphrase must have at least {LEAST_PASSPHRASE} characters.")
    if path.exists():
        raise StoreError(f"{path} exists. Choose another name, so that no earlier backup is lost.")
    salt = os.urandom(16)
    cipher = _cipher(passphrase, salt)
    audit.note("export")
    with (
        private_writer(path, overwrite=True) as file,
        zipfile.ZipFile(file, "w") as archive,
        database.transaction() as reading,
    ):
        held = read_credentials(reading)
        names = sorted({*enrolled_names(reading), *held})
        archive.writestr("format", FORMAT)
        archive.writestr("salt", salt)
        archive.writestr("count", cipher.seal(str(len(names)).encode(), "count"))
        for n, name in enumerate(names):
            enrolment, credential = read_enrolment(reading, name), asdict(held.get(name, Credential()))
            person = {"name": name, "enrolment": enrolment and _as_json(enrolment), "credential": credential}
            archive.writestr(str(n), cipher.seal(json.dumps(person).encode(), str(n)))
    return len(names)


def import_people(database: Database, audit: Audit, path: Path, passphrase: str, overwrite: bool) -> int:
    """All of them or none."""
    damaged = StoreError(f"{path} is damaged, or is not a streamauth export.")
    try:
        with zipfile.ZipFile(path) as archive:
            if any(member.file_size > _MAX_MEMBER_BYTES for member in archive.infolist()):
                raise damaged
            if archive.read("format") != FORMAT.encode():
                raise StoreError(f"{path} was exported by a newer streamauth.")
            cipher = _cipher(passphrase, archive.read("salt").ljust(16))
            if (count := cipher.open(archive.read("count"), "count")) is None:
                raise StoreError(f"The passphrase does not open {path}.")
            with database.transaction(write=True) as writing:
                taken = {*enrolled_names(writing), *read_credentials(writing)}
                for member in map(str, range(int(count))):
                    if (plain := cipher.open(archive.read(member), member)) is None:
                        raise damaged
                    person = json.loads(plain)
                    if person["name"] in taken and not overwrite:
                        raise StoreError(f"{person['name']!r} is already here. Nothing was imported; see --replace.")
                    if person["enrolment"]:
                        write_enrolment(writing, _from_json(person["enrolment"]))
                    write_credential(writing, person["name"], Credential(**person["credential"]))
                    audit.add(writing, "import", person["name"])
                check_accounts(writing)
    except (zipfile.BadZipFile, KeyError, EOFError) as error:
        raise damaged from error
    return int(count)
