"""Checks the calibration on the strangers that a site really has: its enrolled people, each against the others."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy.optimize import brentq

from streamauth.core.arrays import Array, spread
from streamauth.core.errors import EnrolmentError, SettingsError
from streamauth.engine.gallery import Gallery, Templates
from streamauth.enrolment.comparison import fused
from streamauth.evaluation.calibrating import evidence_in
from streamauth.site.site import Site
from streamauth.store.people import Record
from streamauth.streams.base import Stream
from streamauth.streams.calibration import Calibration

_MOST_PEOPLE, _MOST_PIECES = 50, 3
_WORTH_A_CHANGE = 0.1  # In nats.


def tightened(calibration: Calibration, strangers: Array) -> tuple[Calibration, float]:
    """The least stricter calibration that keeps its promise on these (n, 3) observations, and by how many nats it is.

    The promise of a likelihood ratio is that at most one stranger in x reaches x. Only the even point ever moves, and
    only up, so no score gives more evidence than it did.
    """
    allowed = np.log(len(strangers) / np.arange(len(strangers), 0, -1))

    def excess(shift: float) -> float:
        return float((np.sort(evidence_in(strangers - [shift, 0, 0], calibration)) - allowed).max())

    if excess(0) < _WORTH_A_CHANGE:
        return calibration, 0.0
    low, high = 0.0, 1e-3
    while excess(high) > 0:
        low, high = high, 2 * high
    a, b, c, even, e, f = calibration.curve
    return replace(calibration, curve=(a, b, c, round(even + brentq(excess, low, high), 5), e, f)), excess(0)


def _with_samples(site: Site) -> list[Record]:
    return [record for record in site.store.people.records() if record.has_sample and not record.is_face_only]


def can_cross_score(site: Site) -> bool:
    return len(_with_samples(site)) > 1


def stricter_calibrations(site: Site) -> dict[Stream, tuple[Calibration, float]]:
    """For each stream that takes the site's people for each other more than it should, what `tightened` gives."""
    if not can_cross_score(site):
        raise SettingsError("Calibrating with no manifest takes two enrolled people whose samples were kept.")
    kept = _with_samples(site)
    people: dict[str, Templates] = {}
    pieces = {}
    for record in (kept[n] for n in spread(len(kept), _MOST_PEOPLE)):
        with suppress(EnrolmentError):  # Someone damaged takes no part.
            pieces[record.name] = site.templates.sample(record).pieces()
            people |= site.templates.load(record)
    gallery = Gallery(site.pipeline.streams, people if len(people) > 1 else {})
    strangers: dict[Stream, list[Array]] = {stream: [] for stream in gallery.streams}
    for n, own in enumerate(pieces[name] for name in gallery.names):
        for state in (t for k in spread(len(own), _MOST_PIECES) for t in fused(own[k], gallery).states):
            if state.total_s:
                strangers[state.stream].append(np.delete(state.observed(whole=True)[:3].T, n, 0))
    found = {s: tightened(s.calibration, np.vstack(rows)) for s, rows in strangers.items() if s.calibration and rows}
    return {stream: (calibration, nats) for stream, (calibration, nats) in found.items() if nats}
