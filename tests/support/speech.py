"""Made-up scores, phones and mouths, for tests of liveness that need no recording."""

import numpy as np

from streamauth.liveness.acoustics import STEP_S, STRIDE
from streamauth.liveness.dictionary import PHONES, STATES, pronunciations
from streamauth.liveness.lips import Speech
from streamauth.liveness.words import _OTHER_COST, OTHER

PAUSE = "_"
"""Among words, a fifth of a second of silence."""


def states_of(text, steps=2):
    """Each state of each word lasts so many steps."""
    said = [
        [0] * 10 if word == PAUSE else [1 + STATES * p + n for p in pronunciations(word)[0] for n in range(STATES)]
        for word in f"_ {text} _".split()
    ]
    return np.concatenate([each if each[0] == 0 else np.repeat(each, steps) for each in said])


def scores_of(text, margin=8.0):
    """As if the network were this sure of each state."""
    states = states_of(text)
    scores = np.full((len(states), OTHER + 1), -margin, np.float32)
    scores[np.arange(len(states)), states], scores[:, OTHER] = 0, -_OTHER_COST
    return scores


def speech_of(text, start_s=2.0):
    phones = np.eye(1 + len(PHONES), dtype=np.float32)[(states_of(text) + STATES - 1) // STATES]
    spectra = np.ones((STRIDE * len(phones), 257), np.float32)
    return Speech(start_s + STEP_S * np.arange(len(phones)), phones, spectra)
