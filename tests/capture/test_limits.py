"""Limits hold for every frame, and nothing reports home."""

import sys
from fractions import Fraction
from functools import cache

import av
import pytest
from support import A, clip, python, write

from streamauth import MediaError
from streamauth.capture.recording import Recording, read_sound

QUICK = {"preset": "ultrafast", "tune": "zerolatency"}
UNDER_A_CAP = """
import re, resource, sys
from streamauth.core.process import use_one_core
use_one_core()
from streamauth import MediaError
from streamauth.capture.recording import Recording
cap = int(re.search(r"VmData:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024 + 330_000_000
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))  # One such frame takes 384 MB.
for path in sys.argv[1:]:
    try:
        print(sum(1 for _ in Recording(path)))
    except MediaError as error:
        print(error)
"""


@cache
def black_frame(codec, side):
    encoder = av.CodecContext.create(codec, "w")
    encoder.width, encoder.height, encoder.time_base, encoder.thread_count = side, side, Fraction(1, 30), 1
    encoder.pix_fmt, encoder.options = ("yuvj420p", {}) if codec == "mjpeg" else ("yuv420p", QUICK)
    frame = av.VideoFrame(side, side, encoder.pix_fmt)
    for plane in frame.planes:
        plane.update(bytes(plane.buffer_size))
    return b"".join(map(bytes, [*encoder.encode(frame), *encoder.encode(None)]))


def growing(path, codec, after):
    with av.open(str(path), "w") as file:
        track = file.add_stream(codec, 30)
        track.codec_context.width = track.codec_context.height = 320
        track.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for n in range(40):
            packet = av.Packet(black_frame(codec, 16000 if n == after else 320))
            packet.stream, packet.pts, packet.dts, packet.time_base = track, n, n, Fraction(1, 30)
            packet.is_keyframe = True
            file.mux(packet)
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's memory limits")
def test_a_video_that_grows_is_refused_before_the_memory_is_spent(tmp_path):
    forms = [("a.mkv", "libx264", 30), ("b.ts", "libx264", 1), ("c.flv", "libx264", 0), ("d.avi", "mjpeg", 30)]
    files = [growing(tmp_path / name, *rest) for name, *rest in [*forms, ("steady.mkv", "libx264", None)]]
    *refusals, frames = python("-c", UNDER_A_CAP, *files).stdout.splitlines()
    assert ["past the limit of 35 megapixels" in line for line in refusals] == [True] * 4
    assert frames == "40"


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("camcorder.ts", {"pixel_aspect": 2, "video_options": {"preset": "veryfast"}}),
        ("old.flv", {"video_options": {"preset": "veryfast"}}),
        ("disc.mpg", {"audio": "mp2", "rate": 48000}),
    ],
)
def test_formats_that_are_opened_without_a_decoder_lose_nothing(cast, tmp_path, name, form):
    path = write(tmp_path / name, clip(seconds=3), **form)
    assert [picture.pixels.shape[1] / picture.pixels.shape[0] for picture in Recording(path).pictures()] == [4 / 3] * 90
    assert cast.verify(A, path)


def test_sound_at_an_absurd_rate_is_refused(tmp_path):
    path = write(tmp_path / "slow.wav", clip(seconds=2), video=None, audio="pcm_s16le", rate=10)
    with pytest.raises(MediaError, match="10 Hz"):
        read_sound(path)


def test_telemetry_is_off_before_onnxruntime_loads(monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    code = """import os, sys
def report(event, details):
    if event == "import" and details[0] == "onnxruntime":
        print(os.environ["ORT_DISABLE_TELEMETRY"])
sys.addaudithook(report)
import streamauth_plugins.onnx_runner"""
    assert python("-c", code).stdout == "1\n"
