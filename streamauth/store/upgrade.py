"""The part of a migration from format 1 that needs the key: the keyed hashes by which sealed rows are found."""

from sqlalchemy import bindparam, select, update

from streamauth.core.causes import cause_of
from streamauth.store.audit import opened_entry
from streamauth.store.credentials import read_credentials, write_credentials
from streamauth.store.database import Transaction
from streamauth.store.schema import audit

_PAGE = 5_000


def add_tags(transaction: Transaction) -> None:
    held = read_credentials(transaction)
    write_credentials(transaction, {name: each for name, each in held.items() if not each.is_damaged})
    page, last = select(audit.c.id, audit.c.at, audit.c.sealed).order_by(audit.c.id).limit(_PAGE), 0
    while rows := transaction.connection.execute(page.where(audit.c.id > last)).all():
        changes = []
        for last, at, sealed in rows:
            entry = opened_entry(transaction, at, sealed)
            if entry.action in ("login", "PIN"):
                entry = entry._replace(cause=cause_of(entry.outcome))
            if entry.action:  # A damaged one stays as it is.
                changes.append({"row": last, **entry.sealed(transaction)})
        if changes:
            transaction.connection.execute(update(audit).where(audit.c.id == bindparam("row")), changes)
