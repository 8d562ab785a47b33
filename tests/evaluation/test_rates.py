"""Error rates and their intervals."""

import numpy as np
import pytest

from streamauth.evaluation.rates import counted, equal_error_percent


def test_rates():
    assert equal_error_percent(np.array([1.0, 3, 5, 7]), np.array([-2.0, -1, 0, 2])) == 25
    assert counted(np.zeros(100, bool))["interval"] == [0, pytest.approx(3.62, abs=0.01)]
