"""``pin``, ``bind``, ``unlock``, ``audit``, ``export``, ``import``, ``init`` and ``key``.

They are the administrator's because only the store's owner can read its key.
"""

import csv
import json
import sys
from argparse import Namespace
from dataclasses import asdict, astuple, fields

from streamauth.cli.common import ask_service, authenticator, print_table, secret
from streamauth.core.errors import SettingsError, StoreError
from streamauth.core.names import as_cell, checked_name
from streamauth.login.pins import set_pin
from streamauth.service.accounts import bind_account
from streamauth.store import Store
from streamauth.store.audit import Entry
from streamauth.store.backup import export_people, import_people, names_to_export
from streamauth.store.credentials import keypad_names_of
from streamauth.store.rotation import rotate_key
from streamauth.store.spellings import stored_names


def _existing(store: Store) -> Store:
    if not store.database.exists():
        raise StoreError(f"There is no store at {store.database.backend.name}. Check STREAMAUTH_HOME and --store.")
    return store


def pin(options: Namespace) -> int:
    site = authenticator(options)
    if options.clear:
        set_pin(site.store, site.known_name(options.name), None)
        print(f"Cleared the PIN of {options.name}.")
        return 0
    site.store.people.check_name(name := checked_name(options.name))
    set_pin(site.store, name, secret("New PIN", twice=True))
    whose = name if site.store.people.ids(name) else f"{name}, who is not enrolled"
    typed = keypad_names_of(site.store.credentials.everyone())[name]
    print(f"Set the PIN of {whose}. At a kiosk's keypad they type: {typed}")
    return 0


def bind(options: Namespace) -> int:
    if (options.account is None) != options.clear:
        raise SettingsError("Give either an account or --clear.")
    if options.service:
        ask_service(options, {"action": "bind", "name": options.name, "account": options.account}, 10)
    else:
        bind_account(authenticator(options), options.name, options.account)
    print(f"{options.name} may log in to {f'the account {options.account}' if options.account else 'no account'}.")
    return 0


def unlock(options: Namespace) -> int:
    site = authenticator(options)
    if options.name is None:
        _existing(site.store).counters.unlock_kiosk()
        print("Unlocked this kiosk.")
    else:
        held = site.store.credentials.of(name := site.known_name(options.name))
        site.store.counters.unlock(name, held.account if held else None)
        print(f"Unlocked {name}.")
    return 0


def audit(options: Namespace) -> int:
    store = authenticator(options).store
    if options.keep_days:
        store.audit.keep(options.keep_days)
        print(f"The store now keeps its audit log for {options.keep_days} days.")
    if options.prune:
        print(f"Erased {_existing(store).audit.prune()} entries.")
    if options.keep_days or options.prune:
        return 0
    entries = list(store.audit.entries())
    header = [field.name for field in fields(Entry)]
    if options.json:
        print(json.dumps([asdict(entry) for entry in entries]))
    elif options.csv:
        csv.writer(sys.stdout, lineterminator="\n").writerows([header, *(map(as_cell, astuple(e)) for e in entries)])
    else:
        print_table([name.capitalize() for name in header], map(astuple, entries))
    return 0


def export(options: Namespace) -> int:
    store = authenticator(options).store
    names_to_export(store.database)  # Before anyone types a passphrase.
    count = export_people(store.database, store.audit, options.file, secret("Passphrase", twice=True))
    print(f"Exported {count} to {options.file}.")
    return 0


def import_(options: Namespace) -> int:
    store = authenticator(options).store
    print(
        f"Imported {import_people(store.database, store.audit, options.file, secret('Passphrase'), options.replace)}."
    )
    return 0


def init(options: Namespace) -> int:
    store = authenticator(options).store
    with store.database.transaction(write=True, may_create=True) as transaction:
        if stored_names(transaction):
            raise StoreError(f"The store {store.database.backend.name} is in use already. Nothing was changed.")
        store.audit.add(transaction, "start a store")
    print(f"The store {store.database.backend.name} is ready, with nobody in it.")
    return 0


def key(options: Namespace) -> int:
    store = _existing(authenticator(options).store)
    if options.action == "rotate":
        rotate_key(store.database, store.audit)
        print(f"The store is now sealed under the last key in {store.database.keys.path}. Back that file up.")
    else:
        store.audit.note("add key")
        store.database.keys.add()
        print(f"Added a key to {store.database.keys.path}. Copy that file to every kiosk, then run 'key rotate'.")
    return 0
