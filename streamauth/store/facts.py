"""Small named values that belong to the store."""

import json
from typing import Any

from sqlalchemy import delete, insert, select

from streamauth.store.database import Transaction
from streamauth.store.schema import facts


def read_fact(transaction: Transaction, name: str) -> Any:
    return json.loads(transaction.connection.scalar(select(facts.c.value).filter_by(name=name)) or "null")


def write_fact(transaction: Transaction, name: str, value: Any) -> None:
    transaction.connection.execute(delete(facts).filter_by(name=name))
    transaction.connection.execute(insert(facts).values(name=name, value=json.dumps(value)))
