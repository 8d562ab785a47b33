"""What a name has apart from its enrolment: a PIN's hash, and a Unix account."""

import json
from dataclasses import asdict, dataclass, replace

from sqlalchemy import delete, insert, select

from streamauth.errors import SettingsError
from streamauth.store.audit import Audit
from streamauth.store.database import Database, Transaction
from streamauth.store.schema import credentials


@dataclass(frozen=True)
class Credential:
    pin_hash: str | None = None
    account: str | None = None


def read_credentials(transaction: Transaction) -> dict[str, Credential]:
    return {
        name: Credential(
            **json.loads(transaction.opened(sealed, "credential", name, what=f"PIN or account of {name!r}"))
        )
        for name, sealed in transaction.connection.execute(select(credentials).order_by(credentials.c.name))
    }


def write_credential(transaction: Transaction, name: str, credential: Credential) -> None:
    for owner, other in read_credentials(transaction).items() if credential.account else []:
        if owner != name and other.account == credential.account:
            raise SettingsError(f"The account {other.account!r} is already bound to {owner!r}. Unbind it first.")
    transaction.connection.execute(delete(credentials).filter_by(name=name))
    if credential != Credential():
        sealed = transaction.cipher.seal(json.dumps(asdict(credential)).encode(), "credential", name)
        transaction.connection.execute(insert(credentials).values(name=name, sealed=sealed))


class Credentials:
    def __init__(self, database: Database, audit: Audit) -> None:
        self._database, self._audit = database, audit

    def everyone(self) -> dict[str, Credential]:
        if not self._database.exists():
            return {}
        with self._database.transaction() as transaction:
            return read_credentials(transaction)

    def change(self, name: str, action: str, **fields: str | None) -> None:
        with self._database.transaction(write=True) as transaction:
            write_credential(
                transaction, name, replace(read_credentials(transaction).get(name, Credential()), **fields)
            )
            self._audit.add(transaction, action, name)
