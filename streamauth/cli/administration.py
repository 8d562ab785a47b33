"""``pin``, ``bind``, ``unlock``, ``audit``, ``export``, ``import`` and ``key``.

They are the administrator's because only the store's owner can read its key.
"""

import csv
import json
import sys
from argparse import Namespace
from dataclasses import asdict, astuple, fields

from streamauth.cli.common import ask_service, authenticator, print_table, secret
from streamauth.errors import SettingsError
from streamauth.login.accounts import bind_account
from streamauth.login.pins import set_pin
from streamauth.names import as_cell
from streamauth.store.audit import Entry
from streamauth.store.backup import export_people, import_people
from streamauth.store.rotation import rotate_key


def pin(options: Namespace) -> int:
    site = authenticator(options)
    if options.clear:
        set_pin(site.store, site.known_name(options.name), None)
    else:
        set_pin(site.store, options.name, secret("New PIN", twice=True))
    print(f"{'Cleared' if options.clear else 'Set'} the PIN of {options.name}.")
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
    site, is_kiosk = authenticator(options), options.name is None
    name = site.store.audit.kiosk if is_kiosk else site.known_name(options.name)
    site.store.counters.unlock(name, is_kiosk)
    print(f"Unlocked {'this kiosk' if is_kiosk else name}.")
    return 0


def audit(options: Namespace) -> int:
    entries = list(authenticator(options).store.audit.entries())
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
    count = export_people(store.database, store.audit, options.file, secret("Passphrase", twice=True))
    print(f"Exported {count} to {options.file}.")
    return 0


def import_(options: Namespace) -> int:
    store = authenticator(options).store
    print(
        f"Imported {import_people(store.database, store.audit, options.file, secret('Passphrase'), options.replace)}."
    )
    return 0


def key(options: Namespace) -> int:
    store = authenticator(options).store
    if options.action == "rotate":
        rotate_key(store.database, store.audit)
        print(f"The store is now sealed under the last key in {store.database.keys.path}. Back that file up.")
    else:
        store.audit.note("add key")
        store.database.keys.add()
        print(f"Added a key to {store.database.keys.path}. Copy that file to every kiosk, then run 'key rotate'.")
    return 0
