"""A person's own lip model: made at enrolment, kept with their templates, and made again when it must be."""

import csv

import numpy as np
import pytest
from streamauth_assets.training.lips import sentence
from support import A

from streamauth import Authenticator
from streamauth.core.cast import clip_path
from streamauth.liveness import challenge
from streamauth.site import lips
from streamauth.site.lips import NAME, lip_model_of
from streamauth.store.schema import templates


@pytest.fixture
def clips(shared):
    with (shared / "data/talking.csv").open() as file:
        return [shared / "data" / row["file"] for row in csv.DictReader(file) if row["person"] == "s1"]


def test_it_judges_whoever_matched_and_needs_no_sample(clips, home, monkeypatch):
    site, used, judge = Authenticator(keep_samples=False), [], challenge.signs_of_life
    monkeypatch.setattr(challenge, "signs_of_life", lambda *given: used.append(given[-1]) or judge(*given))
    site.enroll("s1", clips[:6])
    site.enroll(A, clip_path("a"))
    assert site.verify("s1", clips[10], prompt=sentence(clips[10]))
    assert not site.verify(A, clips[10], prompt=sentence(clips[10]))
    assert np.array_equal(used[0]["mouth"], lip_model_of(site.store.people, "s1")["mouth"])
    assert used[1] is None


@pytest.mark.parametrize("trouble", ["missing", "damaged", "out of date"])
def test_it_is_made_again_from_the_sample_once(clips, home, monkeypatch, trouble):
    site = Authenticator()
    site.enroll("s1", clips[:4])
    first, own = lip_model_of(site.store.people, "s1"), templates.c.stream == NAME
    with site.store.database.transaction(write=True) as transaction:
        change = {"sealed": b"0" * 99} if trouble == "damaged" else {"version": "0"}
        transaction.connection.execute(
            (templates.delete() if trouble == "missing" else templates.update().values(change)).where(own)
        )
    again = lip_model_of(site.store.people, "s1")
    assert again["weights"] == pytest.approx(first["weights"], abs=0.01)
    monkeypatch.setattr(lips, "lips_in", None)
    assert np.array_equal(lip_model_of(site.store.people, "s1")["mouth"], again["mouth"])


def test_erasing_the_sample_makes_it_first(clips, home, monkeypatch):
    site = Authenticator()
    site.enroll("s1", clips[:4])
    monkeypatch.setattr(lips, "_version", lambda: "newer")
    site.erase("samples")
    assert lip_model_of(site.store.people, "s1")["weights"].sum() > 0


def test_too_little_speech_or_no_enrolment_gives_none(clips, home):
    site = Authenticator()
    site.enroll("s1", clips[:2])
    assert lip_model_of(site.store.people, "s1") is lip_model_of(site.store.people, "nobody") is None
