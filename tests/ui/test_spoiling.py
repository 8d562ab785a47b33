import numpy as np
import pytest
from support import clip, python

from streamauth.ui.spoiling import KINDS, Spoiler, Spoils

LANDMARKS = np.array([[250.0, 230], [390, 230], [320, 330], [320, 380]])


def spoiled(*kinds, strength=0.5):
    """The last second's sound and pictures, with the spoils on for the last two."""
    spoiler, on = Spoiler(), Spoils(frozenset(kinds), strength)
    batches = [spoiler(batch, on if batch.now_s > 2 else Spoils(), LANDMARKS) for batch in clip(seconds=4)][-30:]
    return np.concatenate([b.sounds[0].samples for b in batches]), [b.pictures[0].pixels for b in batches]


@pytest.fixture(scope="module")
def clean():
    return spoiled()


@pytest.mark.parametrize("kind", KINDS)
def test_each_spoil_changes_its_own_modality_alone(clean, kind):
    sound, pictures = spoiled(kind)
    is_heard = kind in ("noise", "talker")
    assert (np.array_equal(sound, clean[0]), np.array_equal(pictures[-1], clean[1][-1])) == (not is_heard, is_heard)
    assert np.array_equal(pictures[0], pictures[-1]) == (kind in ("cover", "freeze"))


@pytest.mark.parametrize(("kind", "strength", "over_db"), [("noise", 0.5, 0), ("noise", 0, -15), ("talker", 0.5, 0)])
def test_added_sound_is_as_loud_as_its_label_says(clean, kind, strength, over_db):
    added, speech = spoiled(kind, strength=strength)[0] - clean[0], clip(seconds=4).sound[8000:]
    assert 20 * np.log10(added.std() / speech.std()) == pytest.approx(over_db, abs=3)
    assert str(Spoils(frozenset([kind]), strength)) == f"{kind} {over_db} dB"


def test_no_login_loads_the_spoiling_code():
    logins = "pam, api, login.login, service.server, kiosk.round, ui.qt.kiosk, ui.qt.launch, cli.logins, cli.attempts"
    imports = "".join(f"import streamauth.{name}\n" for name in logins.split(", "))
    done = python("-c", f"import sys\n{imports}print('streamauth.ui.spoiling' in sys.modules)")
    assert done.stdout == "False\n", done.stderr
