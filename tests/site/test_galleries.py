"""Who is in which gallery, and what it takes to keep them so."""

from dataclasses import replace

import pytest
from support import A, B, clip, decide, log_in, scripted

from streamauth import Authenticator, EnrolmentError, Reason
from streamauth.enrolment.duplicates import DuplicateCheck
from streamauth.enrolment.recording import guided_collector, guided_sample
from streamauth.enrolment.saving import enroll_sample
from streamauth.login.methods import set_method
from streamauth.login.upkeep import Upkeep
from streamauth.site import lips


@pytest.fixture
def lenient(site):
    """The embedded face alone does not always reach the default threshold."""
    return Authenticator(false_accept_rate=2e-3)


def copy(site, name, new):
    site.store.people.save(replace(site.store.people.enrolment(site.record(name)), name=new), None)


def test_the_upkeep_loads_only_whoever_changed(site, monkeypatch):
    login, office, loaded = scripted(site), Authenticator(), []
    login.warm_up()
    upkeep, templates = Upkeep(login, is_kiosk=True), site.store.people.templates

    def counted(names, streams):
        loaded.extend([] if streams == [lips.NAME] else names)
        return templates(names, streams)

    monkeypatch.setattr(site.store.people, "templates", counted)
    upkeep.once()
    office.rename(A, "Renamed")
    copy(office, B, "Twin")
    upkeep.once()
    office.remove(B)
    upkeep.once()
    assert loaded == ["Renamed", "Twin"]
    assert (log_in(login, None).person, len(loaded), sorted(site.gallery().names)) == ("Renamed", 2, loaded)


def test_someone_whose_voice_is_not_matched_walks_up_beside_those_whose_voice_is(lenient):
    set_method(lenient, A, "face-speech")
    assert lenient.erase("voices", A) == [A]
    assert not any(person.needs_enrolment for person in lenient.people())
    assert log_in(scripted(lenient), None).person == A
    assert [decide(lenient, clip(face, "stranger"), None).person for face in ("a", "stranger")] == [A, None]
    assert decide(lenient, clip("b"), None).person == B
    assert lenient.engine().result().threshold < lenient.engine().by_face.result().threshold
    assert lenient.engine().by_face.result().threshold > lenient.engine(A).result().threshold
    set_method(lenient, A, None)
    assert lenient.people()[0].needs_enrolment


def test_a_failed_voice_does_not_get_in_as_a_twin_who_needs_none(lenient):
    copy(lenient, A, "Twin")
    set_method(lenient, "Twin", "face-speech")
    assert decide(lenient, clip("a", "stranger", seconds=3), None).reason is Reason.AMBIGUOUS


def test_enrolling_without_speech_and_still_under_one_name_only(lenient):
    set_method(lenient, "Quiet", "face-turns")
    silent = replace(clip("a", seconds=14), rate_hz=8)
    sample = guided_sample(replace(silent, sound=0 * silent.sound), guided_collector(lenient, "Quiet"), None)
    with pytest.raises(EnrolmentError, match=f"matches '{A}'"):
        enroll_sample(lenient, "Quiet", sample, "new")
    spoken = lenient.templates.sample(lenient.record(A))
    lenient.remove(A)
    assert enroll_sample(lenient, "Quiet", sample, "new").speech_s == 0
    with pytest.raises(EnrolmentError, match="matches 'Quiet'"):
        enroll_sample(lenient, A, spoken, "new")


def test_two_enrolments_of_one_person_at_once_cannot_both_win(site, monkeypatch):
    sample, theirs = site.templates.sample(site.record(A)), site.store.people.enrolment(site.record(A))
    site.remove(A)
    check = DuplicateCheck.check_is_new

    def overtaken(*given):
        check(*given)
        Authenticator().store.people.save(theirs, None)

    monkeypatch.setattr(DuplicateCheck, "check_is_new", overtaken)
    with pytest.raises(EnrolmentError, match=f"matches '{A}'"):
        enroll_sample(site, "Second", sample, "new")
    assert sorted(site.store.people.ids()) == [A, B]
