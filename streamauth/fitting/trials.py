"""Calibration trials from the held-out background people."""

from collections.abc import Iterator, Sequence

import numpy as np

from streamauth.arrays import RATE_HZ, Array
from streamauth.engine.gallery import Gallery
from streamauth.errors import EnrolmentError
from streamauth.evaluation.calibrating import fit_calibration, observations
from streamauth.fitting.sites import Site
from streamauth.models.calibration import Calibration
from streamauth.runtime.enrolment import make_templates
from streamauth.simulation.faces import Head
from streamauth.streams.base import Stream

Generator = np.random.Generator
_PROBES = 6


def _speech(recordings: Sequence[Array], rng: Generator) -> tuple[list[Array], list[Array]]:
    """Three pieces to enrol on, and others to probe with."""
    if len(recordings) > 10:
        recordings = recordings[::-1] if rng.random() < 0.5 else recordings
        first = [np.concatenate(recordings[n : n + 2]) for n in (0, 2, 4)]
        return first, [recordings[n][: 5 * RATE_HZ] for n in 6 + rng.permutation(len(recordings) - 6)[:_PROBES]]
    whole = np.concatenate(recordings)
    cut = min(int(len(whole) * 0.68), 20 * RATE_HZ)
    starts = rng.integers(cut, max(len(whole) - 3 * RATE_HZ, cut) + 1, _PROBES // 2)
    return np.array_split(whole[:cut], 3), [whole[start : start + 3 * RATE_HZ] for start in starts]


def _site_observations(
    site: Site, streams: Sequence[Stream], faces: Sequence[Sequence[Head]], voices: Sequence[Sequence[Array]]
) -> Iterator[list[Array]]:
    rng, talkers = site.rng(9), [np.concatenate(recordings) for recordings in voices]
    people, probes = {}, []
    for n, (face, recordings) in enumerate(zip(rng.permutation(len(faces)), voices, strict=False)):
        enrolled, probed = (faces[face][k] for k in rng.permutation(2))
        first, later = _speech(recordings, rng)
        try:
            people[str(n)] = {
                s.name: made for s, made in make_templates(site.sample(enrolled, first, rng), streams).items()
            }
        except EnrolmentError:
            continue
        crowd = talkers[:n] + talkers[n + 1 :]
        for piece in later:
            sound = site.sound(piece, rng, rng.random() < 0.45, crowd)
            probes.append(
                (
                    str(n),
                    site.clip(
                        probed if rng.random() < 0.5 else enrolled, sound, rng, rng.random() < 0.4, rng.random() < 0.4
                    ),
                )
            )
    gallery = Gallery(streams, people)
    for name, clip in probes:
        yield observations(clip, gallery, name, name)


def calibrate_on_background(
    streams: Sequence[Stream], faces: Sequence[Sequence[Head]], voices: Sequence[Sequence[Array]], sites: int = 8
) -> dict[Stream, Calibration]:
    probes = [rows for seed in range(sites) for rows in _site_observations(Site(seed), streams, faces, voices)]
    return {stream: fit_calibration(stream.name, [rows[s] for rows in probes]) for s, stream in enumerate(streams)}
