"""The file of an export, encrypted under a passphrase and not under the store's key.

Format 2 is a line that names it, 16 bytes of salt, and then records, each as four bytes of length (big-endian) and that
many bytes, sealed with its number. The first record is the expected count of people. Each person is a JSON record,
their sample if they have one, and a record for each template. The last record is ``null``.

Format 1 is a zip of ``format``, ``salt``, a sealed ``count``, and one sealed JSON member per person, numbered from 0.
"""

import base64
import json
import os
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from argon2.low_level import Type, hash_secret_raw

from streamauth.core.errors import StoreError
from streamauth.store.cipher import Cipher
from streamauth.store.credentials import Credential
from streamauth.store.people import Enrolment

_NAME, _SALT_BYTES = b"streamauth export ", 16
_FORMAT_1, _FORMAT_2 = _NAME + b"1", _NAME + b"2\n"
_MAX_RECORD_BYTES = 200_000_000


class Exported(NamedTuple):
    name: str
    enrolment: Enrolment | None
    credential: Credential


class Archive(NamedTuple):
    expected: int
    people: Iterator[Exported]


class _DamageError(Exception):
    pass


def _cipher(passphrase: str, salt: bytes) -> Cipher:
    return Cipher(hash_secret_raw(passphrase.encode(errors="surrogateescape"), salt, 3, 65536, 4, 32, Type.ID))


def write_archive(file: BinaryIO, passphrase: str, expected: int, people: Iterable[Exported]) -> int:
    """Returns how many there were."""
    salt, numbers, written = os.urandom(_SALT_BYTES), count(), 0
    cipher = _cipher(unicodedata.normalize("NFC", passphrase), salt)

    def write(plain: bytes) -> None:
        sealed = cipher.seal(plain, str(next(numbers)))
        file.writelines((len(sealed).to_bytes(4), sealed))

    file.write(_FORMAT_2 + salt)
    write(str(expected).encode())
    for name, made, credential in people:
        facts = made and vars(made) | {"sample": bool(made.sample), "templates": list(made.templates)}
        write(json.dumps({"name": name, "enrolment": facts, "credential": credential.as_dict()}).encode())
        for part in (*filter(None, [made.sample]), *made.templates.values()) if made else ():
            write(part)
        written += 1
    write(b"null")
    return written


@contextmanager
def read_archive(path: Path, passphrase: str) -> Iterator[Archive]:
    """Damage shows only once the reading reaches it."""
    try:
        with path.open("rb") as file:
            if (start := file.read(len(_FORMAT_2))) == _FORMAT_2:
                yield _format_2(file, path, passphrase)
            elif start.startswith(_NAME):
                raise StoreError(f"{path} was exported by a newer streamauth.")
            else:
                yield _format_1(zipfile.ZipFile(file), path, passphrase)
    except (zipfile.BadZipFile, KeyError, EOFError, _DamageError) as error:
        raise StoreError(f"{path} is damaged, or is not a streamauth export.") from error


def _unlocked(path: Path, passphrase: str, salt: bytes, sealed_count: bytes, place: str) -> tuple[Cipher, int]:
    """The cipher and the count of people. Release 0.1.0 took the passphrase in whichever form it was typed."""
    for form in dict.fromkeys([*(unicodedata.normalize(f, passphrase) for f in ("NFC", "NFD")), passphrase]):
        cipher = _cipher(form, salt.ljust(_SALT_BYTES))
        if (plain := cipher.open(sealed_count, place)) is not None:
            return cipher, int(plain)
    raise StoreError(f"The passphrase does not open {path}.")


def _opened(cipher: Cipher, sealed: bytes, number: int) -> bytes:
    if (plain := cipher.open(sealed, str(number))) is None:
        raise _DamageError
    return plain


def _person(fields: dict[str, Any], parts: Callable[[dict[str, Any]], dict[str, Any]]) -> Exported:
    made = fields["enrolment"]
    return Exported(fields["name"], made and Enrolment(**made | parts(made)), Credential(**fields["credential"]))


def _format_2(file: BinaryIO, path: Path, passphrase: str) -> Archive:
    def sealed() -> bytes:
        size = int.from_bytes(file.read(4))
        if not 0 < size <= _MAX_RECORD_BYTES or len(found := file.read(size)) < size:
            raise _DamageError
        return found

    cipher, expected = _unlocked(path, passphrase, file.read(_SALT_BYTES), sealed(), "0")
    records = (_opened(cipher, sealed(), number) for number in count(1))

    def parts(made: dict[str, Any]) -> dict[str, Any]:
        sample = next(records) if made["sample"] else None
        return {"sample": sample, "templates": {tuple(key): next(records) for key in made["templates"]}}

    return Archive(expected, (_person(fields, parts) for fields in iter(lambda: json.loads(next(records)), None)))


def _format_1(archive: zipfile.ZipFile, path: Path, passphrase: str) -> Archive:
    if (
        any(member.file_size > _MAX_RECORD_BYTES for member in archive.infolist())
        or archive.read("format") != _FORMAT_1
    ):
        raise _DamageError
    cipher, expected = _unlocked(path, passphrase, archive.read("salt"), archive.read("count"), "count")

    def parts(made: dict[str, Any]) -> dict[str, Any]:
        templates = {(stream, version): base64.b64decode(text) for stream, version, text in made["templates"]}
        return {"sample": made["sample"] and base64.b64decode(made["sample"]), "templates": templates}

    members = (json.loads(_opened(cipher, archive.read(str(n)), n)) for n in range(expected))
    return Archive(expected, (_person(fields, parts) for fields in members))
