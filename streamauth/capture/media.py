"""Opens a local recording or picture, and checks it before anything is decoded."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from streamauth.core.errors import MediaError

MAX_LENGTH_S = 4 * 3600
MAX_VIDEO_PIXELS = 8192 * 4320
MAX_PICTURE_PIXELS = 120_000_000
_MOST_SOUND_TRACKS = 8

_PICTURE_FORMATS = {"jpeg_pipe", "png_pipe", "webp_pipe", "bmp_pipe", "tiff_pipe", "pgm_pipe", "ppm_pipe"}
# Formats that hold their own data. Playlists and scripts, which open other files or URLs, are left out.
_FORMATS = {"mov", "matroska", "avi", "asf", "ogg", "wav", "flac", "mp3", "aac", "aiff", "caf"}
_OPTIONS = {"format_whitelist": ",".join(sorted(_FORMATS | _PICTURE_FORMATS)), "protocol_whitelist": "none"}
# Opening decodes the first frames. In these formats tracks turn up only then, too late to be given a limit on their
# frames' size, so they are opened with no decoder allowed.
_STREAMED_OPTIONS = _OPTIONS | {"format_whitelist": "flv,mpeg,mpegts", "codec_whitelist": "none"}
# Before version 19, which dropped the option, PyAV fails on a title that is not UTF-8.
_LENIENT: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


class _Nameless:
    """A file without its name, so that FFmpeg goes by the content and never by an extension or a pattern."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("rb")
        self.read, self.tell, self.close = self._file.read, self._file.tell, self._file.close

    def seek(self, offset: int, whence: int = 0) -> int:
        try:
            return self._file.seek(offset, whence)
        except (OSError, ValueError):  # A damaged file can point anywhere, and FFmpeg wants to be told by -1.
            return -1


def pixel_limit(is_picture: bool) -> int:
    return MAX_PICTURE_PIXELS if is_picture else MAX_VIDEO_PIXELS


def decoder_limits(is_picture: bool) -> dict[str, str]:
    """With these FFmpeg refuses a frame before it makes room for it. It counts each row's padding too."""
    return {"max_pixels": str(pixel_limit(is_picture) * 11 // 10)}


def check_size(path: Path, width: int, height: int, is_picture: bool) -> None:
    if width * height > (limit := pixel_limit(is_picture)):
        raise MediaError(f"{path} is {width}x{height}, past the limit of {limit / 1e6:.0f} megapixels.")


def _container(file: _Nameless) -> InputContainer:
    try:
        return av.open(file, "r", options=decoder_limits(False), container_options=_OPTIONS, **_LENIENT)
    except av.ArgumentError:  # Its format is not on that list.
        file.seek(0)
        return av.open(file, "r", container_options=_STREAMED_OPTIONS, **_LENIENT)


@contextmanager
def opened(path: Path) -> Iterator[InputContainer]:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise MediaError(f"{path} is not a regular file.")
        if not status.st_size:
            raise MediaError(f"{path} is empty.")
        file = _Nameless(path)
    except (OSError, ValueError) as error:
        raise MediaError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    try:
        with _container(file) as container:
            yield container
    except (av.FFmpegError, OSError) as error:
        raise MediaError(f"{path} is damaged, cut short, or not a recording or picture ({error.strerror}).") from error
    finally:
        file.close()


@dataclass(frozen=True)
class Survey:
    video: int | None
    """The index of the video track."""
    audios: list[int]
    """Those of the sound tracks, the default one first."""
    start_s: float
    length_s: float
    is_picture: bool
    pixels: int
    pixel_aspect: float
    """Zero if only the decoder can tell."""


def survey(path: Path) -> Survey:
    """Read through the file's packets, and refuse it if it is past a limit or ends before it says it does."""
    with opened(path) as container:
        videos = [track for track in container.streams.video if Disposition.attached_pic not in track.disposition]
        audios = sorted(
            container.streams.audio,
            key=lambda each: (each.codec_context is None, Disposition.default not in each.disposition),
        )
        tracks = [*videos[:1], *audios[:1]]
        if not tracks:
            raise MediaError(f"{path} has neither pictures nor sound.")
        if any(track.codec_context is None for track in tracks):
            raise MediaError(f"{path} uses a codec that is not supported.")
        if videos and Disposition.dependent in videos[0].disposition:
            raise MediaError(f"{path} is a HEIC or AVIF picture in tiles, which is not supported. Save it as JPEG.")
        is_picture = container.format.name in _PICTURE_FORMATS
        width, height = (videos[0].codec_context.width, videos[0].codec_context.height) if videos else (0, 0)
        check_size(path, width, height, is_picture)
        declared_s = (container.duration or 0) / av.time_base
        # Matroska's length counts from zero, even where the stamps are those of a clock.
        check_length(path, declared_s - max(container.start_time or 0, 0) / av.time_base)
        start_s, end_s = float("inf"), 0.0
        for packet in container.demux():
            stamp = packet.dts if packet.pts is None else packet.pts
            if stamp is not None and packet.time_base is not None:
                unit_s = float(packet.time_base)
                start_s, end_s = min(start_s, stamp * unit_s), max(end_s, (stamp + (packet.duration or 0)) * unit_s)
                check_length(path, end_s - start_s)
        # Packets before zero are an encoder's run-in, which the decoder drops.
        start_s = max(min(start_s, end_s), 0.0)
        if not is_picture and end_s < declared_s - max(0.35, 0.02 * declared_s):
            raise MediaError(f"{path} is cut short: it ends at {end_s:.1f} s of {declared_s:.1f} s.")
        video = videos[0].index if videos else None
        aspect = float(videos[0].sample_aspect_ratio or 0) if videos else 0.0
        heard = [track.index for track in audios[:_MOST_SOUND_TRACKS] if track.codec_context]
        return Survey(video, heard, start_s, end_s - start_s, is_picture, width * height, aspect)


def check_length(path: Path, length_s: float) -> None:
    if length_s > MAX_LENGTH_S:
        raise MediaError(f"{path} is longer than the limit of {MAX_LENGTH_S // 3600} hours.")
