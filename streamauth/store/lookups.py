"""Finds people by what is sealed in their credentials, through keyed hashes, so that nobody else's is opened."""

from collections.abc import Iterable
from typing import Literal

from sqlalchemy import ColumnElement, func, select

from streamauth.store.database import Transaction
from streamauth.store.schema import lookups

Kind = Literal["account", "number", "keypad", "method"]
SECOND_FACTOR = "second factor"
"""The `method` of whoever needs their PIN as well."""


def matching(transaction: Transaction, kind: Kind, values: Iterable[str]) -> ColumnElement[bool]:
    return (lookups.c.kind == kind) & lookups.c.tag.in_([transaction.tag(kind, value) for value in values])


def names_with(transaction: Transaction, kind: Kind, *values: str, only: str | None = None) -> list[str]:
    """A lead, which whoever grants anything confirms from the credential itself."""
    query = select(lookups.c.name).where(matching(transaction, kind, values))
    return sorted(transaction.connection.scalars(query if only is None else query.filter_by(name=only)))


def has_any(transaction: Transaction, kind: Kind) -> bool:
    return transaction.connection.scalar(select(lookups.c.name).filter_by(kind=kind).limit(1)) is not None


def most_shared(transaction: Transaction, kind: Kind) -> list[str]:
    """The names behind the value that most people have."""
    tags = select(lookups.c.tag).filter_by(kind=kind).group_by(lookups.c.tag).order_by(func.count().desc()).limit(1)
    query = select(lookups.c.name).filter_by(kind=kind, tag=tags.correlate(None).scalar_subquery())
    return sorted(transaction.connection.scalars(query))
