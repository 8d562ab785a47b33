"""Lip models, fitted to made-up mouths that follow their shapes in known ways."""

import numpy as np

from streamauth.liveness.lip_model import fitted, moments, own_model, pooled


def talk(rng, manner, steps=2000):
    shapes = rng.normal(size=(steps, 20))
    return shapes @ manner + rng.normal(size=(steps, 30)), shapes


def fit(model, mouth, shapes):
    seen, wanted = mouth @ model["mouth"], shapes @ model["shapes"]
    return (seen * wanted).sum(0) / np.linalg.norm(seen, axis=0) / np.linalg.norm(wanted, axis=0) @ model["weights"]


def test_an_own_model_learns_an_unusual_mouth_and_gives_a_dub_nothing():
    rng = np.random.default_rng(0)
    usual, unusual = rng.normal(size=(2, 20, 30))
    general = pooled([(moments(*talk(rng, usual)), 1)])
    own = own_model(moments(*talk(rng, unusual, 400)), general)
    assert fit(fitted(general), *talk(rng, usual)) > 0.8
    assert fit(fitted(general), *talk(rng, unusual)) < 0.2 < 0.5 < fit(own, *talk(rng, unusual))
    assert abs(fit(own, talk(rng, unusual)[0], talk(rng, unusual)[1])) < 0.03


def test_a_long_enrolment_does_not_outweigh_everyone_else():
    rng = np.random.default_rng(1)
    general, own = (moments(*talk(rng, manner)) for manner in rng.normal(size=(2, 20, 30)))
    longer, general = {key: 50 * value for key, value in own.items()}, pooled([(general, 1)])
    assert np.allclose(own_model(own, general)["weights"], own_model(longer, general)["weights"])
