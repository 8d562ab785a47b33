"""From recordings or the devices to a sample, and on to an enrolment."""

import logging
import math
from collections.abc import Callable, Iterable, Sequence
from os import PathLike

from streamauth.capture.recording import Recording
from streamauth.core.errors import EnrolmentError
from streamauth.core.names import canonical
from streamauth.core.reasons import Reason
from streamauth.core.results import Mode, Person
from streamauth.engine.loop import Limits, Source, finish, run
from streamauth.enrolment.collector import Collector, Progress
from streamauth.enrolment.saving import check_enrolment, enroll_sample
from streamauth.site.site import Site
from streamauth.streams.sample import Sample
from streamauth.vision.detector import Detector

GUIDED_LIMIT_S = 120.0
_OF_SOUND = {Reason.NO_SOUND, Reason.SILENT, Reason.NO_SPEECH, Reason.TOO_QUIET, Reason.TOO_NOISY, Reason.CLIPPING}


def enroll(
    site: Site,
    name: str,
    files: Iterable[str | PathLike[str]] | None,
    mode: Mode = "new",
    twin: bool = False,
    watch: Callable[[Progress], None] | None = None,
) -> Person:
    """With no `files`, from the devices."""
    check_enrolment(site, name, mode)
    if files is None:
        sample = guided_sample(site.devices(), guided_collector(site, name), watch)
    else:
        sample = sample_from_files([Recording(path, hurried=True) for path in files], site.pipeline.detector)
    return enroll_sample(site, name, sample, mode, twin)


def sample_from_files(recordings: Sequence[Recording], detector: Detector | None, strict: bool = True) -> Sample:
    """Videos, sounds and pictures of one person. If `strict`, a file that gives nothing is an error."""
    collector = Collector(detector)
    for recording in recordings:
        collector.next_source(str(recording.path))
        finish(run(recording, collector))
        if recording.has_video and not collector.source_has_face:
            seen = collector.main_trouble(set(Reason) - _OF_SOUND) or Reason.NO_FACE
            flaw = f"{recording.path} has no usable face. {seen.value}"
        elif not recording.has_video and not collector.source_has_speech:
            flaw = f"{recording.path} has no speech."
        else:
            continue
        if strict:
            raise EnrolmentError(flaw)
        logging.getLogger("streamauth").warning("%s", flaw)
    return collector.sample()


def guided_collector(site: Site, name: str) -> Collector:
    """It asks no speech of someone whose method matches no voice."""
    return Collector(site.pipeline.detector, True, not site.store.people.is_face_only(canonical(name)))


def guided_sample(source: Source, collector: Collector, watch: Callable[[Progress], None] | None) -> Sample:
    """Watch and listen until there is enough."""
    if sample := finish(run(source, collector, Limits(GUIDED_LIMIT_S, fault_s=math.inf)), watch):
        return sample
    trouble = collector.main_trouble(set(Reason))
    raise EnrolmentError(f"The enrolment did not finish in time. {trouble.value if trouble else ''}".strip())
