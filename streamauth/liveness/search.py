"""The best path through a small grammar, by Viterbi's algorithm."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel

IMPOSSIBLE = -1e9
_SKIP_COST = 1.5


class Arc(NamedTuple):
    """A chain of states between two nodes. Each may last any time, and quick speech may skip every other one."""

    source: int
    target: int
    states: Sequence[int]
    cost: float = 0.0


class Path(NamedTuple):
    score: float
    """About `IMPOSSIBLE` if there is too little time for any."""
    arcs: Array
    """The index of the arc that it is on at each step."""
    states: Array


def best_path(scores: Array, arcs: Sequence[Arc], last_node: int) -> Path:
    """From node 0, given the log-likelihoods (steps, states)."""
    states = np.array([state for arc in arcs for state in arc.states])
    edges = np.cumsum([0, *(len(arc.states) for arc in arcs)])
    nodes, costs = np.array([arc[:2] for arc in arcs]), np.array([arc.cost for arc in arcs], float)
    score, places = _viterbi(np.ascontiguousarray(scores, np.float32), states, edges, nodes, costs, last_node)
    return Path(score, np.searchsorted(edges, places, "right") - 1, states[places])


@kernel
def _viterbi(
    scores: Array, states: Array, edges: Array, nodes: Array, costs: Array, last_node: int
) -> tuple[float, Array]:
    origins = np.zeros((len(scores), len(states)), np.int32)
    totals = np.full(len(states), IMPOSSIBLE)
    reached, reached_from = np.full(nodes.max() + 1, IMPOSSIBLE), np.zeros(nodes.max() + 1, np.int32)
    reached[0] = 0
    for step in range(len(scores)):
        for arc in range(len(nodes)):
            for place in range(edges[arc + 1] - 1, edges[arc] - 1, -1):
                best, origin = totals[place], place
                for stride in (1, 2):
                    if place - stride >= edges[arc]:
                        total, before = totals[place - stride], place - stride
                    elif place - stride == edges[arc] - 1:
                        total, before = reached[nodes[arc, 0]] - costs[arc], reached_from[nodes[arc, 0]]
                    else:
                        continue
                    if total - _SKIP_COST * (stride - 1) > best:
                        best, origin = total - _SKIP_COST * (stride - 1), before
                totals[place], origins[step, place] = best + scores[step, states[place]], origin
        reached[:] = IMPOSSIBLE
        for arc in range(len(nodes)):
            if totals[edges[arc + 1] - 1] > reached[nodes[arc, 1]]:
                reached[nodes[arc, 1]], reached_from[nodes[arc, 1]] = totals[edges[arc + 1] - 1], edges[arc + 1] - 1
    places, place = np.empty(len(scores), np.int64), reached_from[last_node]
    for step in range(len(scores) - 1, -1, -1):
        places[step], place = place, origins[step, place]
    return reached[last_node], places
