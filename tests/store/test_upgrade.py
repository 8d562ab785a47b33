"""What each format stored opens whole."""

import json
import shutil
import sqlite3
import time
import unicodedata
from contextlib import closing

import pytest
from alembic import command as alembic
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy import MetaData
from sqlalchemy.exc import DBAPIError
from support import PASSPHRASE, ROOT, A, B, fail, log_in, logged, scripted, sql

from streamauth import Authenticator, Login, StoreError
from streamauth.core.cast import clip_path
from streamauth.store import backends, schema, steady

RELEASED, FORMAT_2 = ROOT / "tests/store/released", ROOT / "tests/store/format_2"
PINS = {A: "482915", "Guest": "123456", "guest": "739104"}


def installed(folder, revision, address, home):
    """That store in STREAMAUTH_HOME, or its rows in PostgreSQL tables of its format."""
    (home / "store").mkdir(parents=True)
    shutil.copy(folder / "store.key", home)
    (home / "store.key").chmod(0o600)
    if address is None:
        shutil.copy(folder / "people.db", home / "store")
        return Authenticator()
    (home / "settings.toml").write_text(f'store = "{address}"\n')
    source = sqlite3.connect(f"{(folder / 'people.db').as_uri()}?immutable=1", uri=True)
    source.row_factory = sqlite3.Row
    with closing(source), Authenticator().store.database.backend.engine.begin() as connection:
        settings, tables = Config(attributes={"connection": connection}), MetaData()
        settings.set_main_option("script_location", "streamauth.store:migrations")
        alembic.upgrade(settings, revision)
        tables.reflect(connection, only=lambda name, _: name != "alembic_version")
        for table in tables.sorted_tables:
            if rows := [dict(row) for row in source.execute(f"SELECT * FROM {table.name}")]:
                connection.execute(table.insert(), rows)
        connection.exec_driver_sql("SELECT setval('audit_id_seq', max(id)) FROM audit")
    return Authenticator()


@pytest.fixture
def released(address, home):
    return installed(RELEASED, "1", address, home)


def assert_everyone_is_there(site):
    people = [(p.name, p.portraits, p.speech_s, p.has_sample, p.account, p.damaged) for p in site.people()]
    assert people == [
        ("Guest", 0, 0, False, None, None),
        (A, 18, 4.1, True, "daemon", None),
        (B, 18, 3.9, True, None, None),
        ("guest", 0, 0, False, None, None),
    ]
    for record in site.store.people.records():
        assert len(site.templates.sample(record).portraits) == 18
    assert [site.identify(clip_path(clip)).person for clip in ("a", "b", "stranger")] == [A, B, None]
    for name, pin in PINS.items():
        assert Login(site).with_pin(name, pin).person == name
        assert Login(site).with_pin(name.upper(), pin, at_keypad=True).person == name


def test_a_released_store_opens_whole_whatever_the_date(released, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 4e9)
    assert 25 < fail(released, name=B) <= 30
    assert_everyone_is_there(released)
    assert log_in(scripted(released))
    entries = logged(released)
    actions = ["enrol", "enrol", "set PIN", "bind to daemon", "set PIN", "set PIN", *["login"] * 6, "export"]
    assert [(e.action, e.kiosk, e.actor) for e in entries[:13]] == [(action, "lobby", "admin") for action in actions]
    assert [entry.person for entry in logged(released, kiosk="lobby", outcome="refused")] == [B] * 5
    assert len(logged(released, kiosk="lobby", person=B)) == 6
    assert list(released.store.credentials.holders("account", "daemon")) == [A]
    with released.store.database.transaction() as transaction:
        assert compare_metadata(MigrationContext.configure(transaction.connection), schema.metadata) == []


def test_both_of_a_released_pair_of_names_stay_reachable(released, typing, command):
    assert typing("905172", "pin", "guest")[0] == 0
    assert "'Guest', who is already here" in typing("905172", "pin", "GUEST")[2]
    assert command("remove", "Guest")[0] == 0
    assert Login(released).with_pin("guest", "905172")


def test_a_long_log_survives_an_upgrade_by_a_kiosk_with_a_short_setting(released):
    sql(released, "UPDATE audit SET at = at - 300 * 86400 WHERE id < 5")
    Authenticator(audit_days=1).store.audit.note("something")
    assert len(logged(released)) == 14
    assert released.store.audit.retention()[0] == 301


def test_a_released_program_that_still_runs_is_shut_out_and_a_wrong_key_migrates_nothing(released):
    key = released.home.key.read_bytes()
    released.home.key.write_bytes(b"A" * 43 + b"=")
    with pytest.raises(StoreError, match="does not belong"):
        released.people()
    assert len(sql(released, "SELECT sealed FROM key_check")) == 1  # What it asks at the start of every transaction.
    released.home.key.write_bytes(key)
    released.people()
    with pytest.raises(DBAPIError):
        sql(released, "SELECT sealed FROM key_check")


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_released_export_opens_whole_in_either_form_of_its_passphrase(address, home, typing, form):
    passphrase, where = unicodedata.normalize(form, "crème brûlée à Noël"), ["--store", address] if address else []
    assert typing(passphrase, "import", RELEASED / "people.backup", *where)[:2] == (0, "Imported 4.\n")
    assert_everyone_is_there(Authenticator(store=address))


def assert_format_2_is_there(site):
    people = [(p.name, p.portraits, p.account, p.number, p.method, p.needs_pin, p.damaged) for p in site.people()]
    assert people == [
        ("Guest", 0, None, "77", "pin", False, None),
        (A, 18, "daemon", "E1042", "face-voice", True, None),
    ]
    assert len(site.templates.sample(site.record(A)).portraits) == 18
    assert log_in(scripted(site), None, pin=PINS[A]).person == A
    assert Login(site).with_pin("0077", "739104", at_keypad=True).person == "Guest"


def test_a_store_of_format_2_opens_whole(address, home, monkeypatch, command):
    site = installed(FORMAT_2, "2", address, home)
    monkeypatch.setattr(time, "time", lambda: 1e9)  # A calendar holds the steady clock back.
    monkeypatch.setattr(backends.PostgreSQL, "server_s", lambda *_: 1e9)
    monkeypatch.setattr(steady, "boot_id", lambda: "another")
    found = json.loads(command("status", "--json")[1])
    assert [(each["of"], each["name"]) for each in found["locked"]] == [("kiosk", "cellar")]
    assert [(each["name"], each["trouble"]) for each in found["kiosks"]] == [("lobby", "No camera was found.")]
    theirs = [(entry.action, entry.cause, entry.resembles) for entry in logged(site, person=A)]
    assert theirs[:3] == [("enrol", "", ""), ("login", "voice", "Before"), ("rename from Before", "", "")]
    assert_format_2_is_there(site)


def test_so_does_an_export_of_format_2(address, typing):
    where = ["--store", address] if address else []
    assert typing(PASSPHRASE, "import", FORMAT_2 / "people.backup", *where)[:2] == (0, "Imported 2.\n")
    assert_format_2_is_there(Authenticator(store=address))
