import os
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest
from support import A, B, clip, python, sql, wait_for, write

from streamauth import Authenticator, EnrolmentError, StoreError
from streamauth.core.cast import clip_path
from streamauth.store import backends, schema
from streamauth.store.people import Enrolment

VISIT = clip_path("visit")


def test_reading_an_empty_home_creates_nothing(home):
    assert Authenticator().people() == []
    assert not Authenticator().identify(VISIT)
    assert not home.exists()


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX file modes")
def test_everything_is_owner_only_and_the_key_lies_apart(home, tmp_path):
    before = os.umask(0)
    try:
        Authenticator().enroll(A, write(tmp_path / "a.mp4", clip()))
    finally:
        os.umask(before)
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (home, *home.rglob("*"))} == {0}
    assert Authenticator().home.key.parent != Authenticator().home.database.parent
    Authenticator().home.key.chmod(0o644)
    with pytest.raises(StoreError, match="chmod 600"):
        Authenticator().people()


def test_the_database_holds_nothing_in_the_clear(site):
    stored = site.home.database.read_bytes()
    assert b"NUMPY" not in stored
    assert b"JFIF" not in stored
    assert site.home.key.read_bytes().strip() not in stored


def test_the_migrations_make_the_schema_that_the_code_uses(site):
    from alembic.autogenerate import compare_metadata
    from alembic.migration import MigrationContext

    with site.store.database.transaction() as transaction:
        assert compare_metadata(MigrationContext.configure(transaction.connection), schema.metadata) == []


def test_an_attempt_leaves_nothing_behind(site, home):
    before = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    assert site.verify(A, VISIT)
    assert not site.identify(clip_path("stranger"))
    assert {path: path.read_bytes() for path in home.rglob("*") if path.is_file()} == before


def test_removing_erases(site):
    sealed = sql(
        site, "SELECT sealed FROM samples WHERE person_id = (SELECT id FROM people WHERE name = :name)", name=A
    )[0][0]
    site.remove(A)
    stored = site.home.database.read_bytes()
    assert A.encode() not in stored
    assert not any(sealed[n : n + 32] in stored for n in range(0, len(sealed) - 32, 20_000))
    assert [person.name for person in site.people()] == [B]
    assert not site.identify(VISIT)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE templates SET sealed = zeroblob(length(sealed))",
        "UPDATE templates SET sealed = (SELECT sealed FROM templates AS t WHERE t.stream = templates.stream "
        "AND t.person_id != templates.person_id)",
        f"UPDATE people SET name = CASE name WHEN '{A}' THEN 'x' ELSE '{A}' END",
    ],
)
def test_a_tampered_or_swapped_template_is_refused(site, statement):
    sql(site, statement)
    sql(
        site,
        "UPDATE samples SET sealed = (SELECT sealed FROM samples AS s WHERE s.person_id != samples.person_id) "
        "WHERE person_id = (SELECT id FROM people WHERE name = :name)",
        name=A,
    )
    assert not site.identify(VISIT)
    with pytest.raises(EnrolmentError, match="tampered"):
        site.verify(A, VISIT)


def test_a_missing_or_wrong_key_is_named_and_never_replaced(site):
    key = site.home.key.read_bytes()
    site.home.key.unlink()
    with pytest.raises(StoreError, match="is missing"):
        site.enroll("New", VISIT)
    assert not site.home.key.exists()
    site.home.key.touch(0o600)
    site.home.key.write_bytes(b"A" * 43 + b"=")
    with pytest.raises(StoreError, match="does not belong"):
        site.people()
    site.home.key.write_bytes(key.replace(b"\n", b"\r\n"))
    assert len(site.people()) == 2


def test_a_newer_or_damaged_store_is_left_alone(site):
    sql(site, "UPDATE alembic_version SET version_num = '99'")
    with pytest.raises(StoreError, match="newer streamauth"):
        site.people()
    site.home.database.write_bytes(b"not a database, but precious" * 100)
    with pytest.raises(StoreError, match="damaged"):
        site.enroll("New", VISIT)
    assert site.home.database.read_bytes() == b"not a database, but precious" * 100


def test_a_locked_store_is_named(site, monkeypatch):
    monkeypatch.setattr(backends, "LOCK_WAIT_S", 0.05)
    with closing(sqlite3.connect(site.home.database)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(StoreError, match="locked"):
            site.remove(A)
    assert len(site.people()) == 2


def test_a_full_disk_loses_nobody(site, monkeypatch):
    connect = backends.SQLite._connect

    def cramped(self):
        connection = connect(self)
        connection.execute("PRAGMA max_page_count = 1")  # It cannot grow.
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(backends.SQLite, "_connect", cramped)
        with pytest.raises(StoreError, match="disk is full"):
            Authenticator().enroll(A, VISIT, mode="add")
    assert Authenticator().verify(A, VISIT)


def test_killing_a_writer_loses_no_earlier_enrolment(site):
    writer = f"""
import os, time, streamauth
from streamauth.store.people import Enrolment
store = streamauth.Authenticator().store
store.audit.add = lambda *_: (print("writing", flush=True), time.sleep(60))
store.people.save(Enrolment({A!r}, 1, 1, os.urandom(20_000_000), {{}}), store.people.records({A!r})[0])
"""
    with subprocess.Popen([sys.executable, "-c", writer], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"writing"
        process.kill()
    assert site.verify(A, VISIT)


def test_two_enrolments_of_one_name_cannot_both_win(site):
    people = site.store.people
    (before,) = people.records(A)
    people.save(Enrolment(A, 1, 1, None, {}), before)
    for replaces in (before, None):
        with pytest.raises(EnrolmentError, match="Another program"):
            people.save(Enrolment(A, 1, 1, None, {}), replaces)


def test_first_writers_at_once_agree_on_one_key(home):
    code = """import sys, streamauth, streamauth.store.people as people
streamauth.Authenticator().store.people.save(people.Enrolment(sys.argv[1], 1, 1, b"x", {}), None)"""
    writers = [subprocess.Popen([sys.executable, "-c", code, name]) for name in "abcd"]
    wait_for(lambda: all(writer.poll() is not None for writer in writers))
    people = Authenticator().store.people
    assert [people.sample(record) for record in people.records()] == [b"x"] * 4


def test_state_goes_to_the_platforms_folders_by_default(tmp_path):
    if sys.platform != "linux":
        pytest.skip("checks the XDG folders")
    code = "import streamauth; home = streamauth.Authenticator().home; print(home.key, home.database)"
    found = python("-c", code, env={"HOME": str(tmp_path)}).stdout.split()
    assert found == [f"{tmp_path}/.config/streamauth/store.key", f"{tmp_path}/.local/share/streamauth/store/people.db"]
