"""Export and import."""

import pytest
from support import PASSPHRASE, PIN, A, fail, sql
from support.door import enrol

from streamauth import Authenticator, SettingsError, StoreError
from streamauth.core.cast import clip_path
from streamauth.login.pins import set_pin
from streamauth.store import archive, backup, turns
from streamauth.store.backup import export_people, import_people
from streamauth.store.credentials import Credential
from streamauth.store.rotation import rotate_key


def test_export_and_import(fleet, typing, tmp_path, monkeypatch):
    path, words = tmp_path / "people.backup", "correct horse battery"
    set_pin(fleet().store, "Guest", PIN)
    before = fleet().people()
    assert typing("short", "export", path)[0] == 2
    assert typing(words, "export", path)[0] == 0
    assert typing(words, "export", path)[0] == 2
    assert A.encode() not in path.read_bytes()
    assert "already here" in typing(words, "import", path)[2]
    assert typing(words, "import", path, "--replace")[0] == 0
    monkeypatch.setenv("STREAMAUTH_HOME", str(tmp_path / "new"))
    whole = path.read_bytes()
    assert "does not open" in typing("wrong horse battery", "import", path)[2]
    path.write_bytes(whole[:-9000] + b"x" + whole[-8999:])
    assert (typing(words, "import", path)[0], Authenticator().people()) == (2, [])
    path.write_bytes(whole)
    assert typing(words, "import", path)[0] == 0
    assert Authenticator().people() == before
    assert Authenticator().verify(A, clip_path("visit"))


def test_an_import_that_would_share_an_account_changes_nothing(site, tmp_path):
    site.store.credentials.change(A, "bind", account="ada")
    export_people(site.store.database, site.store.audit, tmp_path / "all", "a long passphrase")
    other = Authenticator(tmp_path / "other")
    other.store.credentials.change("Someone", "bind", account="ada")
    with pytest.raises(SettingsError, match="cannot be bound to both"):
        import_people(other.store.database, other.store.audit, tmp_path / "all", "a long passphrase", False)
    assert [person.name for person in other.people()] == ["Someone"]


@pytest.fixture
def pair(address, tmp_path, monkeypatch):
    """A site with Ada and Bob, and the export of one with Bob and Cy. Every step of an import is a turn."""
    monkeypatch.setattr(turns, "TURN_S", 0)
    here, there = Authenticator(store=address), Authenticator(tmp_path / "there")
    enrol(here, "Ada", "Bob")
    enrol(there, "Bob", "Cy")
    there.store.credentials.change("Cy", "all", pin_hash="x", account="cy", number="7", method="pin")
    export_people(there.store.database, there.store.audit, tmp_path / "export", PASSPHRASE)

    def restore(between=lambda: None):
        monkeypatch.setattr(here.store.database.backend, "give_way", between)
        return import_people(here.store.database, here.store.audit, tmp_path / "export", PASSPHRASE, True)

    return here, restore


def parts(site):
    return [len(sql(site, f"SELECT * FROM {table}")) for table in ("people", "samples", "templates", "unclaimed")]


def test_others_can_write_during_an_import_and_see_none_of_it_until_all_is_there(pair):
    site, restore = pair
    before, seen = site.store.people.ids(), []
    assert restore(lambda: seen.append((fail(site, name="Ada"), site.store.people.ids() == before))) == 2
    assert seen == [(0, True)] * 2
    assert (parts(site), site.store.people.ids("Bob") != {"Bob": before["Bob"]}) == ([3, 3, 3, 0], True)
    assert site.store.credentials.holders("number", "7") == {"Cy": Credential("x", "cy", "7", "pin")}


@pytest.mark.parametrize("event", ["interrupt", "removal", "rotation"])
def test_an_import_that_something_comes_between_leaves_nothing(pair, event):
    def between():
        if not happened and not happened.append(event):
            if event == "interrupt":
                raise StoreError("Nothing was imported.")
            site.remove("Bob") if event == "removal" else rotate_key(site.store.database, site.store.audit)

    (site, restore), happened = pair, []
    with pytest.raises(StoreError, match="Nothing was imported"):
        restore(between)
    assert parts(site) == [1 if event == "removal" else 2] * 3 + [0]


def test_what_a_killed_import_left_goes_with_the_next(pair):
    site, restore = pair
    sql(site, "INSERT INTO unclaimed VALUES ('left', 'Somebody', 'killed')")
    sql(site, "INSERT INTO samples VALUES ('left', 'x')")
    restore()
    assert parts(site) == [3, 3, 3, 0]


def test_an_export_that_is_cut_short_anywhere_imports_nobody(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "hash_secret_raw", lambda *_: bytes(32))
    site, other, path = Authenticator(), Authenticator(tmp_path / "other"), tmp_path / "export"
    enrol(site, "Ada", "Bob")
    enrol(other, "Cy")
    export_people(site.store.database, site.store.audit, path, PASSPHRASE)
    whole = path.read_bytes()
    for size in (0, 10, 30, 100, len(whole) // 2, len(whole) - 36, len(whole) - 1):
        path.write_bytes(whole[:size])
        with pytest.raises(StoreError, match="damaged"):
            import_people(other.store.database, other.store.audit, path, PASSPHRASE, False)
    assert parts(other) == [1, 1, 1, 0]


def test_an_export_does_not_lose_someone_who_is_renamed_meanwhile(tmp_path, monkeypatch):
    monkeypatch.setattr(backup, "_AT_ONCE", 1)
    enrol(site := Authenticator(), "Ada", "Bob")

    def progress(_, done, __):
        return done == 1 and site.rename("Bob", "Abe")

    with pytest.raises(StoreError, match="Export again"):
        export_people(site.store.database, site.store.audit, tmp_path / "export", PASSPHRASE, progress)
    assert not (tmp_path / "export").exists()
