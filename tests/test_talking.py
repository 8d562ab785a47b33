"""Real talking faces, at the default settings. The enrolled person is in no background model."""

import csv

import numpy as np
import pytest
from support import write

from streamauth import Authenticator, Reason
from streamauth.capture.recording import Recording, read_sound
from streamauth.simulation.clips import Clip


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
    assert [result.reason.value.split(":")[0] for result in results] == ["Unknown person"] * 17


def parts(path):
    pictures = [picture.pixels for picture in Recording(path).pictures()]
    return read_sound(path), lambda time_s: pictures[min(round(time_s * 25), len(pictures) - 1)]


def test_half_a_stranger_from_the_same_studio_is_refused(talking):
    site, probes = talking
    voice, face = parts(probes[0]["path"])
    for row in (row for row in probes if row["person"][0] in "su" and row["person"] != "s1"):
        other_voice, other_face = parts(row["path"])
        for mixed in (Clip(voice, other_face), Clip(other_voice, face)):
            engine = site.engine("s1")
            assert not any(reading.accepted for batch in mixed for reading in engine.push(batch)), row["file"]


def test_silence_black_and_a_frozen_frame_are_refused_with_the_reason(talking, tmp_path):
    site, probes = talking
    voice, face = parts(probes[0]["path"])
    for made, reason in (
        (Clip(voice * 0, face), Reason.SILENT),
        (Clip(voice, lambda time_s: face(time_s) * 0), Reason.TOO_DARK),
        (Clip(voice, lambda _: face(1)), Reason.FROZEN),
    ):
        assert site.verify("s1", write(tmp_path / "made.mp4", made)).reason is reason
