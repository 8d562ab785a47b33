"""Counts of failed attempts, on SQLite and on PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support import A, fail, log_in, reserved, scripted

from streamauth import DeviceError, Login, Reason
from streamauth.core.chunks import Batch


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
        tickets = pool.map(lambda n: reserved(kiosks[n % 4]), range(24))
    assert sum(not ticket.wait_s for ticket in tickets) == 5


def test_a_success_clears_the_count(site, clock):
    fail(site, times=4)
    assert log_in(scripted(site))
    fail(site, times=4)
    assert [fail(site), fail(site)] == [0, 30]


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
