"""Calibration trials, of people whom no model was fitted on."""

from collections import abc, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np
from streamauth_assets.training.corpus import Speaker
from streamauth_assets.training.sites import Site, sample_of, swaying

from streamauth.core.arrays import RATE_HZ, Array
from streamauth.core.chunks import Batch, Picture, Sound
from streamauth.core.errors import EnrolmentError
from streamauth.engine.decision import Policy
from streamauth.engine.engine import Engine
from streamauth.engine.gallery import Gallery
from streamauth.engine.loop import Source
from streamauth.evaluation.calibrating import observations
from streamauth.site.templates import make_templates
from streamauth.streams.base import Stream
from streamauth.streams.sample import Sample
from streamauth.vision.augmentation import Head
from streamauth.vision.detector import Detector

Generator = np.random.Generator
Batches = abc.Generator[Batch, None, None]
Visits = tuple[Sample, Iterable[Source]]
"""One person's enrolment, and their probes."""
Observed = dict[Stream, list[Array]]
"""Each stream's `observations` of each probe."""

_PROBE_S, _ENROLMENT_S, _GALLERY = 3.5, 24, 60


def observed(
    streams: Sequence[Stream], groups: Iterable[Iterable[Visits]], detector: Detector | None = None
) -> Observed:
    """Every probe against everyone of its group."""
    found: Observed = {stream: [] for stream in streams}
    for group in groups:
        people, probes = {}, {}
        for n, (sample, sources) in enumerate(group):
            with suppress(EnrolmentError):
                people[str(n)] = {stream.name: made for stream, made in make_templates(sample, streams).items()}
                probes[str(n)] = sources
        gallery = Gallery(streams, people, detector)
        for name, sources in probes.items():
            for source in sources:
                for stream, rows in zip(
                    streams, observations(source, Engine(gallery, Policy()), name, name), strict=True
                ):
                    found[stream].append(rows)
    return found


def _speech(speaker: Speaker, count: int, rng: Generator) -> tuple[Array, list[Array]]:
    """Speech to enrol on, and pieces to probe with: from other sittings, if there are any."""
    sittings = [
        np.concatenate([speaker.sittings[s][n] for n in rng.permutation(len(speaker.sittings[s]))])
        for s in rng.permutation(len(speaker.sittings))
    ]
    cut = min(_ENROLMENT_S * RATE_HZ, len(sittings[0]) if sittings[1:] else 2 * len(sittings[0]) // 3)
    later, length = np.concatenate(sittings[1:] or [sittings[0][cut:]]), int(_PROBE_S * RATE_HZ)
    starts = rng.permutation(max(len(later) // length, 1))[:count] * length
    return sittings[0][:cut], [later[start : start + length] for start in starts]


def _heard(sound: Array) -> Batches:
    yield Batch(len(sound) / RATE_HZ, sounds=[Sound(0, sound.astype(np.float32))])


def in_rooms(speakers: Sequence[Speaker], sites: Iterable[Site]) -> Iterator[list[Visits]]:
    """Voices alone. Strangers share the enrolment's room and microphone, but for one visit in eight.

    Some visits are in a crowd, and at some the fan sounds different.
    """
    talkers, alike = [speaker.speech for speaker in speakers], defaultdict[str, list[Speaker]](list)
    for speaker in speakers:
        alike[speaker.group].append(speaker)
    for site in sites:
        rng = site.rng(9)
        for group in alike.values():
            people: list[Visits] = []
            for first, later in (_speech(speaker, 8, rng) for speaker in group):
                places = (Site(site.seed + 1000 * (rng.random() < 1 / 8)) for _ in later)
                sounds = [
                    p.sound(piece, rng, talkers if rng.random() < 0.15 else (), rng.random() < 0.1)
                    for p, piece in zip(places, later, strict=True)
                ]
                people.append((sample_of([_heard(site.sound(first, rng))]), map(_heard, sounds)))
            yield people


def _shown(photo: Array, rng: Generator, lens: int, harshness: float, spells: bool) -> Batches:
    draw = swaying(lambda _: photo, rng, lens, harshness, spells)
    for time_s in np.arange(0, 1.3, 1 / 8).tolist():
        yield Batch(time_s, [Picture(time_s, draw(time_s))])


def _photo(pixels: Array) -> Batches:
    yield Batch(0, [Picture(0, pixels)])


def on_other_days(
    people: Sequence[Sequence[Array]], rng: Generator, detector: Detector | None = None
) -> Iterator[list[Visits]]:
    """Faces alone, from square photos of different days. Three enrol, and the others are filmed well and poorly."""
    for start in range(0, len(people), _GALLERY):
        yield [
            (
                sample_of(map(_photo, photos[:3]), detector),
                [
                    _shown(photo, rng, int(rng.integers(1 << 30)), rng.uniform(0.4, 1) * harsh, harsh)
                    for photo in photos[3:]
                    for harsh in (False, True)[: 1 + (rng.random() < 0.5)]
                ],
            )
            for photos in people[start : start + _GALLERY]
        ]


def before_one_camera(
    faces: Sequence[Sequence[Head]], sites: Sequence[Site], detector: Detector | None = None
) -> Iterator[list[Visits]]:
    """Studio faces alone, in one light and before one camera, which from site to site goes from good to poor."""
    for site, harshness in zip(sites, np.linspace(0, 0.9, len(sites)).tolist(), strict=True):
        rng, people = site.rng(11), list[Visits]()
        for heads in faces:
            shown = [heads[0]] * 3 + [heads[int(n)] for n in rng.integers(2, size=3)]
            stills = [
                site.posed(head, rng, own_light=n > 2 and rng.random() < 0.4).pixels for n, head in enumerate(shown)
            ]
            clips = [_shown(still, rng, site.seed, harshness, False) for still in stills]
            people.append((sample_of(clips[:3], detector), clips[3:]))
        yield people


def at_sites(
    faces: Sequence[Sequence[Head]], speakers: Sequence[Speaker], sites: Iterable[Site]
) -> Iterator[list[Visits]]:
    """Studio faces that talk with the background's voices, all before one camera and microphone."""
    for site in sites:
        rng, people = site.rng(10), list[Visits]()
        for heads, s in zip(faces, rng.permutation(len(speakers)), strict=False):
            first, later = _speech(speakers[s], 3, rng)
            enrolled = heads[int(rng.integers(2))]
            clips = [
                site.clip(
                    heads[int(rng.integers(2))], site.sound(piece, rng), rng, rng.random() < 0.3, rng.random() < 0.4
                )
                for piece in later
            ]
            people.append((site.sample(enrolled, np.array_split(first[: 12 * RATE_HZ], 3), rng), clips))
        yield people
