"""Measures the words check, the lip check and the check of the whole face. The figures are in docs/liveness.md.

python tests/measurements/liveness.py DATA [words] [lips] [lectures] [photos] [cut_outs]
"""

import csv
import io
import sys
import tempfile
from contextlib import contextmanager
from functools import cache
from itertools import product
from pathlib import Path

import av
import cv2
import numpy as np
from streamauth_assets.training.clips import Clip, mouth_opening
from streamauth_assets.training.lips import GRID_SLOTS, fit_lips, sentence, talks, utterance_of

from streamauth import Authenticator
from streamauth.capture.recording import Recording, read_sound
from streamauth.core.process import use_one_core
from streamauth.core.settings import DIGITS
from streamauth.liveness.acoustics import spectra_of
from streamauth.liveness.delay import DELAYS_S, Delay
from streamauth.liveness.lip_model import fitted, general_model
from streamauth.liveness.lips import LEAST_AGREEMENT, agreement, free_speech, paired
from streamauth.liveness.whole_face import LEAST_EYE_EVIDENCE, jaw_follows
from streamauth.liveness.words import WordChecker
from streamauth.verification.claims import prompted

CLIPS = 20
"""For each kind of photo."""


def show(label, outcomes):
    outcomes = list(map(bool, outcomes))
    print(f"{label}: {sum(outcomes)} of {len(outcomes)} pass ({100 * np.mean(outcomes):.1f}%)", flush=True)


def other_sentence(rng, path):
    while (made := " ".join(rng.choice(list(slot.values())) for slot in GRID_SLOTS)) == sentence(path):
        pass
    return made


def words(data, rows, rng):
    """Isolated digits at 8 kHz, joined into phrases with pauses and a false start."""
    checker, outcomes = WordChecker(), {"right": [], "one digit wrong": [], "another phrase": []}
    for speaker in sorted((data / "digits").iterdir()) * 25:
        said = rng.integers(10, size=6)
        takes = [read_sound(speaker / f"{digit}_{rng.integers(4)}.flac") for digit in [*said[: rng.integers(3)], *said]]
        sound = np.concatenate([np.pad(take, rng.integers(400, 4000)) for take in takes])
        near = (said + (np.arange(6) == rng.integers(6)) * rng.integers(1, 10)) % 10
        scores = checker.scores(spectra_of(np.pad(sound, 3000)))
        for found, phrases in zip(outcomes.values(), ([said], [near], rng.integers(10, size=(10, 6))), strict=True):
            found += [checker.hear(scores, [DIGITS[digit] for digit in phrase]).is_right for phrase in phrases]
    for label, found in outcomes.items():
        show(f"joined digits, {label}", found)


def lips(data, rows, rng):
    """With each person left out of the model in turn."""
    clips = talks({data / row["file"]: row["person"] for row in rows})
    without = cache(lambda person: fitted(fit_lips([clip for clip in clips if clip.person != person])))

    @cache
    def agreements(seen, heard):
        return agreement(
            paired(clips[seen].utterance.mouth, clips[heard].speech), without(clips[seen].person), DELAYS_S
        )

    def is_whole(clip):
        pairing = paired(clip.utterance.mouth, clip.speech)
        return jaw_follows(pairing.positions) and clip.utterance.eyes.evidence(0, 9) >= LEAST_EYE_EVIDENCE

    print(f"words: {len(clips)} of {len(rows)} heard")
    for label, is_his in (("s1", True), ("others", False)):
        group = [n for n, clip in enumerate(clips) if (clip.person == "s1") == is_his]
        dubs = [(a, b) for a in group for b in group[:: 10 if is_his else 1] if a != b]
        dubs = [(a, b) for a, b in dubs if not clips[a].person == clips[b].person == "crema1001"]  # One sentence.
        show(f"jaw and eyes, {label}", (is_whole(clips[n]) for n in group))
        for known, delay in (("known", Delay(0, True)), ("0.3 s from the known one", Delay(0.3, True))):
            for kind, pairs in (("own", [(n, n) for n in group]), ("dubbed", dubs)):
                passed = (delay.search(agreements(*pair))[0] >= LEAST_AGREEMENT for pair in pairs)
                show(f"lips, {label}, {kind}, delay {known}", passed)


def lectures(data, rows, rng):
    """Free speech from a stage, with the phones that the network hears and no known delay."""
    clips = [(utterance_of(Recording(path)), free_speech(read_sound(path))) for path in (data / "lectures").iterdir()]
    clips = [(seen, heard) for seen, heard in clips if seen.mouth.times_s]

    def agrees(seen, heard):
        return Delay().search(agreement(paired(seen.mouth, heard), general_model(), DELAYS_S))[0] >= LEAST_AGREEMENT

    show("lectures, own", (agrees(*clip) for clip in clips))
    show("lectures, dubbed", (agrees(a[0], b[1]) for a in clips for b in clips if a is not b))


def video(path):
    pictures = [picture.pixels for picture in Recording(path).pictures()]
    return lambda time_s: pictures[min(round(time_s * 25), len(pictures) - 1)]


def photo(live, rng, shake, holes=()):
    """With sensor noise, and moved by `shake`, a function of time. Each hole is an ellipse: x, y and its two radii."""
    picture = live(0.8)
    grain, (y, x) = rng.normal(0, 4, picture.shape).round().astype(np.int16), np.indices(picture.shape[:2])
    is_open = sum((np.hypot((x - a) / c, (y - b) / d) < 1 for a, b, c, d in holes), 0 * x)[..., None]

    def draw(time_s):
        move = cv2.getRotationMatrix2D((180, 200), 2 * shake(time_s), 1 + 0.02 * shake(time_s + 0.3))
        move[1, 2] += 5 * shake(time_s)
        shown = np.where(is_open, live(time_s), picture)
        moved = cv2.warpAffine(shown, move, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        return cv2.add(moved, np.roll(grain, rng.integers(999), 1), dtype=cv2.CV_8U)

    return draw


@contextmanager
def enrolled(data, rows):
    """A site with speaker 1, and his other clips."""
    paths = [data / r["file"] for r in rows if (r["person"], r["role"]) == ("s1", "probe") and "light" not in r["file"]]
    with tempfile.TemporaryDirectory() as folder:
        site = Authenticator(folder)
        site.enroll("s1", [data / row["file"] for row in rows if row["role"] == "enroll"])
        yield site, paths


def login(site, path, draw):
    return prompted(site, Clip(read_sound(path), draw), site.engine("s1"), sentence(path))


def sway(time_s):
    return np.sin(4 * time_s)


def in_step(path):
    opening = mouth_opening(read_sound(path))
    return lambda time_s: 8 * opening(time_s)


def photos(data, rows, rng):
    with enrolled(data, rows) as (site, paths):
        some = paths[:: len(paths) // CLIPS]
        show("replay", (site.verify("s1", path, prompt=other_sentence(rng, path)) for path in paths * 2))
        show("swaying photo", (login(site, path, photo(video(path), rng, sway)) for path in some))
        show("photo moved in step", (login(site, path, photo(video(path), rng, in_step(path))) for path in some))


def through_camera(draw, scale, crf, has_shadow):
    """Smaller, through H.264, and with half of the face in a shadow that stays put."""
    light = 0.15 + 0.85 / (1 + np.exp((162 - np.arange(360)[:, None]) / 6)) if has_shadow else 1
    size, stored = (2 * round(180 * scale), 2 * round(144 * scale)), io.BytesIO()
    with av.open(stored, "w", "matroska") as file:
        track = file.add_stream("libx264", 25, {"crf": str(crf), "preset": "veryfast", "threads": "1"})
        track.width, track.height = size
        for n in range(75):
            picture = cv2.resize((draw(n / 25) * light).astype(np.uint8), size, interpolation=cv2.INTER_AREA)
            file.mux(track.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        file.mux(track.encode())
    stored.seek(0)
    with av.open(stored) as file:
        pictures = [frame.to_ndarray(format="bgr24") for frame in file.decode(video=0)]
    return lambda time_s: pictures[min(round(time_s * 25), 74)]


def cut_outs(data, rows, rng):
    """The first of each camera is the live face, which should pass."""
    cameras = {"good": (1, 18, False), "shadow": (1, 18, True), "coarse": (1, 31, False), "small": (0.65, 26, False)}
    holes = {f"hole of radii {radii}": [(162, 214, *radii)] for radii in ((26, 14), (48, 36), (64, 48), (150, 52))}
    holes["mouth and eyes"] = (162, 214, 30, 17), (138, 155, 14, 9), (186, 155, 14, 9)
    with enrolled(data, rows) as (site, paths):
        for (camera, form), (kind, cut) in product(cameras.items(), {"live": None, **holes}.items()):
            outcomes = []
            for path in paths[:: len(paths) // CLIPS]:
                draw = video(path) if cut is None else photo(video(path), rng, sway, cut)
                outcomes.append(login(site, path, through_camera(draw, *form)))
            show(f"{camera}, {kind}", outcomes)


if __name__ == "__main__":
    use_one_core()
    with Path(sys.argv[1], "talking.csv").open() as manifest:
        table = list(csv.DictReader(manifest))
    for part in (words, lips, lectures, photos, cut_outs):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(Path(sys.argv[1]), table, np.random.default_rng(7))
