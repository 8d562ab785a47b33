"""The audit log: logins and administrative changes, encrypted, with no biometric data and no scores."""

import getpass
import json
import os
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from sqlalchemy import delete, insert, select

from streamauth.store.database import Database, Transaction
from streamauth.store.schema import audit


@dataclass(frozen=True)
class Entry:
    time: str
    kiosk: str
    actor: str
    """The operating-system user who asked."""
    action: str
    person: str
    outcome: str


def _user() -> str:
    try:
        name = getpass.getuser()
    except (OSError, KeyError, ImportError):
        name = "unknown"
    return f"{name} (sudo from {os.environ['SUDO_USER']})" if "SUDO_USER" in os.environ else name


class Audit:
    def __init__(self, database: Database, kiosk: str, keep_days: int) -> None:
        self._database, self.kiosk, self._keep_s = database, kiosk, keep_days * 86400
        self.actor = _user()

    def add(self, transaction: Transaction, action: str, person: str | None = None, outcome: str = "done") -> None:
        """As part of the change that it records, so that neither happens without the other."""
        now = time.time()
        stamp = datetime.fromtimestamp(now, UTC).isoformat(timespec="seconds")
        entry = json.dumps(asdict(Entry(stamp, self.kiosk, self.actor, action, person or "", outcome))).encode()
        transaction.connection.execute(delete(audit).where(audit.c.at < now - self._keep_s))
        transaction.connection.execute(insert(audit).values(at=now, sealed=transaction.cipher.seal(entry, "audit")))

    def note(self, action: str, person: str | None = None, outcome: str = "done") -> None:
        with self._database.transaction(write=True) as transaction:
            self.add(transaction, action, person, outcome)

    def entries(self) -> Iterator[Entry]:
        """Oldest first."""
        if not self._database.exists():
            return
        query = select(audit.c.sealed).where(audit.c.at >= time.time() - self._keep_s).order_by(audit.c.id)
        with self._database.transaction() as transaction:
            rows = transaction.connection.scalars(query).all()
        for sealed in rows:
            yield Entry(**json.loads(transaction.opened(sealed, "audit", what="audit log")))
