"""Nothing is erased unasked, and what is lost or damaged is named."""

import json
import unicodedata

import pytest
from support import PASSPHRASE, PIN, A, B, log_in, scripted, sql
from support.models import CALIBRATION, make_model

from streamauth import Authenticator, EnrolmentError, Login, Reason, SettingsError, StoreError
from streamauth.admin import doctor
from streamauth.core.cast import clip_path
from streamauth.enrolment.saving import enroll_sample
from streamauth.loading.library import Library
from streamauth.login.pins import set_pin

VISIT = clip_path("visit")
OF_A = f"person_id = (SELECT id FROM people WHERE name = '{A}')"


def test_adding_without_the_voice_keeps_the_stored_one_until_it_is_erased(site, command):
    before, face_only = site.people()[0], Authenticator(match_voice=False, false_accept_rate=1e-3)
    speech, streams = site.templates.sample(site.record(A)).speech, set(site.record(A).versions)
    added = face_only.enroll(A, VISIT, mode="add")
    assert added.portraits > before.portraits
    assert site.templates.sample(site.record(A)).speech == pytest.approx(speech, abs=1e-4)
    assert set(site.record(A).versions) == streams
    assert site.verify(A, VISIT)
    assert "match_voice = false" in command("erase", "voices")[2]
    with pytest.raises(StoreError, match=r"voices of 2 .* erase voices"):
        doctor._retention(face_only)
    assert face_only.erase("voices", B) == [B]
    assert face_only.erase("voices") == [A]
    assert "90 days" in doctor._retention(face_only)
    for record in site.store.people.records():
        assert len(site.templates.sample(record).speech) == 0
        assert set(record.versions) == {stream.name for stream in face_only.pipeline.streams}
    assert face_only.verify(A, VISIT)
    assert all(person.needs_enrolment for person in site.people())


def test_adding_without_keeping_a_sample_keeps_the_stored_one_until_it_is_erased(fleet, command):
    site, frugal = fleet(), fleet(keep_samples=False)
    before = site.store.people.sample(site.record(A))
    frugal.enroll(A, VISIT, mode="add")
    assert site.store.people.sample(site.record(A)) == before
    with pytest.raises(StoreError, match=r"samples of 2 .* erase samples"):
        doctor._retention(frugal)
    set_pin(site.store, A, PIN)
    sql(site, "UPDATE templates SET version = 'older'")
    assert command("erase", "samples")[1] == "Erased the samples of 2.\n"
    assert sql(site, "SELECT sealed FROM samples") == []
    assert site.verify(A, VISIT)
    assert Login(site).with_pin(A, PIN)


@pytest.mark.parametrize("loss", ["emptied", "deleted"])
def test_no_store_beside_a_key_is_an_error_until_it_is_restored_or_started_again(site, typing, command, tmp_path, loss):
    def lose():
        site.home.database.write_bytes(b"") if loss == "emptied" else site.home.database.unlink()

    assert typing(PASSPHRASE, "export", tmp_path / "export")[0] == 0
    assert command("init")[0] == 2
    lose()
    assert typing("not the passphrase", "import", tmp_path / "export")[0] == 2
    for arguments in (["list"], ["identify", VISIT], ["enroll", A, VISIT], ["audit"], ["export", tmp_path / "none"]):
        status, _, errors = typing(PASSPHRASE, *arguments)
        assert (status, "is missing or empty" in errors) == (2, True)
    with pytest.raises(StoreError, match="missing or empty"):
        log_in(scripted(site))
    assert typing(PASSPHRASE, "import", tmp_path / "export")[0] == 0
    assert len(site.people()) == 2
    lose()
    assert (command("init")[0], site.people()) == (0, [])


@pytest.mark.parametrize("address", ["postgresql"], indirect=True)
def test_so_is_an_emptied_postgresql_database(address):
    site = Authenticator(store=address)
    set_pin(site.store, A, PIN)
    sql(site, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    with pytest.raises(StoreError, match="missing or empty"):
        site.people()


def test_a_mistyped_home_exports_nothing_and_makes_nothing(home, typing, command, tmp_path):
    status, _, errors = typing(PASSPHRASE, "export", tmp_path / "export")
    assert (status, "nobody to export" in errors, (tmp_path / "export").exists()) == (2, True, False)
    assert (command("key", "rotate")[0], command("unlock")[0], home.exists()) == (2, 2, False)


@pytest.mark.parametrize("forms", [("NFC", "NFD"), ("NFD", "NFC")])
def test_a_passphrase_opens_in_either_form(site, typing, tmp_path, forms):
    first, second = (unicodedata.normalize(form, "déjà vu à Zürich") for form in forms)
    assert typing(first, "export", tmp_path / "export")[0] == 0
    assert typing(second, "import", tmp_path / "export", "--replace")[0] == 0


def test_a_damaged_template_is_named_and_rebuilt(fleet, command):
    sql(fleet(), f"UPDATE templates SET sealed = substr(sealed, 2) WHERE {OF_A}")
    assert [(p.damaged, p.needs_enrolment) for p in fleet().people()] == [("templates", False), (None, False)]
    assert "damaged templates; rebuilt at the next attempt" in command("list")[1]
    with pytest.raises(StoreError, match=f"now rebuilt.*: {A}"):
        doctor._store(fleet())
    assert log_in(scripted(fleet()), None).person == A
    assert "2 in" in doctor._store(fleet())
    assert "rebuild damaged templates" in command("audit")[1]


def test_damage_beyond_repair_stops_only_that_person(fleet, command, typing, tmp_path):
    site = fleet()
    set_pin(site.store, B, PIN)
    set_pin(site.store, A, PIN)
    sql(site, f"UPDATE templates SET sealed = substr(sealed, 2) WHERE NOT {OF_A}")
    sql(site, f"UPDATE samples SET sealed = substr(sealed, 2) WHERE NOT {OF_A}")
    sql(site, "UPDATE credentials SET sealed = substr(sealed, 2) WHERE name = :name", name=B)
    sql(site, "UPDATE audit SET sealed = substr(sealed, 2) WHERE id = 1")
    assert log_in(scripted(site), None).person == A
    assert [bool(Login(site).with_pin(name, PIN)) for name in (A, B)] == [True, False]
    with pytest.raises(EnrolmentError, match="the sample is damaged"):
        site.verify(B, clip_path("b"))
    assert "damaged templates, PIN and account; needs to enrol again" in command("list")[1]
    with pytest.raises(StoreError, match=f"must enrol again, with --replace: {B}.*PIN and account of these again: {B}"):
        doctor._store(site)
    assert [e["outcome"] for e in json.loads(command("audit", "--json")[1])][:2] == ["damaged or tampered with", "done"]
    assert command("key", "rotate")[0] == typing(PASSPHRASE, "export", tmp_path / "export")[0] == 0
    assert site.verify(A, VISIT)


def fetch(site):
    make_model(site.home.models, "voice", CALIBRATION)
    Library(site.home, site.settings).remember(["tiny-voice"])


def test_a_running_process_takes_up_a_new_model_and_keeps_it_on_record(site, command):
    running = scripted(site)
    running.warm_up()
    fetch(site)
    enroll_sample(site, A, site.templates.sample(site.record(A)), "replace")
    assert "tiny-voice" in site.record(A).versions
    assert "tiny-voice" in site.engine(A).gallery.streams[-1].name
    (site.home.models / "voice.onnx").unlink()
    with pytest.raises(SettingsError, match="tiny-voice is missing"):
        log_in(running)
    assert command("models", "forget")[0] == 0
    assert log_in(running)


def test_a_model_is_missed_even_if_its_record_is_lost_too(site, command):
    fetch(site)
    site.verify(A, VISIT)
    for path in (site.home.models / "voice.onnx", site.home.settings.with_name("models.json")):
        path.unlink()
    assert "tiny-voice is missing" in command("verify", A, VISIT)[2]
    site.home.settings.with_name("models.json").unlink()
    assert command("models", "forget")[0] == command("verify", A, VISIT)[0] == 0


def test_a_running_process_takes_up_stricter_settings_and_never_goes_on_without_them(site):
    running = scripted(site)
    assert log_in(running)
    site.home.settings.write_text("require_pin = true\n")
    site.home.calibration.write_text("{}")
    assert log_in(running).reason is Reason.NEEDS_PIN
    for path, blank in ((site.home.settings, ""), (site.home.calibration, "{}")):
        path.unlink()
        for login in (running, Login(Authenticator())):
            with pytest.raises(SettingsError, match=f"{path.name} was in use and is gone"):
                login.with_pin(A, PIN)
        path.write_text(blank)
    assert log_in(running)
