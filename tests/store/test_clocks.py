"""Waits and the audit log, under clocks that are wrong."""

import time

import pytest
from pytest import approx
from support import fail, logged

from streamauth import Authenticator
from streamauth.store import steady

DAY, YEARS = 86400, 1e8


def set_date(monkeypatch, shift_s):
    monkeypatch.setattr(time, "time", lambda: time.time_ns() / 1e9 + shift_s)


def actions(site):
    return [entry.action for entry in logged(site)]


def test_the_real_clocks_end_a_wait(fleet, monkeypatch):
    monkeypatch.setattr("streamauth.store.counters.FIRST_WAIT_S", 0.01)
    for _ in range(7):
        time.sleep(0.05)
        assert fail(fleet()) == 0


@pytest.mark.parametrize("shift_s", [YEARS, -YEARS])
def test_a_date_that_jumps_neither_lifts_nor_lengthens_a_wait(fleet, clock, monkeypatch, shift_s):
    site = fleet()
    fail(site, times=5)
    set_date(monkeypatch, shift_s)
    clock[1] = shift_s
    assert fail(site) == approx(30)
    clock[0] += 31
    assert [fail(site), fail(site)] == approx([0, 60])
    set_date(monkeypatch, 0)
    clock[1] = 0
    assert fail(site) == approx(60)
    clock[0] += 61
    assert fail(site) == 0


@pytest.mark.parametrize("address", ["postgresql"], indirect=True)
def test_kiosks_agree_on_a_wait_whatever_their_dates_and_uptimes(fleet, clock, monkeypatch):
    def at(boot, shift_s):
        monkeypatch.setattr(steady, "boot_id", lambda: boot)
        monkeypatch.setattr(steady, "now_s", lambda: abs(shift_s) + clock[0])
        set_date(monkeypatch, shift_s)
        return fleet()

    fail(at("lobby", 5), times=5)
    clock[0] += 10
    assert fail(at("door", YEARS)) == approx(20)
    clock[0] += 10
    assert fail(at("gate", -YEARS)) == approx(10)
    clock[1] = YEARS
    assert fail(at("door", YEARS)) == approx(10)
    clock[0] += 11
    assert fail(at("lobby", 5)) == 0


def test_after_a_restart_only_the_time_since_counts(site, monkeypatch):
    fail(site, times=5)
    set_date(monkeypatch, YEARS)
    monkeypatch.setattr(steady, "boot_id", lambda: "another")
    monkeypatch.setattr(steady, "now_s", lambda: 12)
    assert fail(site) == approx(18)
    monkeypatch.setattr(steady, "now_s", lambda: 31)
    assert fail(site) == 0


def test_moving_the_store_to_a_machine_with_a_long_uptime_is_no_jump(site, monkeypatch):
    fail(site, times=5)
    monkeypatch.setattr(steady, "boot_id", lambda: "another")
    monkeypatch.setattr(steady, "now_s", lambda: YEARS)
    assert fail(site) > 0
    site.store.audit.note("moved")
    assert actions(site) == ["enrol", "enrol", "moved"]


def test_a_jump_in_time_erases_no_entry_unasked(fleet, clock, monkeypatch, command):
    set_date(monkeypatch, YEARS)
    clock[1] = YEARS
    fleet().store.audit.note("later")
    monkeypatch.setattr(steady, "boot_id", lambda: "another")
    monkeypatch.setattr(steady, "now_s", lambda: 60)
    clock[1] += YEARS
    fleet().store.audit.note("later")
    assert actions(fleet()) == ["enrol", "enrol", "later", "later"]
    assert fleet().store.audit.retention() == (90, 2)
    assert command("audit", "--prune")[1] == "Erased 2 entries.\n"
    assert actions(fleet()) == ["later", "later", "prune the log"]


def test_retention_is_the_stores_and_no_kiosk_shortens_it(fleet, clock, command):
    clock[0] += 80 * DAY
    fleet(audit_days=1).store.audit.note("short")
    assert actions(fleet()) == ["enrol", "enrol", "short"]
    clock[0] += 11 * DAY
    fleet().store.audit.note("usual")
    fleet(audit_days=365).store.audit.note("long")
    clock[0] += 200 * DAY
    fleet().store.audit.note("usual")
    assert actions(fleet()) == ["short", "usual", "long", "usual"]
    assert command("audit", "--keep-days", 30)[0] == 0
    assert actions(fleet()) == ["usual", "keep the log for 30 days"]


def test_a_new_store_takes_its_retention_from_the_settings():
    Authenticator(audit_days=7).store.audit.note("first")
    assert Authenticator().store.audit.retention() == (7, 0)
