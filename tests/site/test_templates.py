"""Samples, and the templates that are made from them."""

import numpy as np
import pytest
from support import A, B, sql

from streamauth import Authenticator, EnrolmentError, UnknownPersonError
from streamauth.core.cast import clip_path
from streamauth.site.samples import merged

VISIT = clip_path("visit")


def test_templates_are_rebuilt_from_the_sample_when_a_stream_changes(site):
    before, upgraded = site.verify(A, VISIT), Authenticator()
    for stream in upgraded.pipeline.streams:
        stream.version += "-next"
    assert upgraded.verify(A, VISIT).score == pytest.approx(before.score, abs=1e-3)
    assert len(sql(site, "SELECT * FROM templates WHERE version LIKE '%-next'")) == len(upgraded.pipeline.streams)


def test_without_a_sample_a_changed_stream_needs_a_new_enrolment(site):
    Authenticator(keep_samples=False).enroll(A, clip_path("a"), mode="replace")
    assert (
        sql(site, "SELECT sealed FROM samples WHERE person_id = (SELECT id FROM people WHERE name = :name)", name=A)
        == []
    )
    assert site.verify(A, VISIT)
    with pytest.raises(EnrolmentError, match="nothing to add to"):
        site.enroll(A, VISIT, mode="add")
    upgraded = Authenticator()
    upgraded.pipeline.streams[0].version += "-next"
    assert [person.needs_enrolment for person in upgraded.people()] == [True, False]
    with pytest.raises(EnrolmentError, match="enrol again"):
        upgraded.verify(A, VISIT)
    assert upgraded.identify(clip_path("b")).person == B


def test_adding_and_replacing_are_explicit(site):
    (before, _) = site.people()
    with pytest.raises(EnrolmentError, match="already enrolled"):
        site.enroll(A, VISIT)
    with pytest.raises(UnknownPersonError):
        site.enroll("New", VISIT, mode="add")
    assert site.enroll(A, VISIT, mode="add").speech_s > before.speech_s + 5
    assert site.verify(A, VISIT)
    site.enroll(A, clip_path("stranger"), mode="replace")
    assert not site.verify(A, VISIT)


def test_a_sample_stays_small_however_often_it_is_added_to(site):
    new = sample = site.templates.sample(site.record(A))
    for _ in range(8):
        sample = merged(sample, new)
    assert (len(sample.portraits), len(sample.speech) // 16000) == (48, 80)
    assert np.array_equal(sample.speech[-len(new.speech) :], new.speech)
    assert 0 <= sample.mouth_places.min() < sample.mouth_places.max() <= 8000
