"""The same content, as different programs save it."""

import gc
import struct
import tracemalloc

import av
import cv2
import numpy as np
import pytest
from PIL import Image
from streamauth_assets.training.clips import Clip
from support import A, clip, film, frames, sound, write

from streamauth import EnrolmentError, MediaError, Reason
from streamauth.capture import media
from streamauth.capture.recording import Recording, read_picture

FORMS = {
    "plain.mov": {},
    "browser.webm": {"video": "libvpx", "audio": "libopus", "rate": 48000, "options": {"live": "1"}},
    "meeting.mkv": {"audio": "flac", "rate": 96000, "layout": "5.1"},
    "old.avi": {"video": "mjpeg", "audio": "pcm_s16le", "rate": 44100, "layout": "stereo"},
    "telephone.mp4": {"rate": 8000},
    "phone.mp4": {"rotation": 90},
    "upside down.mp4": {"rotation": 180},
    "uneven.mp4": {"times": np.cumsum(np.resize([0.02, 0.09, 0.033, 0.05], 80))},
    "late sound.mkv": {"sound_start_s": 0.4},
    "opposite channels.mp4": {"layout": "stereo", "gains": (1, -1)},
    "screen recorder.mkv": {"silent_track": True},
    "stamped by a clock.mkv": {"clock_s": 50_000},
    "camcorder.mp4": {"pixel_aspect": 2},
    "видео 100%d: 视频.mp4": {},
}


@pytest.mark.parametrize("name", FORMS)
def test_the_same_verdict_in_any_form(cast, tmp_path, name):
    assert cast.verify(A, write(tmp_path / name, clip(seconds=4), **FORMS[name]))
    assert not cast.verify(A, write(tmp_path / name, clip("stranger", seconds=3), **FORMS[name]))


def test_mirrored_small_and_large_pictures(cast, tmp_path):
    for size in ((320, 240), (1440, 1080)):
        made = Clip(sound("visit", 2.5), lambda t, size=size: cv2.resize(film("visit")(t)[:, ::-1], size), 30)
        assert cast.verify(A, write(tmp_path / "sized.mp4", made))


def test_a_title_that_is_not_utf_8(cast, tmp_path):
    path = write(tmp_path / "old.avi", clip(seconds=3), **FORMS["old.avi"])
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"Zo\xeb!"))
    assert cast.verify(A, path)


def test_a_late_track_keeps_its_place(tmp_path):
    path = write(tmp_path / "late.mkv", clip(seconds=2), audio="flac", sound_start_s=0.75)
    assert next(Recording(path).sounds()).start_s == pytest.approx(0.75, abs=0.005)


@pytest.mark.parametrize(("jump_s", "followed_s"), [(0.064, 0), (0.3, 0.3)])
def test_the_sound_follows_a_gap_in_its_stamps_but_not_their_jitter(tmp_path, jump_s, followed_s):
    with av.open(tmp_path / "jump.mkv", "w") as file:
        track = file.add_stream("pcm_s16le", 16000, layout="mono")
        for n in range(10):
            frame = av.AudioFrame.from_ndarray(np.full((1, 1600), 999, np.int16), "s16", "mono")
            frame.rate, frame.pts = 16000, 1600 * n + round(16000 * jump_s) * (n > 4)
            file.mux(track.encode(frame))
    assert list(Recording(tmp_path / "jump.mkv").sounds())[-1].end_s == pytest.approx(1 + followed_s)


def test_pictures_with_exif_rotation_transparency_or_16_bits(tmp_path):
    upright, turn = frames("visit")[0], Image.Exif()
    undone = "FLIP_LEFT_RIGHT ROTATE_180 FLIP_TOP_BOTTOM TRANSPOSE ROTATE_90 TRANSVERSE ROTATE_270"
    for turn[0x0112], name in enumerate(undone.split(), 2):
        stored = Image.fromarray(upright[..., ::-1]).transpose(Image.Transpose[name])
        stored.save(tmp_path / f"{name}.jpg", exif=turn, quality=95)
    cv2.imwrite(str(tmp_path / "clear.png"), cv2.cvtColor(upright, cv2.COLOR_BGR2BGRA))
    cv2.imwrite(str(tmp_path / "deep.png"), upright.astype(np.uint16) * 257)
    for path in tmp_path.glob("*.*g"):
        assert np.abs(read_picture(path).astype(int) - upright).mean() < 2, path


def test_photos_and_a_sound_enrol_but_a_lone_one_is_never_accepted(site, tmp_path):
    cv2.imwrite(str(tmp_path / "face.jpg"), frames("a")[0])
    speech = write(tmp_path / "speech.wav", clip("a"), video=None, audio="pcm_s16le")
    site.enroll("Photo", [tmp_path / "face.jpg", speech], twin=True)
    assert site.verify("Photo", write(tmp_path / "visit.mp4", clip()))
    picture, voice = site.verify("Photo", tmp_path / "face.jpg"), site.verify("Photo", speech)
    assert (picture.reason, voice.reason) == (Reason.NO_SOUND, Reason.NO_PICTURE)
    assert min(picture.score, voice.score) > 0


def test_a_failed_enrolment_names_the_cause_and_changes_nothing(site, tmp_path):
    mute = write(tmp_path / "mute.mp4", clip(seconds=1), audio=None)
    black = write(tmp_path / "black.mp4", Clip(sound("visit"), lambda _: frames("visit")[0] * 0, 30))
    before = site.home.database.read_bytes()
    for files, words in (([mute], "no speech"), ([black], "black.mp4 has no usable face.*too dark"), ([], "no face")):
        with pytest.raises(EnrolmentError, match=words):
            site.enroll(A, files, mode="replace")
    assert site.home.database.read_bytes() == before
    assert site.verify(A, mute).reason is Reason.NO_SOUND


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {}), ("b.mp4", {"movflags": "faststart"}), ("c.mkv", {})])
def test_a_file_that_is_cut_short_is_an_error_even_if_its_start_would_match(cast, tmp_path, name, options):
    path = write(tmp_path / name, clip(), options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(MediaError, match="cut short"):
        cast.verify(A, path)


def test_a_file_that_is_damaged_in_the_middle_is_named(site, tmp_path):
    path = write(tmp_path / "holed.mp4", clip("a"))
    content = bytearray(path.read_bytes())
    content[len(content) // 4 : len(content) // 2] = bytes(len(content) // 2 - len(content) // 4)
    path.write_bytes(content)
    with pytest.raises(MediaError, match=r"holed\.mp4 is damaged"):
        site.enroll("Holed", path)
    assert "Holed" not in [person.name for person in site.people()]


def test_a_long_recording_streams_in_constant_memory(cast, tmp_path):
    """Also without the garbage collector, which the commands seldom run."""
    made = Clip(sound("visit", 60), lambda t: cv2.resize(film("visit")(t), (320, 240)), 15)
    path, held = write(tmp_path / "long.mp4", made, rotation=90), {}
    gc.disable()
    tracemalloc.start()
    try:
        for reading in cast.readings(path):
            held[int(reading.time_s)] = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
        gc.enable()
    # The tables of recent frames are full after 20 s, and from then on turn over about every 11.
    assert max(held[n] for n in range(47, 59)) < max(held[n] for n in range(21, 33)) + 100_000


@pytest.mark.parametrize(
    "content", [b"", b"\x00" * 5000, b"\xff\xd8\xff\xe0 not a picture", b"\x89PNG\r\n\x1a\n" + b"x" * 99]
)
def test_rubbish_is_an_error(cast, tmp_path, content):
    (tmp_path / "rubbish.mp4").write_bytes(content)
    with pytest.raises(MediaError, match=r"rubbish\.mp4"):
        cast.verify(A, tmp_path / "rubbish.mp4")


def test_a_file_argument_never_opens_another_file(cast, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "real.ts", clip(seconds=3))
    assert cast.verify(A, "real.ts")
    (tmp_path / "list.m3u8").write_text("#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nreal.ts\n#EXT-X-ENDLIST\n")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile real.ts\n")
    for name in ("list.m3u8", "list.mp4", "concat:real.ts", "file:real.ts"):
        with pytest.raises(MediaError):
            cast.verify(A, name)


def test_input_past_a_limit_is_refused_before_it_is_decoded(tmp_path, monkeypatch):
    path = write(tmp_path / "clip.webm", clip(seconds=2), **FORMS["browser.webm"])
    monkeypatch.setattr(media, "MAX_LENGTH_S", 1)
    with pytest.raises(MediaError, match="longer than the limit"):
        Recording(path)
    monkeypatch.setattr(media, "MAX_VIDEO_PIXELS", 1000)
    with pytest.raises(MediaError, match="640x480, past the limit"):
        Recording(path)


def test_sound_that_is_not_numbers_is_an_error(cast, tmp_path):
    path = write(tmp_path / "bad.wav", clip(seconds=1), video=None, audio="pcm_f32le")
    path.write_bytes(path.read_bytes()[:-8] + struct.pack("<2f", np.nan, np.inf))
    with pytest.raises(MediaError, match="not numbers"):
        cast.verify(A, path)


def test_the_awkward_real_files(shared, site):
    site.enroll("s1", sorted((shared / "data/talking/s1").glob("p*.mp4"))[:8])
    odd = shared / "data/odd"
    assert site.verify("s1", odd / "s1-original.mpg")
    assert site.verify("s1", odd / "s1-garbled-start.mpg")
    assert site.verify("s1", odd / "dark-silent-no-duration.webm").reason is Reason.TOO_DARK


@pytest.mark.parametrize("shape", [(1, 1), (2, 9000), (9000, 3)])
def test_a_picture_of_any_shape_is_simply_refused(cast, tmp_path, shape):
    cv2.imwrite(str(tmp_path / "strip.png"), np.random.default_rng(0).integers(99, 256, size=shape, dtype="u1"))
    assert cast.verify(A, tmp_path / "strip.png").reason is Reason.NO_FACE
