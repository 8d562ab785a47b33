"""The readings that the window keeps, to draw, to scroll back through and to save."""

import csv
from bisect import bisect_left, bisect_right
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.names import as_cell
from streamauth.core.reasons import Reason
from streamauth.ui.watching import Watched

DETAILS = ("evidence", "coverage", "deviation", "weight")
KEPT_S = 1800
MOST_PEOPLE = 3
_TIME = attrgetter("time_s")


class Row(NamedTuple):
    """A reading without its picture, and of the leading few people only."""

    time_s: float
    rule: str
    spoils: str
    reason: Reason
    leader: str
    threshold: float
    scores: dict[str, float]
    constant_score: float
    """The leader's under constant weights. Not a number unless they were being compared."""
    constant_reason: Reason | None
    details: Array
    """(DETAILS, streams), of the leader."""

    @property
    def is_lost_by_constant(self) -> bool:
        """Whether the chosen rule accepts, and constant weights do not."""
        return self.reason is Reason.MATCH and self.constant_reason not in (None, Reason.MATCH)


class History:
    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.streams: tuple[str, ...] = ()
        self.shown: list[str] = []
        """Whose scores to draw. Each keeps their place, and so their colour, until someone else takes the lead."""
        self._people: tuple[str, ...] = ()
        self._places: dict[str, int] = {}

    def add(self, watched: Watched) -> None:
        reading, constant, leader = watched.reading, watched.constant, watched.reading.leader
        if leader is None:
            return
        if reading.people is not self._people:
            self._people, self._places = reading.people, {name: n for n, name in enumerate(reading.people)}
        self.streams, first = reading.streams, reading.people[leader]
        leaders = [reading.people[n] for n in np.argsort(-reading.scores)[:MOST_PEOPLE].tolist()]
        names = [name for name in (*self.shown, *leaders, first) if name in self._places]
        scores = {name: float(reading.scores[self._places[name]]) for name in names}
        if not self.shown:
            self.shown = sorted(leaders)
        elif first not in self.shown and (reading.score > 0 or watched.only_ranks):
            self.shown[int(np.argmin([scores.get(name, -np.inf) for name in self.shown]))] = first
        details = (reading.evidence, reading.coverage, reading.deviation, reading.weights)
        row = Row(
            reading.time_s,
            watched.rule,
            str(watched.spoils),
            reading.reason,
            first,
            reading.threshold,
            scores,
            float(constant.scores[leader]) if constant else np.nan,
            constant.reason if constant else None,
            np.array([values[:, leader] for values in details]),
        )
        self.rows.append(row)
        if self.rows[0].time_s < row.time_s - KEPT_S - 10:
            self.rows = self.between(row.time_s - KEPT_S, row.time_s)

    def between(self, start_s: float, end_s: float) -> list[Row]:
        return self.rows[bisect_left(self.rows, start_s, key=_TIME) : bisect_right(self.rows, end_s, key=_TIME)]

    def at(self, time_s: float) -> Row:
        """The last row by then, or else the first."""
        return self.rows[max(bisect_right(self.rows, time_s, key=_TIME) - 1, 0)]

    def write_csv(self, path: Path) -> None:
        # The byte order mark is what makes a spreadsheet read the names as UTF-8.
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.writer(file)
            header = ["time_s", "fusion", "spoiled", "leader", "reason", "score", "threshold"]
            by_stream = [as_cell(f"{stream}_{kind}") for stream in self.streams for kind in DETAILS]
            writer.writerow([*header, "fixed_reason", "fixed_score", *by_stream])
            for row in self.rows:
                words = map(as_cell, (row.rule, row.spoils, row.leader, row.reason.code))
                figures = (f"{value:.4f}" for value in (row.scores[row.leader], row.threshold))
                constant = (row.constant_reason.code, f"{row.constant_score:.4f}") if row.constant_reason else ("", "")
                details = (f"{value:.4f}" for value in row.details.T.flat)
                writer.writerow([f"{row.time_s:.3f}", *words, *figures, *constant, *details])
