"""A recording, a sound or a picture as a source. Replay drops no sound, and holds one frame at a time."""

from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from streamauth.capture.channels import Mixer
from streamauth.capture.media import check_length, check_size, decoder_limits, opened, pixel_limit, survey
from streamauth.capture.upright import upright
from streamauth.core.arrays import RATE_HZ, Array
from streamauth.core.chunks import Batch, Picture, Sound
from streamauth.core.errors import MediaError

_SHORTEST_FRAME_S = 1 / 65  # Slow-motion video is thinned to about 60 frames a second.
_THREADED_PIXELS = 1280 * 720  # From here on, decoding takes far longer than scoring.
_LEAST_RATE_HZ = 1000  # A lower one makes one frame of sound into hours.
_AUDIBLE, _STAMP_JITTER_S = 1e-3, 0.1
_DAMAGED_PACKETS = 10  # A recording that was cut out of a stream starts with a few that cannot be decoded.


class Recording:
    """Iterate for batches. Raises `MediaError` if the file cannot be used."""

    def __init__(self, path: str | PathLike[str], aligned: bool = False, hurried: bool = False) -> None:
        """`aligned` says that a picture is an already cropped face. If `hurried`, large video is decoded in threads."""
        self.path = Path(path)
        self._survey = survey(self.path)
        self.has_video, self.has_sound = self._survey.video is not None, bool(self._survey.audios)
        self._is_cropped = aligned and self._survey.is_picture
        is_slow = self._survey.pixels >= _THREADED_PIXELS and not self._survey.is_picture
        self._threads = 3 if hurried and is_slow else 1
        self.length_s = self._survey.length_s

    def __iter__(self) -> Generator[Batch, None, None]:
        # Each track has its own reader, so memory does not depend on how the file interleaves them.
        with closing(self.pictures()) as pictures, closing(self.sounds()) as sounds:
            picture, sound = next(pictures, None), next(sounds, None)
            while picture or sound:
                if sound and (picture is None or sound.start_s < picture.time_s):
                    yield Batch(sound.start_s if picture else sound.end_s, sounds=[sound])
                    sound = next(sounds, None)
                elif picture:
                    yield Batch(picture.time_s, [picture])
                    picture = next(pictures, None)

    def _decoded(self, track: int, threads: int = 1) -> Iterator[tuple[Any, Any]]:
        """Each frame, with its decoder."""
        with opened(self.path) as container:
            codec: Any = container.streams[track].codec_context
            codec.thread_type, codec.thread_count = "AUTO", threads
            codec.options = decoder_limits(self._survey.is_picture)
            good = bad = 0
            for packet in container.demux(container.streams[track]):
                try:
                    frames = packet.decode()
                except (av.InvalidDataError, av.ArgumentError) as error:
                    if track == self._survey.video:
                        self._check_refused_size(codec, error)
                    bad += 1
                    if isinstance(error, av.ArgumentError) or bad > _DAMAGED_PACKETS + good // 50:
                        raise
                    continue
                good += len(frames)
                yield from ((frame, codec) for frame in frames)
            if not good and (bad or self._survey.is_picture):
                raise MediaError(f"{self.path} is damaged: nothing in it can be decoded.")

    def _check_refused_size(self, codec: Any, error: Exception) -> None:
        """Some decoders keep the size that they refused, and the others forget it."""
        check_size(self.path, codec.width, codec.height, self._survey.is_picture)
        if isinstance(error, av.ArgumentError) and not codec.width:
            megapixels = pixel_limit(self._survey.is_picture) / 1e6
            raise MediaError(
                f"{self.path} has a frame that is past the limit of {megapixels:.0f} megapixels, or damaged."
            )

    def pictures(self) -> Generator[Picture, None, None]:
        """Upright frames, in order of time."""
        if self._survey.video is None:
            return
        converter, last_s = VideoReformatter(), -1.0
        for frame, codec in self._decoded(self._survey.video, self._threads):
            check_size(self.path, frame.width, frame.height, self._survey.is_picture)
            time_s = max(last_s + 0.04 if frame.time is None else frame.time - self._survey.start_s, 0.0)
            if time_s - last_s >= _SHORTEST_FRAME_S:
                check_length(self.path, time_s)
                aspect = self._survey.pixel_aspect or float(codec.sample_aspect_ratio or 1)
                yield Picture(last_s := time_s, upright(frame, aspect, converter), self._is_cropped)
            if self._survey.is_picture:
                return

    def sounds(self) -> Generator[Sound, None, None]:
        """Of the first track that is not silent. Screen recorders give each source a track, used or not."""
        for track in self._survey.audios:
            if track == self._survey.audios[-1] or self._is_audible(track):
                yield from self._sounds(track)
                return

    def _is_audible(self, track: int) -> bool:
        with closing(self._sounds(track)) as sounds:
            return any(np.abs(sound.samples).max(initial=0) > _AUDIBLE for sound in sounds)

    def _sounds(self, track: int) -> Generator[Sound, None, None]:
        resampler, form, start_s, mix = av.AudioResampler(), None, 0.0, Mixer()
        for frame, _ in chain(self._decoded(track), [(None, None)]):
            if frame is not None:
                if form != (form := (frame.format.name, frame.layout.name, frame.rate)):
                    if frame.rate < _LEAST_RATE_HZ:
                        raise MediaError(
                            f"{self.path} has sound at {frame.rate} Hz, under the limit of {_LEAST_RATE_HZ}."
                        )
                    resampler = av.AudioResampler("fltp", "stereo" if frame.layout.nb_channels > 1 else "mono", RATE_HZ)
                # Follow the stamps across a late start or a gap, but, as players do, not their jitter.
                if frame.time is not None and frame.time - self._survey.start_s > start_s + _STAMP_JITTER_S:
                    start_s = frame.time - self._survey.start_s
                frame.pts = None
            for block in resampler.resample(frame) if form else []:
                if not np.isfinite(channels := block.to_ndarray()).all():
                    raise MediaError(f"{self.path} is damaged: its sound holds values that are not numbers.")
                sound = Sound(start_s, mix(channels.T))
                check_length(self.path, start_s := sound.end_s)
                yield sound


def read_sound(path: str | PathLike[str]) -> Array:
    """A whole file's sound."""
    return np.concatenate([np.empty(0, np.float32), *(sound.samples for sound in Recording(path).sounds())])


def read_picture(path: str | PathLike[str]) -> Array:
    """A picture, or a video's first frame."""
    for picture in Recording(path).pictures():
        return picture.pixels
    raise MediaError(f"{path} has no picture.")
