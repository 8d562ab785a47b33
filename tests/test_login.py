"""Lockout, PINs, the audit log, backups and keys, on SQLite and on PostgreSQL."""

import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support import PIN, A, B, clip, fail, log_in, scripted

from streamauth import Authenticator, DeviceError, Login, Reason, SettingsError, StoreError
from streamauth.chunks import Batch
from streamauth.login.pins import set_pin
from streamauth.simulation.script import clip_path
from streamauth.store.backup import export_people, import_people
from streamauth.store.counters import Subject


def test_a_login_by_name_or_by_walking_up(fleet):
    assert log_in(scripted(fleet())).liveness_checked
    assert log_in(scripted(fleet()), None).person == A
    assert not log_in(scripted(fleet()), B)
    refused = log_in(scripted(fleet(), "intruder")).for_login()
    assert (refused["reason_code"], "score" in refused) == ("not_recognised", False)


def test_the_default_phrase_is_fresh_so_a_replay_fails(site):
    shown, replay = set(), Login(site, devices=scripted(site).source)
    assert not any(replay.run(A, lambda prompt: shown.add(prompt.phrase)) for _ in range(2))
    assert len(shown) == 2


def test_an_attempt_has_a_deadline(site):
    endless = Login(Authenticator(attempt_s=2), devices=lambda: clip(seconds=60))
    assert log_in(endless).seconds < 2.2


def test_five_failures_bring_a_growing_wait_and_fifty_an_administrator(fleet, clock, command):
    one, other = fleet(), fleet()
    fail(one, times=4)
    assert not log_in(scripted(other, "intruder"))
    assert log_in(scripted(one)).wait_s == 30
    assert log_in(scripted(one), None).reason is Reason.WAIT
    waits = []
    for _ in range(45):
        clock[0] += 3600
        assert fail(one) == 0
        waits.append(fail(other))
    assert waits[:3] == [60, 120, 240]
    clock[0] += 1e9
    assert log_in(scripted(fleet())).reason is Reason.LOCKED
    assert command("unlock", A)[0] == 0
    assert log_in(scripted(one))


def test_parallel_attempts_never_exceed_the_limit(fleet, clock):
    kiosks = [fleet() for _ in range(4)]
    with ThreadPoolExecutor(12) as pool:
        tickets = pool.map(lambda n: kiosks[n % 4].store.counters.reserve(Subject("look", A)), range(24))
    assert sum(not ticket.wait_s for ticket in tickets) == 5


def test_a_success_clears_the_count_and_an_abandoned_attempt_adds_to_it(site, clock):
    fail(site, times=4)
    assert log_in(scripted(site))
    fail(site, times=4)
    with closing(scripted(site).steps(iter(clip()), A)) as steps:
        next(steps)
    assert fail(site) == 30


def test_a_device_fault_is_not_counted(site, clock):
    def dead():
        yield from (Batch(n / 10, fault="The camera is gone.") for n in range(100))

    fail(site, times=4)
    for _ in range(3):
        with pytest.raises(DeviceError, match="camera is gone"):
            log_in(Login(site, devices=dead))
    assert log_in(scripted(site))


def test_walking_up_is_limited_per_kiosk_and_never_for_good(fleet, clock):
    lobby, door = fleet(kiosk_name="lobby"), fleet(kiosk_name="door")
    for _ in range(60):
        clock[0] += fail(lobby, "kiosk", "lobby")
        fail(lobby, "kiosk", "lobby")
    assert 0 < log_in(scripted(lobby), None).wait_s <= 300
    assert log_in(scripted(door), None)
    clock[0] += 3600
    assert [fail(lobby, "kiosk", "lobby") for _ in range(6)] == [0] * 5 + [30]


def test_an_insiders_success_gives_no_new_tries_at_walking_up(fleet, clock):
    lobby = fleet(kiosk_name="lobby")
    fail(lobby, "kiosk", "lobby", times=4)
    assert log_in(scripted(lobby), None)
    assert log_in(scripted(lobby), None)
    assert [fail(lobby, "kiosk", "lobby") for _ in range(2)] == [0, 30]


def test_a_pin_is_off_until_set_and_has_its_own_count(fleet, clock):
    site = fleet()
    assert not Login(site).with_pin(A, PIN)
    set_pin(site.store, A, PIN)
    assert site.store.credentials.everyone()[A].pin_hash.startswith("$argon2id$")
    fail(site, times=9)
    assert Login(fleet()).with_pin(A, PIN).person == A
    assert [Login(site).with_pin(A, "000000").reason for _ in range(6)] == [Reason.WRONG_PIN] * 5 + [Reason.WAIT]
    assert not Login(site).with_pin(A, PIN)


@pytest.mark.parametrize("pin", ["12345", "12345a", "", "1" * 65])
def test_a_pin_has_six_digits_or_more(site, pin):
    with pytest.raises(SettingsError):
        set_pin(site.store, A, pin)


def test_a_pin_as_the_second_factor(site):
    strict = Authenticator(require_pin=True)
    assert not log_in(scripted(strict), pin=PIN)
    set_pin(strict.store, A, PIN)
    assert log_in(scripted(strict), pin=PIN).person == A
    assert log_in(scripted(strict)).as_dict()["person"] is None
    assert not log_in(scripted(strict), pin="000000")
    assert not log_in(scripted(strict, "intruder"), pin=PIN)
    assert Login(strict).with_pin(A, PIN).reason is Reason.NEEDS_LOOK


def test_someone_with_only_a_pin_and_the_audit_log(fleet, typing, command):
    assert typing(PIN, "pin", "=Guest")[0] == 0
    assert "PIN only" in command("list")[1]
    assert typing(PIN, "login", "=Guest", "--pin")[0] == 0
    assert typing("999999", "login", "=Guest", "--pin")[0] == 1
    assert command("remove", "=Guest")[0] == 0
    assert typing(PIN, "login", "=Guest", "--pin")[0] == 1
    entries = [
        (e["action"], e["outcome"]) for e in json.loads(command("audit", "--json")[1]) if e["person"] == "=Guest"
    ]
    assert entries == [("set PIN", "done"), ("PIN", "pin"), ("PIN", "wrong_pin"), ("remove", "done")]
    assert list(csv.DictReader(io.StringIO(command("audit", "--csv")[1])))[2]["person"] == "'=Guest"


def test_enrolment_and_removal_reach_a_running_kiosk(fleet):
    running = scripted(fleet())
    assert log_in(running, None)
    fleet().remove(A)
    assert not log_in(running, None)
    fleet().enroll("Back again", clip_path("a"))
    assert log_in(running, None).person == "Back again"


def test_an_unreachable_database_refuses_without_showing_its_password(site, command):
    status, _, errors = command("verify", A, clip_path("visit"), "--store", "postgresql://kiosk:hunter2@127.0.0.1:1/x")
    assert (status, errors.count("\n"), "hunter2" in errors) == (2, 1, False)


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


def test_export_and_import(fleet, typing, tmp_path, monkeypatch):
    backup, words = tmp_path / "people.backup", "correct horse battery"
    set_pin(fleet().store, "Guest", PIN)
    before = fleet().people()
    assert typing("short", "export", backup)[0] == 2
    assert typing(words, "export", backup)[0] == 0
    assert typing(words, "export", backup)[0] == 2
    assert A.encode() not in backup.read_bytes()
    assert "already here" in typing(words, "import", backup)[2]
    assert typing(words, "import", backup, "--replace")[0] == 0
    monkeypatch.setenv("STREAMAUTH_HOME", str(tmp_path / "new"))
    whole = backup.read_bytes()
    assert "does not open" in typing("wrong horse battery", "import", backup)[2]
    backup.write_bytes(whole[:-9000] + b"x" + whole[-8999:])
    assert (typing(words, "import", backup)[0], Authenticator().people()) == (2, [])
    backup.write_bytes(whole)
    assert typing(words, "import", backup)[0] == 0
    assert Authenticator().people() == before
    assert Authenticator().verify(A, clip_path("visit"))


def test_the_demo_and_the_evaluation_never_touch_a_shared_store(site, command, tmp_path):
    site.home.settings.write_text('store = "postgresql://127.0.0.1:1/none"\n')
    (tmp_path / "m.csv").write_text(f"person,role,file\na,enroll,{clip_path('a')}\na,probe,{clip_path('visit')}\n")
    assert command("evaluate", tmp_path / "m.csv")[0] == 0
    assert command("demo", "--headless", "--store", "postgresql://127.0.0.1:1/none")[0] == 0


def test_an_import_that_would_share_an_account_changes_nothing(site, tmp_path):
    site.store.credentials.change(A, "bind", account="ada")
    export_people(site.store.database, site.store.audit, tmp_path / "all", "a long passphrase")
    other = Authenticator(tmp_path / "other")
    other.store.credentials.change("Someone", "bind", account="ada")
    with pytest.raises(SettingsError, match="cannot be bound to both"):
        import_people(other.store.database, other.store.audit, tmp_path / "all", "a long passphrase", False)
    assert [person.name for person in other.people()] == ["Someone"]
