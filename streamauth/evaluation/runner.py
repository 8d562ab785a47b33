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

from streamauth.capture.media import survey
from streamauth.capture.recording import Recording
from streamauth.core.errors import EnrolmentError, SettingsError
from streamauth.core.home import Home
from streamauth.core.process import use_one_core
from streamauth.engine.engine import Engine
from streamauth.enrolment.recording import sample_from_files
from streamauth.evaluation.manifest import Manifest
from streamauth.site.site import Site

T = TypeVar("T")
Report = Callable[[str, int, int], None]
"""Told the stage, how much of it is done, and its total."""


@dataclass(frozen=True)
class Worker:
    """All that a worker needs, in a form that can be sent to it."""

    home: Home
    settings_json: str
    modalities: frozenset[str]
    aligned: bool

    @cached_property
    def site(self) -> Site:
        made = Site(self.home, **json.loads(self.settings_json))
        made.templates.streams = [stream for stream in made.templates.streams if stream.modality in self.modalities]
        return made

    def engine(self) -> Engine:
        """It judges each person as `verify` would with nobody else enrolled."""
        return self.site.engine(candidates=1)

    def recording(self, path: Path) -> Recording:
        return Recording(path, self.aligned)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "site"}


@lru_cache(1)
def _own(worker: Worker) -> Worker:
    """This process's first copy, which has the models and the gallery loaded."""
    return worker


def _call(job: Callable[[Worker, Any], T], worker: Worker, item: Any) -> T:
    return job(_own(worker), item)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    use_one_core()


def _enrol(worker: Worker, person: tuple[str, list[Path]]) -> str:
    try:
        sample = sample_from_files(
            [worker.recording(path) for path in person[1]], worker.site.pipeline.detector, strict=False
        )
        worker.site.templates.save(person[0], sample, keep_sample=False, existing=None)
    except EnrolmentError as error:
        return f"{person[0]!r} could not be enrolled. {error}"
    return ""


@dataclass(frozen=True)
class Runner:
    worker: Worker
    pool: ProcessPoolExecutor | None
    report: Report | None

    def map(self, stage: str, job: Callable[[Worker, Any], T], items: Sequence[Any]) -> list[T]:
        results = []
        for result in (self.pool.map if self.pool else map)(partial(_call, job, self.worker), items):
            results.append(result)
            if self.report:
                self.report(stage, len(results), len(items))
        return results


@contextmanager
def enrolled_runner(
    site: Site, manifest: Manifest, aligned: bool = False, jobs: int = 1, report: Report | None = None
) -> Iterator[Runner]:
    """The site's settings, models and calibration, but none of its people. Streams with nothing to enrol on rest."""
    surveys = [survey(path) for paths in manifest.enrolments.values() for path in paths]
    has = {"face": any(s.video is not None for s in surveys), "voice": any(s.audios for s in surveys)}
    modalities = frozenset(name for name, found in (has | {"both": all(has.values())}).items() if found)
    if not any(stream.modality in modalities for stream in site.pipeline.streams):
        raise SettingsError("The manifest's enrolment files hold nothing for the chosen streams.")
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="streamauth-"))
        stack.callback(_own.cache_clear)
        pool = None
        if jobs > 1:
            pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker)
            stack.callback(pool.shutdown, cancel_futures=True)
        worker = Worker(
            site.home.with_store(folder), site.settings.model_dump_json(exclude={"store"}), modalities, aligned
        )
        runner = Runner(worker, pool, report)
        failures = runner.map("Enrolling", _enrol, list(manifest.enrolments.items()))
        if all(failures):
            raise EnrolmentError(failures[0])
        for failure in filter(None, failures):
            logging.getLogger("streamauth").warning("%s", failure)
        yield runner
