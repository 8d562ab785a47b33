"""What a name has apart from its enrolment: a PIN's hash, a Unix account, a staff number and a method."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sqlalchemy import select

from streamauth.core.errors import SettingsError
from streamauth.core.methods import METHODS, Method
from streamauth.core.names import is_storable, keypad_letters, keypad_spellings, numbered_name, plain_number
from streamauth.store.audit import Audit
from streamauth.store.database import Database, Transaction
from streamauth.store.lookups import SECOND_FACTOR, Kind, has_any, most_shared, names_with
from streamauth.store.schema import credentials, lookups
from streamauth.store.spellings import check_distinct, stored_names


@dataclass(frozen=True)
class Credential:
    pin_hash: str | None = None
    account: str | None = None
    number: str | None = None
    method: Method | None = None
    """None for the site's own."""
    second_factor: bool = False
    is_damaged: bool = False
    """Then it has no PIN, account or number."""

    def as_dict(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value and key != "is_damaged"}

    @property
    def needs_pin(self) -> bool:
        """Head turns are a weaker proof of life than a phrase, so they never do alone."""
        return self.second_factor or self.method == "face-turns"

    def spellings(self, name: str) -> set[str]:
        """All that reaches this person at the keypad."""
        return keypad_spellings(name, self.account) | ({plain_number(self.number)} if self.number else set())


class Offers(NamedTuple):
    """Which ways in anybody here has."""

    pin: bool = False
    number: bool = False
    turns: bool = False


def _opened(transaction: Transaction, name: str, sealed: bytes) -> Credential:
    if plain := transaction.open(sealed, "credential", name):
        return Credential(**json.loads(plain))
    # Damage must not make a login easier.
    kept = [each for each in (*METHODS, SECOND_FACTOR) if names_with(transaction, "method", each, only=name)]
    method = next((each for each in METHODS if each in kept), None)
    return Credential(method=method, second_factor=SECOND_FACTOR in kept, is_damaged=True)


def read_credentials(transaction: Transaction, only: Collection[str] | None = None) -> dict[str, Credential]:
    rows = transaction.rows(select(credentials), credentials.c.name, only)
    return {name: _opened(transaction, name, sealed) for name, sealed in rows}


def read_credential(transaction: Transaction, name: str) -> Credential:
    return read_credentials(transaction, [name]).get(name, Credential())


def _lookups(name: str, held: Credential) -> Iterator[tuple[Kind, str | None]]:
    yield "account", held.account
    yield "number", held.number and plain_number(held.number)
    yield "method", held.method
    yield "method", SECOND_FACTOR if held.second_factor else None
    yield from (("keypad", spelling) for spelling in (held.spellings(name) if held.pin_hash else ()))


def write_credentials(transaction: Transaction, held: Mapping[str, Credential]) -> None:
    """An empty one is erased. Raises, and so undoes the transaction, if two people would share an account or number."""
    transaction.delete(credentials.c.name, held)
    transaction.delete(lookups.c.name, held)
    kept = {name: json.dumps(fields).encode() for name, each in held.items() if (fields := each.as_dict())}
    seal = transaction.cipher.seal
    transaction.insert(credentials, [{"name": name, "sealed": seal(kept[name], "credential", name)} for name in kept])
    rows = [
        {"kind": kind, "tag": transaction.tag(kind, value), "name": name}
        for name in kept
        for kind, value in _lookups(name, held[name])
        if value is not None
    ]
    transaction.insert(lookups, rows)
    for kind in {row["kind"] for row in rows} & {"account", "number"}:
        _check_unshared(transaction, "account" if kind == "account" else "number")


def _check_unshared(transaction: Transaction, kind: Kind) -> None:
    if len(names := most_shared(transaction, kind)) > 1:
        value = next((v for name in names if (v := getattr(read_credential(transaction, name), kind))), "")
        both = f"both {names[0]!r} and {names[1]!r}"
        if kind == "account":
            raise SettingsError(f"The account {value!r} cannot be bound to {both}. Unbind it first.")
        raise SettingsError(f"The staff number {value!r} cannot belong to {both}. Clear it first.")


def holders(transaction: Transaction, kind: Kind, value: str) -> dict[str, Credential]:
    """Those who have this account, staff number or spelling at the keypad."""
    held = read_credentials(transaction, names_with(transaction, kind, value))
    return {name: held[name] for name in sorted(held) if (kind, value) in _lookups(name, held[name])}


class Credentials:
    def __init__(self, database: Database, audit: Audit) -> None:
        self._database, self._audit = database, audit

    def everyone(self, only: str | None = None) -> dict[str, Credential]:
        names = None if only is None else [only]
        return self._database.read(lambda transaction: read_credentials(transaction, names), {})

    def of(self, name: str) -> Credential | None:
        return self.everyone(name).get(name) if is_storable(name) else None

    def holders(self, kind: Kind, value: str) -> dict[str, Credential]:
        return self._database.read(lambda transaction: holders(transaction, kind, value), {})

    def keypad_name(self, name: str) -> str:
        """For someone with a PIN, the shortest spelling that reaches nobody else."""
        plain = keypad_letters(name)
        return plain if plain and len(self.holders("keypad", plain)) == 1 else numbered_name(name)

    def offers(self) -> Offers:
        def read(transaction: Transaction) -> Offers:
            turns = names_with(transaction, "method", "face-turns")
            return Offers(has_any(transaction, "keypad"), has_any(transaction, "number"), bool(turns))

        return self._database.read(read, Offers())

    def change(self, name: str, action: str, **fields: Any) -> None:
        with self._database.transaction(write=True) as transaction:
            check_distinct(name, stored_names(transaction))
            write_credentials(transaction, {name: replace(read_credential(transaction, name), **fields)})
            self._audit.add(transaction, action, name)
