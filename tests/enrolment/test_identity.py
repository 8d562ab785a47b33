"""A name means one person: enrolments, additions and replacements are held against who is there."""

import numpy as np
import pytest
from streamauth_assets.training.clips import Clip
from support import PIN, RATE, A, B, clip, film, sound, write

from streamauth import Authenticator, EnrolmentError, Login
from streamauth.capture.recording import read_sound
from streamauth.core.cast import clip_path
from streamauth.enrolment.collector import Collector
from streamauth.enrolment.recording import guided_sample
from streamauth.enrolment.saving import enroll_sample
from streamauth.login.pins import set_pin

VISIT, STRANGER = clip_path("visit"), clip_path("stranger")


@pytest.mark.parametrize(
    ("face", "voice", "what"),
    [("b", "b", "face and voice"), ("stranger", "a", "face"), ("a", "b", "voice")],
)
def test_an_addition_must_match_in_face_and_in_voice(site, tmp_path, face, voice, what):
    before = site.people()
    with pytest.raises(EnrolmentError, match=f"The {what} did not match '{A}'"):
        site.enroll(A, write(tmp_path / "new.mp4", clip(face, voice)), mode="add")
    assert site.people() == before


def test_a_lone_sound_is_added_only_if_it_is_theirs(site, tmp_path):
    with pytest.raises(EnrolmentError, match="The voice did not match"):
        site.enroll(A, write(tmp_path / "b.wav", clip("b"), video=None, audio="pcm_s16le"), mode="add")
    before = site.people()[0].speech_s
    assert (
        site.enroll(A, write(tmp_path / "a.wav", clip(), video=None, audio="pcm_s16le"), mode="add").speech_s > before
    )


def test_weak_streams_do_not_open_an_enrolment_to_strangers(site):
    with pytest.raises(EnrolmentError, match="did not match"):
        Authenticator(preset="paper").enroll(A, STRANGER, mode="add")
    assert Authenticator(preset="paper").enroll(A, VISIT, mode="add").has_sample


@pytest.mark.parametrize(
    ("face", "voice", "what"), [("b", "b", "faces and voices"), ("b", "a", "faces"), ("a", "b", "voices")]
)
def test_two_people_do_not_enrol_as_one(tmp_path, face, voice, what):
    files = [write(tmp_path / "one.mp4", clip()), write(tmp_path / "other.mp4", clip(face, voice))]
    with pytest.raises(EnrolmentError, match=rf"The {what} seem .* more than one person") as refusal:
        Authenticator().enroll("New", files)
    assert all(str(file) in str(refusal.value) for file in files)
    assert not Authenticator().people()


def test_a_voice_that_steps_into_a_live_enrolment_is_caught():
    speech = np.concatenate([read_sound(clip_path("a"))[: 11 * RATE], read_sound(clip_path("b"))])
    sample = guided_sample(Clip(speech, film("a"), 10), Collector(guided=True), None)
    with pytest.raises(EnrolmentError, match=r"voices .* change within the recording"):
        enroll_sample(Authenticator(), "New", sample, "new")


def test_a_face_that_steps_into_a_live_enrolment_starts_it_again():
    speech = np.concatenate([sound("a", 4), np.tile(read_sound(clip_path("b")), 2)])
    site = Authenticator()
    enroll_sample(
        site,
        "New",
        guided_sample(Clip(speech, lambda t: film("a" if t < 4 else "b")(t), 10), Collector(guided=True), None),
        "new",
    )
    assert site.verify("New", clip_path("b"))
    assert not site.verify("New", VISIT)


def test_one_person_does_not_get_two_names_unless_declared_a_twin(site, command):
    for arguments in (("Alias", VISIT), (B, VISIT, "--replace")):
        status, _, errors = command("enroll", *arguments)
        assert (status, f"matches '{A}'" in errors, "--twin" in errors) == (2, True, True)
    assert site.identify(VISIT).person == A
    assert command("enroll", "Twin", VISIT, "--twin")[0] == 0
    assert command("enroll", "Twin", clip_path("a"), "--replace")[0] == 0


@pytest.mark.parametrize(("file", "inherits"), [(VISIT, True), (STRANGER, False)])
def test_only_the_same_person_inherits_the_pin_and_the_account(site, caplog, file, inherits):
    set_pin(site.store, A, PIN)
    site.store.credentials.change(A, "bind", account="ada")
    person = site.enroll(A, file, mode="replace")
    assert (person.has_pin, person.account) == ((True, "ada") if inherits else (False, None))
    assert Login(site).with_pin(A, PIN).accepted == inherits
    assert ("are therefore erased" in caplog.text) != inherits


def test_a_replacement_that_cannot_be_compared_inherits_nothing(site, monkeypatch):
    set_pin(site.store, A, PIN)
    site.erase("samples", A)
    monkeypatch.setattr(site.pipeline.streams[0], "version", "a later one")
    assert not site.enroll(A, VISIT, mode="replace").has_pin


def test_real_people_in_one_office(shared):
    site, people = Authenticator(), [sorted(p.glob("s[ix]*.mp4")) for p in sorted((shared / "data/swapped").iterdir())]
    one, other = people[1], people[2]
    with pytest.raises(EnrolmentError, match="more than one person") as refusal:
        site.enroll("Mixed", one[:3] + other[:3])
    assert all(str(file) in str(refusal.value) for file in one[:3] + other[:3])
    site.enroll("One", one[:4])
    for stranger in people[2:6]:
        with pytest.raises(EnrolmentError, match="did not match"):
            site.enroll("One", stranger[:2], mode="add")
    with pytest.raises(EnrolmentError, match="matches 'One'"):
        site.enroll("Again", one[4:])
    site.enroll("One", one[4:], mode="add")
    site.enroll("Other", other)


def test_a_persons_own_clips_go_in_also_in_other_light(shared):
    site, clips = Authenticator(), sorted((shared / "data/talking").glob("s1*/**/*.mp4"))
    before = site.enroll("s1", [clip for clip in clips if "other-light" not in str(clip)][:8])
    after = site.enroll("s1", [clip for clip in clips if "other-light" in str(clip)][:4], mode="add")
    assert after.portraits > before.portraits
