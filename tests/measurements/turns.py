"""Measures the head-turn challenge: ``python tests/measurements/turns.py DATA FOLDERS...``.

FOLDERS are patterns within DATA, with a photo of one person in each. Their turns are simulated, and identity plays no
part. docs/methods.md has the figures.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path
from types import SimpleNamespace

sys.path.insert(0, str(Path(__file__).parents[1]))

import cv2
import numpy as np
from support.heads import Follower, Photo

from streamauth import Reason
from streamauth.capture.recording import Recording, read_picture
from streamauth.core.process import use_one_core
from streamauth.engine.frontend import Frontend
from streamauth.liveness.head_pose import yaw_of
from streamauth.liveness.turns import LENGTH_S, TURNS, Turn, TurnCheck

RNG, REPLAYS = np.random.default_rng(0), 100


def drawn():
    return [Turn(str(RNG.choice(["left", "right"])), RNG.uniform(0.3, 0.9)) for _ in range(TURNS)]


def scenes_of(source):
    frontend = Frontend(2.0)
    for batch in source:
        for _, scene in frontend.push(batch):
            fields = ("time_s", "landmarks", "picture_trouble", "is_afresh")
            yield SimpleNamespace(**{name: getattr(scene, name) for name in fields})


def outcome(scenes, follower=None, kept=None):
    check = TurnCheck(drawn())
    for scene in scenes:
        if kept is not None:
            kept.append(scene)
        if (reason := check.add(scene)) or scene.time_s > LENGTH_S:
            return reason or Reason.NO_TURNS
        if follower:
            follower.cue = check.cue
    return Reason.NO_TURNS


def looped(scenes):
    """To and fro, so that a short clip lasts the attempt."""
    step_s, cycle = scenes[1].time_s - scenes[0].time_s, scenes + scenes[::-1]
    for n in range(int(LENGTH_S / step_s) + 2):
        yield SimpleNamespace(**vars(cycle[n % len(cycle)]) | {"time_s": n * step_s})


def main(data, photos):
    found, lengths_s, reach = defaultdict(Counter), [], defaultdict(list)
    for path in sorted(photos):
        pixels = read_picture(path)
        pixels = cv2.resize(pixels, None, fx=360 / len(pixels), fy=360 / len(pixels), interpolation=cv2.INTER_AREA)
        photo = Photo(pixels)
        for name, follower in {
            "turns of 30 degrees": Follower(photo.turned, 30, RNG.uniform(0.3, 0.8), RNG.uniform(0.3, 0.6)),
            "turns of 20 degrees": Follower(photo.turned, 20, RNG.uniform(0.3, 0.8), RNG.uniform(0.3, 0.6)),
            "still photo": Follower(lambda _, photo=photo: photo.pixels, sway=0),
            "swaying photo": Follower(lambda _, photo=photo: photo.pixels, sway=5),
            "photo tilted 50 degrees on cue": Follower(photo.tilted, 50),
            "the same, the other way round": Follower(lambda angle, photo=photo: photo.tilted(-angle), 50),
        }.items():
            kept = []
            found[name][reason := outcome(scenes_of(follower), follower, kept)] += 1
            reach[name].append(
                np.abs(
                    (yaws := [yaw_of(s.landmarks) for s in kept if s.landmarks is not None]) - np.float64(yaws[0])
                ).max()
            )
            if reason is Reason.MATCH and name == "turns of 30 degrees":
                lengths_s.append(kept[-1].time_s)
                found["replay of a passed attempt"].update(outcome(looped(kept)) for _ in range(REPLAYS))
    for path in sorted(data.glob("lectures/**/*.mp4")):
        kept = list(scenes_of(Recording(path)))
        found["replay of a real lecture"].update(outcome(looped(kept)) for _ in range(REPLAYS))
    for name, reasons in found.items():
        others = ", ".join(f"{reason.code} {n}" for reason, n in reasons.most_common() if reason is not Reason.MATCH)
        most = (
            f"; largest yaw, median {np.median(reach[name]):.2f} and most {max(reach[name]):.2f}" if reach[name] else ""
        )
        print(f"{name}: {reasons[Reason.MATCH]} of {reasons.total()} pass ({others}){most}")
    print(f"A passed attempt takes {np.median(lengths_s):.1f} s.")


if __name__ == "__main__":
    use_one_core()
    data = Path(sys.argv[1])
    firsts = (min(folder.iterdir()) for pattern in sys.argv[2:] for folder in data.glob(pattern))
    main(data, firsts)
