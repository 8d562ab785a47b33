"""The store's key, and authenticated encryption under it."""

import base64
import binascii
import os
from contextlib import suppress
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from streamauth.errors import StoreError
from streamauth.home import write_private

_NONCE_BYTES = 12


class Cipher:
    """AES-256-GCM. A value is sealed together with where it belongs, so it cannot be moved to another place."""

    def __init__(self, key: bytes) -> None:
        self._cipher = AESGCM(key)

    @classmethod
    def from_file(cls, path: Path, create: bool) -> "Cipher":
        if create and not path.exists():
            with suppress(FileExistsError):  # Another process made it first.
                write_private(path, base64.b64encode(AESGCM.generate_key(256)) + b"\n", overwrite=False)
        if not path.exists():
            raise StoreError(f"The key {path} is missing, and the store cannot be read without it. Restore it.")
        if os.name == "posix" and path.stat().st_mode & 0o077:
            raise StoreError(f"Other users can read the key {path}. Make it owner-only (chmod 600).")
        try:
            return cls(base64.b64decode(path.read_bytes().strip(), validate=True))
        except (binascii.Error, ValueError) as error:
            raise StoreError(f"The key {path} is damaged. Restore it from a backup.") from error

    def seal(self, plain: bytes, *place: str) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, plain, "\0".join(place).encode())

    def open(self, sealed: bytes, *place: str) -> bytes | None:
        """None if the value was changed, moved, or sealed under another key."""
        try:
            return self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], "\0".join(place).encode())
        except (InvalidTag, ValueError, TypeError):
            return None
