"""Keeps a new name from passing for one that is already in the store."""

from collections.abc import Collection, Iterable

from sqlalchemy import select, union

from streamauth.core.errors import EnrolmentError
from streamauth.core.names import folded
from streamauth.store.database import Transaction
from streamauth.store.schema import credentials, people


def stored_names(transaction: Transaction) -> set[str]:
    """Of everyone who is enrolled, or has a credential."""
    return set(transaction.connection.scalars(union(select(people.c.name), select(credentials.c.name))))


def check_distinct(name: str, taken: Collection[str]) -> None:
    """A name that is taken itself passes, so a pair from an older store stays usable."""
    if name not in taken:
        check_all_distinct([name], taken)


def check_all_distinct(names: Iterable[str], others: Collection[str]) -> None:
    by_fold = {folded(other): other for other in sorted(others, reverse=True)}
    for name in names:
        if alike := by_fold.get(folded(name)):
            raise EnrolmentError(
                f"{name!r} differs from {alike!r}, who is already here, only in case or in invisible characters. "
                "Use that spelling, or a name that tells the two apart."
            )
