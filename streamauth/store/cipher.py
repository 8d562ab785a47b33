"""The store's keys, and authenticated encryption under one of them."""

import base64
import os
from contextlib import suppress
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from streamauth.core.errors import StoreError
from streamauth.core.home import write_private

_NONCE_BYTES = 12


class Cipher:
    """AES-256-GCM. A value is sealed together with where it belongs, so it cannot be moved to another place."""

    def __init__(self, key: bytes) -> None:
        self._key, self._cipher = key, AESGCM(key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cipher) and self._key == other._key

    def seal(self, plain: bytes, *place: str) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, plain, "\0".join(place).encode())

    def open(self, sealed: bytes, *place: str) -> bytes | None:
        """None if the value was changed, moved, or sealed under another key."""
        try:
            view = memoryview(sealed)
            return self._cipher.decrypt(view[:_NONCE_BYTES], view[_NONCE_BYTES:], "\0".join(place).encode())
        except (InvalidTag, ValueError, TypeError):
            return None


def _new_line() -> bytes:
    return base64.b64encode(AESGCM.generate_key(256)) + b"\n"


class KeyFile:
    """One key per line, in base 64, oldest first. The database shows which of them it is sealed under."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self) -> None:
        if not self.path.exists():
            with suppress(FileExistsError):  # Another process made it first.
                write_private(self.path, _new_line(), overwrite=False)

    def ciphers(self) -> list[Cipher]:
        if not self.path.exists():
            raise StoreError(f"The key {self.path} is missing, and the store cannot be read without it. Restore it.")
        if os.name == "posix" and self.path.stat().st_mode & 0o077:
            raise StoreError(f"Other users can read the key {self.path}. Make it owner-only (chmod 600).")
        try:
            return [Cipher(base64.b64decode(line, validate=True)) for line in self.path.read_bytes().split() or [b""]]
        except ValueError as error:
            raise StoreError(f"The key {self.path} is damaged. Restore it from a backup.") from error

    def add(self) -> None:
        self.ciphers()
        write_private(self.path, self.path.read_bytes().strip() + b"\n" + _new_line())
