"""Enrols a manifest's people in a temporary store, and runs its probes, on several cores if asked."""

import json
import logging
import multiprocessing
import signal
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

from streamauth.api import Authenticator
from streamauth.capture.media import survey
from streamauth.capture.recording import Recording
from streamauth.engine.engine import Engine
from streamauth.errors import EnrolmentError, SettingsError
from streamauth.evaluation.manifest import Manifest
from streamauth.home import Home
from streamauth.runtime.enrolment import sample_from_files
from streamauth.runtime.process import use_one_core

T = TypeVar("T")
Report = Callable[[str, int, int], None]
"""Told the stage, how much of it is done, and its total."""


@dataclass(frozen=True)
class Bench:
    """All that a worker needs, in a form that can be sent to it."""

    home: Home
    settings_json: str
    modalities: frozenset[str]
    aligned: bool

    @cached_property
    def authenticator(self) -> Authenticator:
        made = Authenticator(self.home, **json.loads(self.settings_json))
        made.roster.streams = [stream for stream in made.roster.streams if stream.modality in self.modalities]
        return made

    def engine(self) -> Engine:
        """It judges each person as `verify` would with nobody else enrolled."""
        return self.authenticator.engine(candidates=1)

    def recording(self, path: Path) -> Recording:
        return Recording(path, self.aligned)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "authenticator"}


@lru_cache(1)
def _own(bench: Bench) -> Bench:
    """This process's first copy, which has the models and the gallery loaded."""
    return bench


def _call(job: Callable[[Bench, Any], T], bench: Bench, item: Any) -> T:
    return job(_own(bench), item)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    use_one_core()


def _enrol(bench: Bench, person: tuple[str, list[Path]]) -> str:
    try:
        sample = sample_from_files(
            [bench.recording(path) for path in person[1]], bench.authenticator.rig.detector, strict=False
        )
        bench.authenticator.roster.save(person[0], sample, keep_sample=False, existing=None)
    except EnrolmentError as error:
        return f"{person[0]!r} could not be enrolled. {error}"
    return ""


@dataclass(frozen=True)
class Workshop:
    bench: Bench
    pool: ProcessPoolExecutor | None
    report: Report | None

    def map(self, stage: str, job: Callable[[Bench, Any], T], items: Sequence[Any]) -> list[T]:
        results = []
        for result in (self.pool.map if self.pool else map)(partial(_call, job, self.bench), items):
            results.append(result)
            if self.report:
                self.report(stage, len(results), len(items))
        return results


@contextmanager
def workshop(
    site: Authenticator, manifest: Manifest, aligned: bool = False, jobs: int = 1, report: Report | None = None
) -> Iterator[Workshop]:
    """The site's settings, models and calibration, but none of its people. Streams with nothing to enrol on rest."""
    surveys = [survey(path) for paths in manifest.enrolments.values() for path in paths]
    has = {"face": any(s.video is not None for s in surveys), "voice": any(s.audios for s in surveys)}
    modalities = frozenset(name for name, found in (has | {"both": all(has.values())}).items() if found)
    if not any(stream.modality in modalities for stream in site.rig.streams):
        raise SettingsError("The manifest's enrolment files hold nothing for the chosen streams.")
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="streamauth-"))
        stack.callback(_own.cache_clear)
        pool = None
        if jobs > 1:
            pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker)
            stack.callback(pool.shutdown, cancel_futures=True)
        bench = Bench(
            site.home.with_store(folder), site.settings.model_dump_json(exclude={"store"}), modalities, aligned
        )
        shop = Workshop(bench, pool, report)
        failures = shop.map("Enrolling", _enrol, list(manifest.enrolments.items()))
        if all(failures):
            raise EnrolmentError(failures[0])
        for failure in filter(None, failures):
            logging.getLogger("streamauth").warning("%s", failure)
        yield shop
