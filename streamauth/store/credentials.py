"""What a name has apart from its enrolment: a PIN's hash, and a Unix account."""

import json
from dataclasses import dataclass

from sqlalchemy import delete, insert, select

from streamauth.core.errors import SettingsError
from streamauth.core.names import is_storable, keypad_names
from streamauth.store.audit import Audit
from streamauth.store.database import Database, Transaction
from streamauth.store.schema import credentials
from streamauth.store.spellings import check_distinct, stored_names


@dataclass(frozen=True)
class Credential:
    pin_hash: str | None = None
    account: str | None = None
    is_damaged: bool = False
    """Then it has neither."""

    def as_dict(self) -> dict[str, str | None]:
        return {"pin_hash": self.pin_hash, "account": self.account}


def read_credentials(transaction: Transaction, only: str | None = None) -> dict[str, Credential]:
    query = select(credentials).where(*([] if only is None else [credentials.c.name == only]))
    held = {}
    for name, sealed in transaction.connection.execute(query.order_by(credentials.c.name)):
        plain = transaction.open(sealed, "credential", name)
        held[name] = Credential(**json.loads(plain)) if plain else Credential(is_damaged=True)
    return held


def read_credential(transaction: Transaction, name: str) -> Credential:
    return read_credentials(transaction, name).get(name, Credential())


def keypad_names_of(held: dict[str, Credential]) -> dict[str, str]:
    return keypad_names({name: credential.account for name, credential in held.items() if credential.pin_hash})


def check_accounts(transaction: Transaction) -> None:
    """Call after writing accounts. Raising undoes the transaction."""
    owners: dict[str, str] = {}
    for name, held in read_credentials(transaction).items():
        if held.account and (other := owners.setdefault(held.account, name)) != name:
            raise SettingsError(
                f"The account {held.account!r} cannot be bound to both {other!r} and {name!r}. Unbind it first."
            )


def write_credential(transaction: Transaction, name: str, credential: Credential) -> None:
    transaction.connection.execute(delete(credentials).filter_by(name=name))
    if credential.pin_hash or credential.account:
        sealed = transaction.cipher.seal(json.dumps(credential.as_dict()).encode(), "credential", name)
        transaction.connection.execute(insert(credentials).values(name=name, sealed=sealed))


class Credentials:
    def __init__(self, database: Database, audit: Audit) -> None:
        self._database, self._audit = database, audit

    def everyone(self, only: str | None = None) -> dict[str, Credential]:
        if not self._database.exists():
            return {}
        with self._database.transaction() as transaction:
            return read_credentials(transaction, only)

    def of(self, name: str) -> Credential | None:
        return self.everyone(name).get(name) if is_storable(name) else None

    def change(self, name: str, action: str, **fields: str | None) -> None:
        with self._database.transaction(write=True) as transaction:
            check_distinct(name, stored_names(transaction))
            held = read_credential(transaction, name).as_dict() | fields
            write_credential(transaction, name, Credential(held["pin_hash"], held["account"]))
            if fields.get("account"):
                check_accounts(transaction)
            self._audit.add(transaction, action, name)
