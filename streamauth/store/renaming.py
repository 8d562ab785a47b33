"""Gives a person another name. All that is sealed is bound to the name, so it is sealed again."""

from dataclasses import replace

from streamauth.core.errors import EnrolmentError, StoreError, UnknownPersonError
from streamauth.store.audit import Audit
from streamauth.store.audit_search import RENAME_FROM, RENAMED
from streamauth.store.counters import moved_counts
from streamauth.store.credentials import read_credential, write_credentials
from streamauth.store.database import Database
from streamauth.store.people import erase_people, read_enrolment, write_enrolment
from streamauth.store.spellings import check_distinct, stored_names


def rename(database: Database, audit: Audit, old: str, new: str) -> None:
    with database.transaction(write=True) as transaction:
        taken = stored_names(transaction)
        if old not in taken:
            raise UnknownPersonError(f"Nobody named {old!r} is enrolled.")
        if new in taken:
            raise EnrolmentError(f"{new!r} is already here. Nothing was changed.")
        check_distinct(new, taken - {old})
        enrolment, held = read_enrolment(transaction, old), read_credential(transaction, old)
        if held.is_damaged:
            raise StoreError(f"The PIN and account of {old!r} are damaged. Set them again first.")
        with moved_counts(transaction, old, new, held):
            erase_people(transaction, [old])
        if enrolment:
            write_enrolment(transaction, replace(enrolment, name=new))
        write_credentials(transaction, {new: held})
        audit.add(transaction, RENAME_FROM + old, new, RENAMED)
    database.scrub()
