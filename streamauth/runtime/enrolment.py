"""From recordings to a sample, and from a sample to templates."""

import logging
from collections.abc import Callable, Sequence
from contextlib import closing

from streamauth.arrays import Arrays
from streamauth.capture.recording import Recording
from streamauth.engine.collector import Collector, Progress
from streamauth.errors import EnrolmentError
from streamauth.features.detector import Detector
from streamauth.features.sample import Sample
from streamauth.features.spectrum import HOP_S
from streamauth.reasons import Reason
from streamauth.runtime.loop import Source, run
from streamauth.streams.base import Stream

LEAST_SPEECH_S = 2.0
GUIDED_LIMIT_S = 120.0
_OF_SOUND = {Reason.NO_SOUND, Reason.SILENT, Reason.NO_SPEECH, Reason.TOO_QUIET, Reason.TOO_NOISY, Reason.CLIPPING}


def sample_from_files(recordings: Sequence[Recording], detector: Detector | None, strict: bool = True) -> Sample:
    """Videos, sounds and pictures of one person. If `strict`, a file that gives nothing is an error."""
    collector = Collector(detector)
    for recording in recordings:
        collector.next_source(str(recording.path))
        for _ in run(recording, collector):
            pass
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


def guided_sample(source: Source, detector: Detector | None, watch: Callable[[Progress], None] | None) -> Sample:
    """Watch and listen until there is enough."""
    collector, advice = Collector(detector, guided=True), ""
    with closing(run(source, collector)) as steps:
        for progress in steps:
            if watch:
                watch(progress)
            if progress.is_complete:
                return collector.sample()
            if progress.scene.time_s > GUIDED_LIMIT_S:
                trouble = collector.main_trouble(set(Reason))
                advice = progress.scene.fault or (trouble.value if trouble else "")
                break
    raise EnrolmentError(f"The enrolment did not finish in time. {advice}".strip())


def speech_seconds(sample: Sample) -> float:
    return round(float(sample.sound.is_speech.sum()) * HOP_S, 1)


def make_templates(sample: Sample, streams: Sequence[Stream]) -> dict[Stream, Arrays]:
    modalities = {stream.modality for stream in streams}
    if modalities - {"voice"} and not sample.portraits:
        raise EnrolmentError("There is no face to enrol. Add a video or a picture.")
    if modalities - {"face"} and speech_seconds(sample) < LEAST_SPEECH_S:
        heard = f"only {speech_seconds(sample)} s of speech" if len(sample.speech) else "no speech"
        raise EnrolmentError(f"There is {heard} to enrol. It takes {LEAST_SPEECH_S:.0f} s, and works best with 15.")
    made = {}
    for stream in streams:
        template = stream.enroll(sample)
        if template is None:
            raise EnrolmentError(f"There is too little for the {stream.name} stream. Enrol from a longer recording.")
        made[stream] = template
    return made
