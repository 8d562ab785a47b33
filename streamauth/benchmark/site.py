"""A temporary site for the benchmark, with as many people as wanted."""

import math
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np

from streamauth.capture.recording import Recording
from streamauth.core.arrays import Arrays
from streamauth.core.cast import CAST, clip_path
from streamauth.core.errors import EnrolmentError, SettingsError
from streamauth.engine.engine import Engine
from streamauth.engine.gallery import PART, Gallery
from streamauth.enrolment.recording import enroll
from streamauth.loading.catalog import chosen_policy
from streamauth.site.site import Site

_LEAST_ENROLLED_S = 8.0  # A shorter file is repeated, or it would hold too little speech.
MEASURED_SETTINGS = {"fusion", "false_accept_rate", "attempt_s", "memory_s", "cover_s", "match_voice", "keep_samples"}
"""With the streams and models, all that is taken from the user's settings. Others name their store, commands and
webhook, which a simulated login must never reach."""


class BenchSite(Site):
    """The user's settings and models. The gallery is filled up with templates drawn from the background models."""

    def __init__(self, user: Site, folder: str, people: int | None) -> None:
        taken = user.settings.model_dump(include=MEASURED_SETTINGS | {"preset", "streams", "models"})
        super().__init__(user.home.with_store(folder), **taken, camera_delay_s=0.0)  # The cast's picture never lags.
        self.pipeline, self._wanted = user.pipeline, people or 0

    def enrol_from(self, files: Sequence[Path]) -> None:
        """The cast, and whoever is in the first file."""
        for name, clip in CAST.items():
            enroll(self, name, [clip_path(clip)])
        for file in files[:1]:
            with suppress(EnrolmentError):  # Then nobody is accepted, and the costs are the same.
                enroll(self, "First file", [file] * math.ceil(_LEAST_ENROLLED_S / Recording(file).length_s))

    @cached_property
    def _filled(self) -> Gallery:
        people, ids, streams = self.templates.load(None), self.store.people.ids(), self.pipeline.streams
        gallery, like = Gallery(streams, people, self.pipeline.detector, ids), people[next(iter(CAST))]
        rng, count = np.random.default_rng(0), self._wanted - len(people)
        for first in range(0, count, PART):  # So that all the templates are never held at once.
            part: dict[str, dict[str, Arrays]] = {}
            for stream in streams:
                if (invented := stream.invent(like[stream.name], min(PART, count - first), rng)) is None:
                    raise SettingsError(f"The {stream.name} stream cannot make up templates for --people.")
                for n, template in enumerate(invented, first):
                    part.setdefault(f"Synthetic {n}", {})[stream.name] = template
            gallery = gallery.changed(part, [], ids)
        return gallery

    def gallery(self, name: str | None = None) -> Gallery:
        return self._filled

    def engine(self, name: str | None = None, endless: bool = False, candidates: int | None = None) -> Engine:
        return Engine(self._filled, chosen_policy(self.settings, endless))


def enrolment_cost(user: Site) -> dict[str, float]:
    """Of enrolling one of the cast in an empty store."""
    name, clip = next(iter(CAST.items()))
    with tempfile.TemporaryDirectory(prefix="streamauth-bench-") as folder:
        site, started = BenchSite(user, folder, None), time.perf_counter()
        enroll(site, name, [clip_path(clip)])
        return {"seconds": time.perf_counter() - started, "media_seconds": Recording(clip_path(clip)).length_s}
