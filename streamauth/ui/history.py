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
    leader: int
    threshold: float
    scores: dict[int, float]
    constant_score: float
    """The leader's under constant weights. Not a number unless they were being compared."""
    constant_reason: Reason | None
    details: Array
    """(DETAILS, streams), of the leader."""


class History:
    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.people: tuple[str, ...] = ()
        self.streams: tuple[str, ...] = ()
        self.shown: list[int] = []
        """Whose scores to draw. Each keeps their place, and so their colour, until someone else takes the lead."""

    def add(self, watched: Watched) -> None:
        reading, constant, leader = watched.reading, watched.constant, watched.reading.leader
        if leader is None:
            return
        self.people, self.streams = reading.people, reading.streams
        leaders = np.argsort(-reading.scores)[:MOST_PEOPLE].tolist()
        if not self.shown:
            self.shown = sorted(leaders)
        elif leader not in self.shown and (reading.score > 0 or watched.only_ranks):
            self.shown[int(reading.scores[self.shown].argmin())] = leader
        details = (reading.evidence, reading.coverage, reading.deviation, reading.weights)
        row = Row(
            reading.time_s,
            watched.rule,
            str(watched.spoils),
            reading.reason,
            leader,
            reading.threshold,
            {person: float(reading.scores[person]) for person in (*self.shown, *leaders, leader)},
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
                words = map(as_cell, (row.rule, row.spoils, self.people[row.leader], row.reason.code))
                figures = (f"{value:.4f}" for value in (row.scores[row.leader], row.threshold))
                constant = (row.constant_reason.code, f"{row.constant_score:.4f}") if row.constant_reason else ("", "")
                details = (f"{value:.4f}" for value in row.details.T.flat)
                writer.writerow([f"{row.time_s:.3f}", *words, *figures, *constant, *details])
