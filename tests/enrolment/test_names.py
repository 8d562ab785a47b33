"""Who a name means, and what a new holder of it inherits."""

import pytest
from support import OTHER_PIN, PASSPHRASE, PIN, A, B, fail

from streamauth import Authenticator, EnrolmentError, Login, UnknownPersonError
from streamauth.core.cast import clip_path
from streamauth.enrolment.saving import enroll_sample
from streamauth.login.pins import set_pin
from streamauth.store.people import Enrolment


@pytest.mark.parametrize(
    "name", ["simulated a", "Simulated\u200b A", "Simu\u00adlated A\ufe0f", "\uff33imulated A\u3164"]
)
def test_a_near_duplicate_is_refused_and_the_existing_name_given(site, typing, name):
    with pytest.raises(EnrolmentError, match=f"'{A}', who is already here"):
        site.enroll(name, clip_path("stranger"))
    assert f"'{A}', who is already here" in typing(PIN, "pin", name)[2]
    assert [person.name for person in site.people()] == [A, B]


@pytest.mark.parametrize(("first", "second"), [("I\u015f\u0131k", "IŞIK"), ("İpek", "ipek"), ("Straße", "STRASSE")])
def test_the_store_itself_refuses_one(first, second):
    store = Authenticator().store
    set_pin(store, first, PIN)
    with pytest.raises(EnrolmentError, match=first):
        store.people.save(Enrolment(second, 1, 1, None, {}), None)


@pytest.mark.parametrize("inherits", [True, False])
def test_a_new_enrolment_inherits_the_pin_account_and_counts_or_none(fleet, clock, inherits):
    site = fleet()
    set_pin(site.store, A, PIN)
    site.store.credentials.change(A, "bind", account="ada")
    fail(site, times=5)
    site.store.people.save(Enrolment(A, 1, 1, None, {}), site.record(A), inherits=inherits)
    person = site.people()[0]
    assert (person.has_pin, person.account == "ada", fail(site) > 0) == (inherits,) * 3


@pytest.fixture
def exported(tmp_path, typing, monkeypatch):
    """Fills another site, and returns its export."""

    def make(fill):
        with monkeypatch.context() as patch:
            patch.setenv("STREAMAUTH_HOME", str(tmp_path / "other"))
            fill(Authenticator().store)
            assert typing(PASSPHRASE, "export", tmp_path / "export")[0] == 0
        return tmp_path / "export"

    return make


def test_an_import_never_joins_one_persons_face_to_anothers_pin(fleet, exported, typing):
    def fill(store):
        store.people.save(Enrolment(A, 1, 1, b"someone else", {}), None)
        set_pin(store, B, OTHER_PIN)
        store.credentials.change(B, "bind", account="root")

    site = fleet()
    set_pin(site.store, A, PIN)
    site.store.credentials.change(A, "bind", account="ada")
    assert typing(PASSPHRASE, "import", exported(fill), "--replace")[0] == 0
    assert [(p.portraits, p.has_pin, p.account) for p in site.people()] == [(1, False, None), (0, True, "root")]
    assert not Login(site).with_pin(A, PIN)


def test_an_import_brings_in_no_near_duplicate(site, exported, typing):
    path = exported(lambda store: set_pin(store, A.lower(), PIN))
    assert f"'{A}', who is already here" in typing(PASSPHRASE, "import", path, "--replace")[2]
    assert len(site.people()) == 2


VISIT = clip_path("visit")


@pytest.mark.parametrize("name", ["../x", "=1+1", "<b>x</b>", "Robert'); DROP TABLE people;--", "李小龙", "[red]%s{0}"])
def test_a_name_stays_text(site, name, command):
    enroll_sample(site, name, site.templates.sample(site.record(A)), "new", twin=True)
    assert name in command("list")[1]
    assert command("verify", "--", name, VISIT)[1].startswith(f"Accepted: {name} ")
    assert command("remove", "--", name)[0] == 0


def test_one_visible_name_is_one_person(site):
    enroll_sample(site, " Zoe\u0308  Q ", site.templates.sample(site.record(A)), "new", twin=True)
    assert site.verify("Zo\u00eb Q", VISIT).person == "Zo\u00eb Q"


@pytest.mark.parametrize("name", ["", "  ", "\u200b", "a\nb", "a\x1b[2J", "x" * 201, "\udcff"])
def test_a_name_that_cannot_be_shown_is_refused(site, name):
    with pytest.raises(EnrolmentError):
        site.enroll(name, VISIT)
    with pytest.raises(UnknownPersonError):
        site.remove(name)
