"""Logins during an outage of a real PostgreSQL server, which these tests start and stop."""

import os
import shutil
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import pytest
from support import OTHER_PIN, PIN, fail, log_in, logged, require, scripted, sql
from support.door import Door, enrol

from streamauth import Authenticator, Reason, StoreError
from streamauth.login import login as logins
from streamauth.login.pins import set_pin
from streamauth.login.upkeep import Upkeep
from streamauth.store import steady
from streamauth.store.people import read_enrolment
from streamauth.store.rotation import rotate_key


class Server:
    """It listens only on a socket in its own folder."""

    def __init__(self, programs, folder):
        self._programs, self.folder, self.is_up = programs, folder, False
        self._user = {"user": "postgres"} if os.geteuid() == 0 else {}  # It refuses to run as root.
        if self._user:
            shutil.chown(folder, "postgres")
        self._run("initdb", "-A", "trust", "-U", "tester", "-E", "UTF8", "--no-sync")

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self.folder, *arguments]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self._user)

    def start(self):
        if not self.is_up:
            self._run("pg_ctl", "-l", "log", "-o", f"-h '' -k {self.folder} -c fsync=off", "-w", "start")
        self.is_up = True

    def stop(self):
        if self.is_up:
            self._run("pg_ctl", "-m", "fast", "-w", "stop")
        self.is_up = False

    def address(self, name):
        return f"postgresql://tester@/{name}?host={self.folder}"

    def execute(self, statement):
        import psycopg

        with psycopg.connect(self.address("postgres"), autocommit=True) as connection:
            connection.execute(statement)


@pytest.fixture(scope="module")
def server():
    found = [*Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), *map(Path, filter(None, [shutil.which("pg_ctl")]))]
    require(found, "needs PostgreSQL's pg_ctl")
    with tempfile.TemporaryDirectory() as folder:
        made = Server(found[0].parent, folder)
        yield made
        made.stop()


@pytest.fixture
def database(server):
    server.start()
    server.execute(f"CREATE DATABASE {(name := f'test_{uuid.uuid4().hex}')}")
    return name


@pytest.fixture
def door(server, database, monkeypatch):
    monkeypatch.setattr(logins, "COPY_EVERY_S", 0)
    made = Door(monkeypatch, "Ada", "Bob", store=server.address(database), offline_hours=2, kiosk_name="lobby")
    set_pin(made.site.store, "Ada", PIN)
    made.office = Authenticator(store=server.address(database), kiosk_name="office")
    made.login.update_copy()
    return made


def test_it_is_off_by_default(server, database, monkeypatch, home):
    door = Door(monkeypatch, "Ada", store=server.address(database))
    assert door.look("Ada", "Ada")
    server.stop()
    with pytest.raises(StoreError, match="cannot be used"):
        door.look("Ada", "Ada")
    assert not list(home.rglob("*.db"))


def test_real_logins_go_on_and_a_kiosk_can_start_during_the_outage(server, database, site, cast):
    kiosk = lambda: Authenticator(store=server.address(database), offline_hours=2)  # noqa: E731
    with site.store.database.transaction() as transaction:
        kiosk().store.people.save(read_enrolment(transaction, "Simulated A"), None)
    kiosk().store.update_copy()
    server.stop()
    restarted = kiosk()
    restarted.pipeline, restarted.word_checker = cast.pipeline, cast.word_checker
    assert log_in(scripted(restarted), None).person == "Simulated A"
    copy = site.home.database.with_name("offline.db")
    assert (b"NUMPY" in copy.read_bytes(), copy.stat().st_size < 1e6, copy.stat().st_mode & 0o077) == (False, True, 0)


def test_lockouts_hold_on_both_sides_and_entries_are_sent_on_once(door, server):
    fail(door.office, name="Bob", times=3)
    assert not door.look("Bob")
    server.stop()
    assert door.look(None, "Ada")
    assert door.login.with_pin("ada", PIN, at_keypad=True)
    assert not door.login.with_pin("Ada", OTHER_PIN)
    assert [door.look("Bob").reason, door.look("Bob", "Bob").reason] == [Reason.OTHER_FACE, Reason.WAIT]
    for change in (lambda: door.site.remove("Ada"), lambda: set_pin(door.site.store, "Ada", OTHER_PIN)):
        with pytest.raises(StoreError, match="cannot be used"):
            change()
    copy = door.site.home.database.with_name("offline.db")
    unsent = copy.read_bytes()
    server.start()
    rotate_key(door.office.store.database, door.office.store.audit)
    door.login.update_copy()
    copy.write_bytes(unsent)  # As if the kiosk had died before it could note that they were sent.
    door.login.update_copy()
    door.site.home.key.write_bytes(door.site.home.key.read_bytes().split()[-1])
    sent = [(entry.person, entry.outcome) for entry in logged(door.office, kiosk="lobby") if "offline" in entry.action]
    assert sent == [("Ada", "match"), ("Ada", "pin"), ("Ada", "wrong_pin"), ("Bob", "other_face"), ("Bob", "wait")]
    assert sql(door.office, "SELECT failures FROM counters WHERE kind = 'look'") == [(5,)]
    door.office.store.counters.unlock("Bob")
    door.login.update_copy()
    server.stop()
    assert door.look("Bob", "Bob")
    assert [template for *_, template in door.site.store.people.templates()] == [b"template"] * 2


def test_a_removal_reaches_the_copy_while_the_store_is_up(door, server):
    door.office.remove("Ada")
    enrol(door.office, "New")
    door.login.update_copy()
    server.stop()
    assert [bool(door.look(None, face)) for face in ("Ada", "New")] == [False, True]
    assert not door.login.with_pin("Ada", PIN)
    assert b"Ada" not in door.site.home.database.with_name("offline.db").read_bytes()


def test_an_old_copy_admits_nobody_whatever_is_done_to_the_clock(door, server, monkeypatch):
    server.stop()
    date_s, uptime_s = time.time(), steady.now_s()
    for date_shift_s, uptime_shift_s, error in ((7300, 0, "older than"), (-900, 0, "date"), (0, 7300, "older than")):
        monkeypatch.setattr(time, "time", lambda shift_s=date_shift_s: date_s + shift_s)
        monkeypatch.setattr(steady, "now_s", lambda shift_s=uptime_shift_s: uptime_s + shift_s)
        with pytest.raises(StoreError, match=error):
            door.login.with_pin("Ada", PIN)


def test_a_server_that_turns_the_kiosk_away_is_no_outage(door, server, database):
    server.stop()
    assert door.look("Ada", "Ada")
    server.start()
    server.execute(f"ALTER DATABASE {database} ALLOW_CONNECTIONS false")
    with pytest.raises(StoreError, match="cannot be used"):
        door.look("Ada", "Ada")


def test_the_upkeep_tells_of_the_outage_and_switching_off_deletes_the_copy(door, server, database):
    upkeep = Upkeep(door.login, is_kiosk=True)
    server.stop()
    upkeep.once()
    assert (upkeep.is_out_of_order, upkeep.offers.pin, bool(door.look("Ada", "Ada"))) == (False, True, True)
    server.start()
    door.office.store.update_copy()
    assert not door.site.home.database.with_name("offline.db").exists()
    assert logged(door.office)[-1].action == "login (offline)"
    upkeep.once()
    assert [(e["event"], e.get("part")) for e in door.events] == [
        ("fault", "store"),
        ("login", None),
        ("recovery", "store"),
    ]
