"""Whether PAM logins are switched on, for this machine and for each account."""

import json
import threading
from pathlib import Path

from streamauth.core.errors import ServiceError
from streamauth.core.home import write_private

_MACHINE = ""


class Switch:
    """A file beside the settings, since it belongs to one machine and must work while the store is away."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()

    def _off(self) -> dict[str, bool]:
        """By account, or for the machine, whether it was the administrator who switched it off."""
        try:
            return dict(json.loads(self._path.read_text("utf-8")))
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError):  # It may have said that it was off.
            return {_MACHINE: True}

    def is_on(self, account: str | None) -> bool:
        return not {_MACHINE, account} & self._off().keys()

    def off_for(self) -> list[str]:
        """The accounts, apart from the machine's own switch."""
        return sorted(self._off().keys() - {_MACHINE})

    def turn(self, on: bool, account: str | None, is_administrator: bool) -> None:
        """No `account` means the machine."""
        with self._lock:
            off, key = self._off(), account or _MACHINE
            if off.get(key) and not is_administrator:
                if on:
                    raise ServiceError("The administrator switched it off, and only they can switch it on.")
                return
            off = {other: by for other, by in off.items() if other != key} | ({} if on else {key: is_administrator})
            write_private(self._path, json.dumps(off).encode())
