"""Fits the shipped calibrations, the rule for published thresholds, and the correlation between streams."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from streamauth_assets.training.corpus import Speaker
from streamauth_assets.training.sites import Site
from streamauth_assets.training.trials import Observed, at_sites, before_one_camera, in_rooms, observed, on_other_days

from streamauth.core.arrays import Array
from streamauth.engine.pooling import stream_weights
from streamauth.evaluation.calibrating import evidence_in, fit_calibration, logistic_cost
from streamauth.evaluation.strangers import tightened
from streamauth.streams.base import FaceStream, Stream
from streamauth.streams.calibration import Calibration
from streamauth.vision.augmentation import Head
from streamauth.vision.detector import Detector


@dataclass(frozen=True)
class HeldOut:
    """People whom no model was fitted on."""

    heads: Sequence[Sequence[Head]]
    speakers: Sequence[Speaker]
    photos: Sequence[Sequence[Array]]

    def observed(self, streams: Sequence[Stream]) -> Observed:
        """Each bundled stream in all the trials that it can take. One that needs moving lips has only the first."""
        found = observed(streams, at_sites(self.heads, self.speakers, map(Site, range(3))))
        for chosen, groups in (
            ([s for s in streams if s.modality == "voice"], in_rooms(self.speakers, map(Site, range(3, 12)))),
            ([s for s in streams if isinstance(s, FaceStream)], on_other_days(self.photos, np.random.default_rng(0))),
        ):
            for stream, rows in observed(chosen, groups).items():
                found[stream] += rows
        return found

    def observed_by_networks(self, streams: Sequence[Stream], detector: Detector | None) -> tuple[Observed, Observed]:
        """Faces on other days, and studio faces before one camera."""
        days = observed(streams, on_other_days(self.photos, np.random.default_rng(0), detector), detector)
        return days, observed(streams, before_one_camera(self.heads, [*map(Site, range(3, 9))], detector), detector)


def bundled_calibration(name: str, probes: Sequence[Array]) -> Calibration:
    """With the knee at which at most 1 stranger in 100 reaches ln 100 even in the worst group, where all sound alike.

    The probes of one group come together, and the next group has another number of people.
    """
    fitted, worst = fit_calibration(name, probes), 0.0
    for _, group in groupby(probes, lambda rows: rows.shape[1]):
        if ends := [rows[-1][rows[-1, :, 3] == 0] for rows in group if len(rows)]:
            worst = max(worst, float(np.percentile(evidence_in(np.vstack(ends), fitted), 99)))
    return replace(fitted, knee=round(2 * math.log(100) - worst, 2)) if worst > math.log(100) else fitted


def network_calibration(days: Sequence[Array], one_camera: Sequence[Array]) -> Calibration:
    """Fitted on real photos, and then made as much stricter as strangers before one camera ask."""
    ends = np.vstack([rows[-1] for rows in one_camera if len(rows)])
    return tightened(fit_calibration("network", days), ends[ends[:, 3] == 0, :3])[0]


def threshold_rule(days: Sequence[Array], one_camera: Sequence[Array], threshold: float) -> Calibration:
    """`streamauth.loading.published.RULE`, from the observations of a network with this published threshold."""
    unit = np.array([1 - threshold, 1, 1, 1])
    return network_calibration(*([(rows - [1, 0, 0, 0]) / unit for rows in probes] for probes in (days, one_camera)))


def correlation(one: Sequence[Array], other: Sequence[Array]) -> float:
    """The `pooling.CORRELATION` at which two streams' pooled evidence, at the end of each probe, is best."""
    fitted = [fit_calibration("either", probes) for probes in (one, other)]
    ends = np.hstack([np.array([a[-1], b[-1]]) for a, b in zip(one, other, strict=True) if len(a) and len(b)])
    evidence = np.array([evidence_in(rows, each) for rows, each in zip(ends, fitted, strict=True)])
    strengths = tuple(each.trust**0.5 for each in fitted)
    return min(
        np.arange(0, 1, 0.05).round(2).tolist(),
        key=lambda value: logistic_cost(stream_weights(strengths, value) @ evidence, ends[0, :, 3] > 0),
    )
