"""The weights, as the engine gives them."""

import numpy as np
import pytest
from support import A, readings
from support.batches import between

from streamauth.capture.recording import Recording
from streamauth.core.cast import COVERED_S, NOISY_S, clip_path


def test_weights_follow_the_noise_and_the_cover_and_the_score_outlasts_both(cast):
    seen = readings(cast, Recording(clip_path("visit")), A)
    voice = seen[0].streams.index("voice")

    def voice_weight(start_s, end_s):
        return np.mean([r.weights[voice, 0] for r in between(seen, start_s, end_s) if r.coverage[voice, 0]])

    covered = (COVERED_S[0] + 0.6, COVERED_S[1] - 0.2)
    assert voice_weight(NOISY_S[0] + 0.5, NOISY_S[1]) < voice_weight(1, NOISY_S[0]) - 0.03
    assert voice_weight(*covered) == pytest.approx(1)
    assert all(r.score > r.threshold and not r.accepted for r in between(seen, *covered))
    assert all(r.accepted for r in between(seen, COVERED_S[1] + 0.5, COVERED_S[1] + 1.5))
