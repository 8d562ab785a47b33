"""A gallery that is changed a person at a time scores as one that is made afresh."""

import numpy as np
import pytest
from support import A, B, clip

from streamauth import Authenticator
from streamauth.engine import gallery
from streamauth.engine.decision import Policy
from streamauth.engine.engine import Engine
from streamauth.engine.gallery import Gallery
from streamauth.engine.loop import run


def scores(made):
    last = list(run(clip(seconds=1.5), Engine(made, Policy())))[-1]
    return {name: last.evidence[:, n] for n, name in enumerate(last.people)}


@pytest.mark.parametrize("few", [0, 100])
def test_adding_replacing_and_removing(site, monkeypatch, few):
    monkeypatch.setattr(gallery, "_FEW", few)
    site = Authenticator(streams=["face", "mouth", "voice"])
    streams, own = site.pipeline.streams, site.templates.load(None)
    first = Gallery(streams, {"gone": own[A], "kept": own[B], "replaced": own[B]})
    last = first.changed({"new": own[B]}, ["gone"], {}).changed({"replaced": own[A]}, [], {"kept": "1"})
    found, fresh = scores(last), scores(Gallery(streams, {"kept": own[B], "new": own[B], "replaced": own[A]}))
    assert (list(found), last.ids, len(first.names)) == (list(fresh), {"kept": "1"}, 3)
    np.testing.assert_allclose(list(found.values()), list(fresh.values()), atol=1e-3)
    empty = last.changed({}, last.names, {})
    assert (empty.names, empty.streams, empty.changed({A: own[A]}, [], {}).names) == ((), (), (A,))
