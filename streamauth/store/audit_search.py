"""Reads the audit log: by person, kiosk, time and outcome, and summed up. A page at a time, so that logins go on."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, or_, select

from streamauth.core.causes import ACCEPTED, CAUSES
from streamauth.store.audit import Entry, opened_entry
from streamauth.store.database import Database, Transaction
from streamauth.store.schema import audit

RENAME_FROM, RENAMED = "rename from ", "renamed"
"""How the action of a rename's entry begins, and its outcome."""
_PAGE, _SUMMED_PAGE = 5_000, 100_000


@dataclass(frozen=True)
class Filter:
    person: str | None = None
    """Under their earlier and later names too."""
    kiosk: str | None = None
    since_s: float | None = None
    outcome: str | None = None
    """An outcome's code, the class of a refusal, ``accepted`` or ``refused``."""


class Rename(NamedTuple):
    id: int
    old: str
    new: str


class Summary(NamedTuple):
    """Counts of ``accepted`` and of each class of refusal."""

    people: dict[str, Counter[str]]
    kiosks: dict[str, Counter[str]]


def renames(transaction: Transaction) -> list[Rename]:
    query = select(audit.c.id, audit.c.at, audit.c.sealed).filter_by(outcome=transaction.tag("outcome", RENAMED))
    found = {n: opened_entry(transaction, at, sealed) for n, at, sealed in transaction.connection.execute(query)}
    return [Rename(n, e.action.removeprefix(RENAME_FROM), e.person) for n, e in sorted(found.items()) if e.person]


def _stretches(name: str, changes: list[Rename], end: int) -> Iterator[tuple[int, int, set[str]]]:
    """From which id up to which the people who ever had this name went by which names."""
    edges = [0, *(change.id for change in changes), end]
    earlier, later = [set[str]()], [set[str]()]
    for _, old, new in changes:
        later.append({new if each == old else each for each in later[-1] | {name}})
    for _, old, new in reversed(changes):
        earlier.insert(0, {old if each == new else each for each in earlier[0] | {name}})
    for span, before, after in zip(pairwise(edges), earlier, later, strict=True):
        yield *span, before | after | {name}


def _among(transaction: Transaction, column: str, *texts: str) -> ColumnElement[bool]:
    return audit.c[column].in_([transaction.tag(column, text) for text in texts])


class _Search:
    def __init__(self, database: Database, wanted: Filter) -> None:
        self.database, self.shared = database, list[ColumnElement[bool]]()
        with database.transaction() as transaction:
            self.renames, scalar = renames(transaction), transaction.connection.scalar
            first, end = scalar(select(func.min(audit.c.id))) or 0, (scalar(select(func.max(audit.c.id))) or 0) + 1
            if wanted.since_s is not None:
                self.shared.append(audit.c.at + 0 >= wanted.since_s)  # The sum keeps the pages in the order of ids.
                first = scalar(select(func.min(audit.c.id + 0)).where(audit.c.at >= wanted.since_s)) or end
            if wanted.kiosk is not None:
                self.shared.append(_among(transaction, "kiosk", wanted.kiosk))
            if wanted.outcome == "accepted":
                self.shared.append(_among(transaction, "outcome", *ACCEPTED))
            elif wanted.outcome == "refused":
                self.shared.append(audit.c.cause.is_not(None))
            elif wanted.outcome is not None:
                self.shared.append(or_(*(_among(transaction, each, wanted.outcome) for each in ("outcome", "cause"))))
            self.stretches = [
                (max(start, first), stop, [] if wanted.person is None else [_among(transaction, "person", *names)])
                for start, stop, names in _stretches(wanted.person or "", self.renames, end)
                if stop > first
            ]


def entries(database: Database, wanted: Filter = Filter()) -> Iterator[Entry]:
    """In the order in which they reached the store."""
    if not database.exists():
        return
    search = _Search(database, wanted)
    for start, stop, own in search.stretches:
        query = select(audit.c.id, audit.c.at, audit.c.sealed).where(*search.shared, *own).order_by(audit.c.id)
        while start < stop:
            with database.transaction() as transaction:
                page = query.where(audit.c.id >= start, audit.c.id < stop).limit(_PAGE)
                rows = transaction.connection.execute(page).all()
            yield from (opened_entry(transaction, at, sealed) for _, at, sealed in rows)
            start = rows[-1].id + 1 if len(rows) == _PAGE else stop


def summary(database: Database, wanted: Filter) -> Summary:
    """The database counts, and only one entry for each person and kiosk is opened. People have their latest names."""
    found = Summary(defaultdict(Counter), defaultdict(Counter))
    if not database.exists():
        return found
    search, texts = _Search(database, wanted), dict[int | None, str]({None: ""})
    for start, stop, own in search.stretches:
        later = [change for change in search.renames if change.id >= stop]
        for low in range(start, stop, _SUMMED_PAGE):
            where = [*search.shared, *own, audit.c.id >= low, audit.c.id < min(low + _SUMMED_PAGE, stop)]
            with database.transaction() as transaction:
                for name, cause, count in _counts(transaction, "person", where, texts):
                    for _, old, new in later:
                        name = new if name == old else name
                    found.people[name][cause] += count
                for name, cause, count in _counts(transaction, "kiosk", where, texts):
                    found.kiosks[name][cause] += count
    found.people.pop("", None)
    return found


def _counts(
    transaction: Transaction, by: str, where: list[ColumnElement[bool]], texts: dict[int | None, str]
) -> Iterator[tuple[str, str, int]]:
    """`texts` remembers what the tags stand for."""
    causes = {transaction.tag("cause", cause): cause for cause in CAUSES}
    is_attempt = audit.c.cause.is_not(None) | _among(transaction, "outcome", *ACCEPTED)
    groups = audit.c[by] + 0, audit.c.cause  # The sum keeps the database from walking that column's whole index.
    query = select(groups[0].label("tag"), audit.c.cause, func.count(), func.min(audit.c.id)).where(*where, is_attempt)
    rows = transaction.connection.execute(query.group_by("tag", groups[1])).all()
    examples = {tag: first for tag, _, _, first in rows if tag not in texts}
    for row in transaction.rows(select(audit), audit.c.id, examples.values()):
        entry = opened_entry(transaction, row.at, row.sealed)
        texts[getattr(row, by)] = entry.kiosk if by == "kiosk" else entry.person or entry.resembles
    for tag, cause, count, _ in rows:
        yield texts[tag], causes.get(cause, "accepted" if cause is None else "other"), count
