"""From the figures of several rounds to one figure each, with an interval."""

import math
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any

Figures = dict[str, Any]
LEAST_FOR_INTERVAL = 3
_CONFIDENCE = 0.9


def flat(figures: Figures, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value under the name that the table gives it."""
    for key, value in figures.items():
        if isinstance(value, dict):
            yield from flat(value, f"{prefix}{key}: ")
        else:
            yield f"{prefix}{key}".replace("_", " "), value


def interval(values: Sequence[float]) -> tuple[float, float]:
    """The narrowest pair of order statistics that holds the true median with 90% confidence, or else the range.

    It assumes no shape, since a busy machine gives times a long tail. Five rounds are the fewest that reach 90%.
    """
    ordered, count, trimmed = sorted(values), len(values), 0
    while 2 * sum(math.comb(count, n) for n in range(trimmed + 2)) / 2**count <= 1 - _CONFIDENCE:
        trimmed += 1
    return ordered[trimmed], ordered[-1 - trimmed]


def medians(rounds: Sequence[Figures]) -> Figures:
    """Over the rounds that have each figure. The worst is the worst of all."""
    figures: Figures = {}
    for key in dict.fromkeys(key for each in rounds for key in each):
        values = [each[key] for each in rounds if each.get(key) is not None]
        if values and isinstance(values[0], dict):
            figures[key] = medians(values)
        else:
            figures[key] = (max if key == "worst" else median)(values) if values else None
    return figures


def intervals(rounds: Sequence[Figures]) -> dict[str, tuple[float, float]]:
    by_name: dict[str, list[float]] = {}
    for name, value in (pair for each in rounds for pair in flat(each)):
        if value is not None and not name.endswith("worst"):
            by_name.setdefault(name, []).append(value)
    return {name: interval(values) for name, values in by_name.items() if len(values) >= LEAST_FOR_INTERVAL}
