"""Seals everything in a store under a newer key."""

from sqlalchemy import select, update

from streamauth.store.audit import Audit
from streamauth.store.credentials import read_credentials, write_credential
from streamauth.store.database import Database, Transaction
from streamauth.store.people import enrolled_names, read_enrolment, write_enrolment
from streamauth.store.schema import audit, credentials, key_check


def rotate_key(database: Database, log: Audit) -> None:
    """To the last key in the key file, or to a new one if that is the one in use. Old keys stay in the file."""
    with database.transaction(write=True) as old:
        if database.keys.ciphers()[-1].open(old.cipher.seal(b"")) is not None:
            database.keys.add()
        new = Transaction(old.connection, database.keys.ciphers()[-1])
        for name in enrolled_names(old):
            if enrolment := read_enrolment(old, name):
                write_enrolment(new, enrolment)
        held = read_credentials(old)
        new.connection.execute(credentials.delete())
        for name, credential in held.items():
            write_credential(new, name, credential)
        for entry_id, sealed in old.connection.execute(select(audit.c.id, audit.c.sealed)).all():
            resealed = new.cipher.seal(old.opened(sealed, "audit", what="audit log"), "audit")
            new.connection.execute(update(audit).filter_by(id=entry_id).values(sealed=resealed))
        new.connection.execute(update(key_check).values(sealed=new.cipher.seal(b"", "key check")))
        log.add(new, "rotate key")
    database.scrub()
