"""Measures the words check, the lip check and whole logins. The figures are in docs/accuracy.md.

python tests/measurements/liveness.py DATA [words] [digits] [lips] [logins]
"""

import csv
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
from streamauth_assets.training.clips import Clip, mouth_opening
from streamauth_assets.training.lips import GRID_SLOTS, fit_lips, sentence, talks

from streamauth import Authenticator
from streamauth.capture.recording import Recording, read_sound
from streamauth.core.assets import model
from streamauth.core.process import use_one_core
from streamauth.core.settings import DIGITS
from streamauth.liveness.lips import LEAST_AGREEMENT, agreement, offsets_around
from streamauth.liveness.words import WordChecker
from streamauth.verification.claims import prompted


def show(label, outcomes):
    outcomes = list(map(bool, outcomes))
    print(f"{label}: {sum(outcomes)} of {len(outcomes)} pass ({100 * np.mean(outcomes):.1f}%)", flush=True)


def other_sentence(rng, path):
    while (made := " ".join(rng.choice(list(slot.values())) for slot in GRID_SLOTS)) == sentence(path):
        pass
    return made


def words(data, rows, rng):
    checker = WordChecker()
    for label, is_his in (("s1", True), ("others", False)):
        paths = [data / row["file"] for row in rows if (row["person"] == "s1") == is_his]
        show(f"words, {label}", (checker.check(read_sound(path), checker.words(sentence(path))) for path in paths))


def digits(data, rows, rng, phrases=100):
    checker = WordChecker()
    for speaker in sorted((data / "digits").iterdir()):
        takes = [[read_sound(path) for path in sorted(speaker.glob(f"{digit}_*"))] for digit in range(10)]
        right, one_wrong, other = [], [], []
        for _ in range(phrases // 4):
            said = rng.integers(10, size=6)
            sound = np.concatenate([np.pad(takes[d][rng.integers(4)], rng.integers(400, 2000)) for d in said])
            near = (said + (np.arange(6) == rng.integers(6)) * rng.integers(1, 10)) % 10
            asked = [(right, said), (one_wrong, near), *((other, each) for each in rng.integers(10, size=(10, 6)))]
            for outcomes, phrase in asked:
                outcomes.append(checker.check(np.pad(sound, 3000), [DIGITS[d] for d in phrase]))
        for label, outcomes in (("right", right), ("one word wrong", one_wrong), ("random other", other)):
            show(f"digits, {speaker.name}, {label}", outcomes)


def lips(data, rows, rng):
    clips = talks({data / row["file"]: row["person"] for row in rows})
    his, others = [clip for clip in clips if clip.person == "s1"], [clip for clip in clips if clip.person != "s1"]

    def passes(fitted, seen, heard):
        return agreement(seen.utterance.lips, heard.phones, fitted, offsets_around(0)).max() >= LEAST_AGREEMENT

    show("lips, s1", (passes(model("lips"), clip, clip) for clip in his))
    show("lips, s1 dubbed", (passes(model("lips"), a, b) for a in his for b in his[::5] if a is not b))
    without = {clip.person: fit_lips([c for c in others if c.person != clip.person]) for clip in others}
    show("lips, others", (passes(without[clip.person], clip, clip) for clip in others))
    show("lips, others dubbed", (passes(without[a.person], a, b) for a in others for b in others if a is not b))


def video(path):
    pictures = [picture.pixels for picture in Recording(path).pictures()]
    return lambda time_s: pictures[min(round(time_s * 25), len(pictures) - 1)]


def photo(picture, rng, shake):
    """With sensor noise, and moved by `shake`, a function of time."""

    grain = rng.normal(0, 4, picture.shape).round().astype(np.int16)

    def draw(time_s):
        move = cv2.getRotationMatrix2D((180, 200), 2 * shake(time_s), 1 + 0.02 * shake(time_s + 0.3))
        move[1, 2] += 5 * shake(time_s)
        moved = cv2.warpAffine(picture, move, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        return cv2.add(moved, np.roll(grain, rng.integers(999), 1), dtype=cv2.CV_8U)

    return draw


def logins(data, rows, rng):
    paths = [data / r["file"] for r in rows if (r["person"], r["role"]) == ("s1", "probe") and "light" not in r["file"]]
    with tempfile.TemporaryDirectory() as folder:
        site = Authenticator(folder)
        site.enroll("s1", [data / row["file"] for row in rows if row["role"] == "enroll"])

        def login(source, prompt):
            return prompted(site, source, site.engine("s1"), prompt)

        def dubbed(path, draw):
            return login(Clip(read_sound(path), draw), sentence(path))

        def in_step(path):
            opening = mouth_opening(read_sound(path))
            return lambda time_s: 8 * opening(time_s)

        show("genuine", (login(Recording(path), sentence(path)) for path in paths))
        show("replay", (login(Recording(path), other_sentence(rng, path)) for path in paths * 2))
        show("still photo", (dubbed(path, photo(video(path)(0.3), rng, lambda _: 0)) for path in paths))
        show("swaying photo", (dubbed(path, photo(video(path)(0.3), rng, lambda t: np.sin(4 * t))) for path in paths))
        show("photo moved in step", (dubbed(path, photo(video(path)(0.3), rng, in_step(path))) for path in paths))
        show("dubbed", (dubbed(path, video(paths[n - k])) for k in (1, 2) for n, path in enumerate(paths)))


if __name__ == "__main__":
    use_one_core()
    with Path(sys.argv[1], "talking.csv").open() as manifest:
        table = list(csv.DictReader(manifest))
    for part in (words, digits, lips, logins):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(Path(sys.argv[1]), table, np.random.default_rng(7))
