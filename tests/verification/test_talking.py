"""Real talking faces, at the default settings. The enrolled person is in no background model."""

import csv
import shutil

import numpy as np
import pytest
from streamauth_assets.training.clips import Clip
from support import write

from streamauth import Authenticator, Reason
from streamauth.capture.recording import Recording, read_sound
from streamauth.core.reasons import MISMATCHES


@pytest.fixture(scope="module")
def talking(shared, tmp_path_factory):
    with (shared / "data/talking.csv").open() as file:
        rows = [row | {"path": shared / "data" / row["file"]} for row in csv.DictReader(file)]
    site = Authenticator(tmp_path_factory.mktemp("talking"))
    site.enroll("s1", [row["path"] for row in rows if row["role"] == "enroll"])
    return site, [row for row in rows if row["role"] == "probe"]


@pytest.mark.parametrize(("other_light", "count", "least"), [(False, 80, 0.95), (True, 15, 0.8)])
def test_the_enrolled_person_is_accepted(talking, other_light, count, least):
    site, probes = talking
    own = [row["path"] for row in probes if row["person"] == "s1" and ("other-light" in row["file"]) == other_light]
    assert len(own) == count
    assert np.mean([site.verify("s1", path).accepted for path in own]) >= least


def test_no_stranger_is_accepted(talking):
    site, probes = talking
    results = [site.identify(row["path"]) for row in probes if row["person"] != "s1"]
    assert len(results) == len([row for row in probes if row["person"] != "s1"]) >= 17
    assert {result.reason for result in results} <= {*MISMATCHES, Reason.UNSURE}


def parts(path):
    pictures = [picture.pixels for picture in Recording(path).pictures()]
    return read_sound(path), lambda time_s: pictures[min(round(time_s * 25), len(pictures) - 1)]


def halves_accepted(site, probes):
    """The studio's strangers whose face passes with the enrolled voice, and those whose voice passes with the face."""
    (voice, face), faces, voices = parts(probes[0]["path"]), set(), set()
    for row in (row for row in probes if row["person"][0] in "su" and row["person"] != "s1"):
        other_voice, other_face = parts(row["path"])
        for mixed, passed in ((Clip(voice, other_face), faces), (Clip(other_voice, face), voices)):
            engine = site.engine("s1")
            if any(reading.accepted for batch in mixed for reading in engine.push(batch)):
                passed.add(row["person"])
    return faces, voices


def test_no_face_and_few_voices_from_the_same_studio_pass_with_the_enrolled_other_half(talking):
    faces, voices = halves_accepted(*talking)
    assert not faces
    assert len(voices) <= 4


def test_with_models_the_enrolled_voice_admits_no_strangers_face(shared, talking, tmp_path):
    site = Authenticator(shutil.copytree(talking[0].home.key.parent, tmp_path / "copy"), models=str(shared / "models"))
    assert not halves_accepted(site, talking[1])[0]


def test_silence_black_and_a_frozen_frame_are_refused_with_the_reason(talking, tmp_path):
    site, probes = talking
    voice, face = parts(probes[0]["path"])
    for made, reason in (
        (Clip(voice * 0, face), Reason.SILENT),
        (Clip(voice, lambda time_s: face(time_s) * 0), Reason.TOO_DARK),
        (Clip(voice, lambda _: face(1)), Reason.FROZEN),
    ):
        assert site.verify("s1", write(tmp_path / "made.mp4", made)).reason is reason
