"""``pin``, ``method``, ``number``, ``bind``, ``unlock``, ``export``, ``import``, ``init`` and ``key``.

They are the administrator's because only the store's owner can read its key.
"""

from argparse import Namespace

from streamauth.cli.common import ask_service, authenticator, existing, progress_bars, secret
from streamauth.core.errors import SettingsError, StoreError
from streamauth.core.names import checked_name
from streamauth.login.methods import set_method, set_number
from streamauth.login.pins import set_pin
from streamauth.service.accounts import bind_account
from streamauth.site.people import list_people
from streamauth.store.backup import export_people, import_people, names_to_export
from streamauth.store.rotation import rotate_key
from streamauth.store.spellings import stored_names


def pin(options: Namespace) -> int:
    site = authenticator(options)
    if options.clear:
        set_pin(site.store, site.known_name(options.name), None)
        print(f"Cleared the PIN of {options.name}.")
        return 0
    site.store.people.check_name(name := checked_name(options.name))
    set_pin(site.store, name, secret("New PIN", twice=True))
    whose = name if site.store.people.ids(name) else f"{name}, who is not enrolled"
    typed = site.store.credentials.keypad_name(name)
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


def method(options: Namespace) -> int:
    site, chosen = authenticator(options), None if options.method == "site" else options.method
    set_method(site, name := checked_name(options.name), chosen, options.with_pin)
    (person,) = list_people(site, name)
    way = chosen or "the site's method"
    print(f"{name} now logs in by {way}{', and then their PIN' * person.needs_pin}.")
    if (person.needs_pin or chosen == "pin") and not person.has_pin:
        print("They have no PIN yet. Set one with 'streamauth pin'.")
    if chosen != "pin" and (person.needs_enrolment or not person.enrolled_at):
        print("They must enrol again, with --replace." if person.enrolled_at else "They are not enrolled yet.")
    return 0


def number(options: Namespace) -> int:
    if (options.number is None) != options.clear:
        raise SettingsError("Give either a number or --clear.")
    set_number(authenticator(options), options.name, options.number)
    print(f"{options.name} has {f'the staff number {options.number}' if options.number else 'no staff number'}.")
    return 0


def unlock(options: Namespace) -> int:
    site = authenticator(options)
    if options.name is None:
        existing(site.store).counters.unlock_kiosk(options.kiosk or site.store.audit.kiosk)
        print(f"Unlocked {options.kiosk or 'this kiosk'}.")
    elif options.kiosk:
        raise SettingsError("Give either a name or --kiosk.")
    else:
        site.store.counters.unlock(name := site.known_name(options.name))
        print(f"Unlocked {name}.")
    return 0


def export(options: Namespace) -> int:
    store = authenticator(options).store
    names_to_export(store.database)  # Before anyone types a passphrase.
    passphrase = secret("Passphrase", twice=True)
    with progress_bars() as progress:
        count = export_people(store.database, store.audit, options.file, passphrase, progress)
    print(f"Exported {count} to {options.file}.")
    return 0


def import_(options: Namespace) -> int:
    store, passphrase = authenticator(options).store, secret("Passphrase")
    with progress_bars() as progress:
        count = import_people(store.database, store.audit, options.file, passphrase, options.replace, progress)
    print(f"Imported {count}.")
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
    store = existing(authenticator(options).store)
    if options.action == "rotate":
        with progress_bars() as progress:
            rotate_key(store.database, store.audit, progress)
        print(f"The store is now sealed under the last key in {store.database.keys.path}. Back that file up.")
    else:
        store.audit.note("add key")
        store.database.keys.add()
        print(f"Added a key to {store.database.keys.path}. Copy that file to every kiosk, then run 'key rotate'.")
    return 0
