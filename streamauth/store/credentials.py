"""What a name has apart from its enrolment: a PIN's hash, and a Unix account."""

import json
from dataclasses import asdict, dataclass, replace

from sqlalchemy import delete, insert, select

from streamauth.errors import SettingsError
from streamauth.names import is_storable
from streamauth.store.audit import Audit
from streamauth.store.database import Database, Transaction
from streamauth.store.schema import credentials


@dataclass(frozen=True)
class Credential:
    pin_hash: str | None = None
    account: str | None = None


def read_credentials(transaction: Transaction, only: str | None = None) -> dict[str, Credential]:
    query = select(credentials).where(*([] if only is None else [credentials.c.name == only]))
    return {
        name: Credential(
            **json.loads(transaction.opened(sealed, "credential", name, what=f"PIN or account of {name!r}"))
        )
        for name, sealed in transaction.connection.execute(query.order_by(credentials.c.name))
    }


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
    if credential != Credential():
        sealed = transaction.cipher.seal(json.dumps(asdict(credential)).encode(), "credential", name)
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
            held = read_credentials(transaction, name).get(name, Credential())
            write_credential(transaction, name, replace(held, **fields))
            if fields.get("account"):
                check_accounts(transaction)
            self._audit.add(transaction, action, name)
