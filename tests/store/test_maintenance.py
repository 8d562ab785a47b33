"""Logins go on during an export, a rotation of the key and a removal."""

from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from sqlalchemy import select
from support import OTHER_PIN, PASSPHRASE, PIN, A, B, log_in, logged, scripted

from streamauth import Authenticator, Login, StoreError
from streamauth.admin import doctor
from streamauth.login.pins import set_pin
from streamauth.store import backends, backup, rotation, schema, turns


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    """Each of these tests would wait for a lock that it holds itself."""
    monkeypatch.setattr(backends, "LOCK_WAIT_S", 0.5)
    monkeypatch.setattr(turns, "TURN_S", 0)
    monkeypatch.setattr(rotation, "_TABLES", [table._replace(keys_at_once=1) for table in rotation._TABLES])


def test_logins_go_on_during_an_export(fleet, monkeypatch, tmp_path):
    store, seen = fleet().store, []
    monkeypatch.setattr(backup, "_AT_ONCE", 1)

    def progress(_, done, total):
        seen.append((done, total, done > 1 or log_in(scripted(fleet())).person))

    assert backup.export_people(store.database, store.audit, tmp_path / "export", PASSPHRASE, progress) == 2
    assert seen == [(1, 2, A), (2, 2, True)]


def between_turns(monkeypatch, action):
    for backend in (backends.SQLite, backends.PostgreSQL):
        monkeypatch.setattr(backend, "give_way", lambda _: action())


def assert_the_last_key_opens_everything(site):
    site.home.key.write_bytes(site.home.key.read_bytes().split()[-1])
    assert "in" in doctor._store(site)
    assert not any("damaged" in entry.outcome for entry in logged(site))
    assert Login(site).with_pin(A, PIN)


def test_logins_and_changes_go_on_during_a_rotation(fleet, monkeypatch):
    site, results = fleet(), []
    set_pin(site.store, A, PIN)

    def meanwhile():
        if len(results) < 2:
            results.append(log_in(scripted(site), None))
            set_pin(site.store, f"Guest {len(results)}", OTHER_PIN)

    between_turns(monkeypatch, meanwhile)
    ids = site.store.people.ids()
    rotation.rotate_key(site.store.database, site.store.audit)
    assert [result.person for result in results] == [A, A]
    assert site.store.people.ids() == ids  # Or an attempt under way would be refused.
    assert_the_last_key_opens_everything(site)


def test_an_interrupted_rotation_loses_nothing_and_the_next_finishes_it(fleet, monkeypatch, command):
    def interrupt():
        raise KeyboardInterrupt

    site = fleet()
    set_pin(site.store, A, PIN)
    with monkeypatch.context() as patch:
        between_turns(patch, interrupt)
        assert command("key", "rotate")[0] == 130
    assert not any(person.damaged for person in site.people())
    with pytest.raises(StoreError, match="unfinished"):
        doctor._store(site)
    keys = site.home.key.read_bytes()
    site.home.key.write_bytes(keys.split()[-1])
    with pytest.raises(StoreError, match="lacks a line"):
        site.people()
    site.home.key.write_bytes(keys)
    assert (command("key", "rotate")[0], site.home.key.read_bytes()) == (0, keys)
    assert_the_last_key_opens_everything(site)


@pytest.mark.parametrize("address", ["postgresql"], indirect=True)
def test_removing_takes_no_lock_that_a_reader_would_meet(fleet):
    with fleet().store.database.transaction() as reading:
        assert len(reading.connection.execute(select(schema.people.c.name)).all()) == 2
        fleet().remove(B)
    assert [person.name for person in fleet().people()] == [A]


def test_rotating_the_key_keeps_everything_and_shuts_out_the_old_one(fleet, command):
    running = fleet()
    set_pin(running.store, A, PIN)
    old = running.home.key.read_bytes()
    assert command("key", "add")[0] == command("key", "rotate")[0] == 0
    assert log_in(scripted(running))
    first, second = running.home.key.read_bytes().split()
    running.home.key.write_bytes(second)
    assert Login(fleet()).with_pin(A, PIN)
    assert "rotate key" in command("audit")[1]
    running.home.key.write_bytes(old)
    assert first == old.strip()
    with pytest.raises(StoreError, match="does not belong"):
        fleet().people()


def test_a_long_job_on_sqlite_waits_for_whoever_wants_the_store_and_for_nobody_else(monkeypatch):
    store, naps = Authenticator().store, []
    store.audit.note("anything")
    with ExitStack() as other:
        monkeypatch.setattr(backends, "time", SimpleNamespace(monotonic=lambda: 0, sleep=lambda _: nap()))

        def nap():
            naps.append(1)
            if len(naps) == 3:
                other.close()

        store.database.backend.give_way()
        assert not naps
        other.enter_context(store.database.transaction())
        store.database.backend.give_way()
    assert len(naps) == 4
