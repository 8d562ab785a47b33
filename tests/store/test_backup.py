"""Export and import."""

import pytest
from support import PIN, A

from streamauth import Authenticator, SettingsError
from streamauth.core.cast import clip_path
from streamauth.login.pins import set_pin
from streamauth.store.backup import export_people, import_people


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


def test_an_import_that_would_share_an_account_changes_nothing(site, tmp_path):
    site.store.credentials.change(A, "bind", account="ada")
    export_people(site.store.database, site.store.audit, tmp_path / "all", "a long passphrase")
    other = Authenticator(tmp_path / "other")
    other.store.credentials.change("Someone", "bind", account="ada")
    with pytest.raises(SettingsError, match="cannot be bound to both"):
        import_people(other.store.database, other.store.audit, tmp_path / "all", "a long passphrase", False)
    assert [person.name for person in other.people()] == ["Someone"]
