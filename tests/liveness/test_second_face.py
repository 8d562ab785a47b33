"""Someone else in view during the phrase."""

import numpy as np
from support.phrase import check, speaker

from streamauth import Reason


def with_visitor(from_s, to_s):
    def draw(time_s):
        other = speaker(time_s, "intruder")[:, 160:480]
        return np.hstack(
            [speaker(time_s)[:, 160:480], other if from_s <= time_s < to_s else other[:, :1].repeat(320, 1)]
        )

    return draw


def test_a_second_face_that_stays_for_half_a_second_of_the_phrase(cast):
    assert check(cast, with_visitor(0, 0))
    for start_s in (0.7, 1.03, 1.36, 2.1):
        assert check(cast, with_visitor(start_s, start_s + 0.5)).reason is Reason.TWO_FACES
