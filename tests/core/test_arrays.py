"""The array helpers."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from streamauth.core.arrays import Windower


@given(st.integers(1, 6), st.integers(0, 4), st.lists(st.integers(0, 9), min_size=1))
def test_windows_do_not_depend_on_the_portions(hop, overlap, portions):
    rows, cut = np.arange(2.0 * sum(portions)).reshape(-1, 2), Windower(hop + overlap, hop)
    pieces = np.concatenate([cut(piece) for piece in np.split(rows, np.cumsum(portions)[:-1])])
    assert pieces.tolist() == [
        rows[n : n + hop + overlap].tolist() for n in range(0, len(rows) - hop - overlap + 1, hop)
    ]
