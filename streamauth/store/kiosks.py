"""When each kiosk and service last reported, and what it said was wrong with it."""

import time
from typing import NamedTuple

from sqlalchemy import select

from streamauth.core.errors import SettingsError
from streamauth.store.audit import Audit
from streamauth.store.database import Database, Transaction
from streamauth.store.schema import kiosks


class Report(NamedTuple):
    name: str
    seen_at: float
    """By the kiosk's own calendar."""
    age_s: float
    trouble: str


def read_reports(transaction: Transaction) -> list[Report]:
    """Within a write."""
    rows = transaction.connection.execute(select(kiosks).order_by(kiosks.c.name))
    return [Report(row.name, row.seen_at, transaction.steady_s - row.steady_s, row.trouble) for row in rows.all()]


class Kiosks:
    def __init__(self, database: Database, audit: Audit) -> None:
        self._database, self._audit = database, audit

    def report(self, name: str, trouble: str) -> None:
        with self._database.transaction(write=True) as transaction:
            transaction.delete(kiosks.c.name, [name])
            times = {"seen_at": time.time(), "steady_s": transaction.steady_s}
            transaction.insert(kiosks, [{"name": name, "trouble": trouble, **times}])

    def forget(self, name: str) -> None:
        with self._database.transaction(write=True) as transaction:
            if name not in {report.name for report in read_reports(transaction)}:
                raise SettingsError(f"No kiosk named {name!r} has reported.")
            transaction.delete(kiosks.c.name, [name])
            self._audit.add(transaction, f"forget kiosk {name}")
