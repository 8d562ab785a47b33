"""The best path through a grammar."""

from itertools import pairwise, product

import numpy as np
import pytest

from streamauth.liveness.search import _SKIP_COST, IMPOSSIBLE, Arc, best_path

ARCS = [Arc(0, 0, [0]), Arc(0, 1, [1, 2, 3], 0.7), Arc(1, 1, [0], 0.2)]
# The cost of each move between the five places of those arcs. Place -1 is the start.
MOVES = {(n, n): 0 for n in range(5)} | {(1, 2): 0, (2, 3): 0, (1, 3): _SKIP_COST, (3, 4): 0.2, (-1, 0): 0}
MOVES |= {(n, 1): 0.7 for n in (-1, 0)} | {(n, 2): 0.7 + _SKIP_COST for n in (-1, 0)}


@pytest.mark.parametrize("seed", range(8))
def test_it_is_the_best_of_all_paths(seed):
    scores, states = np.random.default_rng(seed).normal(0, 2, (5, 4)), np.array([0, 1, 2, 3, 0])
    totals = {
        places: scores[range(5), states[list(places)]].sum() - sum(MOVES[move] for move in pairwise((-1, *places)))
        for places in product(range(5), repeat=5)
        if places[-1] >= 3 and set(pairwise((-1, *places))) <= MOVES.keys()
    }
    best, path = list(max(totals, key=totals.get)), best_path(scores, ARCS, 1)
    assert path.score == pytest.approx(max(totals.values()), abs=1e-4)
    assert (path.states.tolist(), path.arcs.tolist()) == (states[best].tolist(), [(0, 1, 1, 1, 2)[n] for n in best])


def test_too_little_time_gives_no_path():
    assert best_path(np.zeros((1, 4)), ARCS, 1).score < IMPOSSIBLE / 2
