"""Made-up sites at which background people are filmed and heard.

Everyone at a site shares its camera, lamp, microphone, room and fan, and at some they wear the same glasses. That
makes strangers look and sound more alike than the corpus alone would, as they do at a real kiosk.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from streamauth_assets.training.clips import Clip, mouth_opening
from streamauth_assets.training.looks import with_glasses
from streamauth_assets.training.optics import covered, filmed, shaken
from streamauth_assets.training.variation import relit

from streamauth.audio.augmentation import in_room, lobby, noise, through_microphone
from streamauth.core.arrays import RATE_HZ, Array
from streamauth.engine.loop import Source, run
from streamauth.enrolment.collector import Collector
from streamauth.streams.sample import Sample
from streamauth.vision.augmentation import STAGE, Head, open_mouth, posed
from streamauth.vision.detector import Detector
from streamauth.vision.geometry import moved

Generator = np.random.Generator


def swaying(
    still: Callable[[float], Array], rng: Generator, lens: int, harshness: float, spells: bool
) -> Callable[[float], Array]:
    """A square picture as a camera sees it sway. With `spells`, it may be covered or blurred half of the time."""
    phases, spell, harm = rng.uniform(0, 6.3, 3), rng.integers(1 << 30), rng.choice([0, 1, 2]) * spells

    def draw(time_s: float) -> Array:
        pixels = still(time_s)
        turn, dx, dy = np.sin(phases + np.array([1.3, 1.9, 2.3]) * time_s)
        move = cv2.getRotationMatrix2D((len(pixels) / 2, len(pixels) / 2), 3 * turn, 1)
        move[:, 2] = moved(np.array([[5 * dx, 4 * dy]]), move)[0]
        pixels = cv2.warpAffine(pixels, move, pixels.shape[:2], borderMode=cv2.BORDER_REPLICATE)
        if harm and np.sin(phases[0] + 4 * time_s) > 0:
            pixels = (covered, shaken)[harm - 1](pixels, np.random.default_rng(spell))
        pixels = filmed(pixels, np.random.default_rng(lens), harshness, grain=rng)
        return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)

    return draw


def sample_of(sources: Iterable[Source], detector: Detector | None = None) -> Sample:
    collector = Collector(detector)
    for source in sources:
        collector.next_source()
        for _ in run(source, collector):
            pass
    return collector.sample()


@dataclass(frozen=True)
class Site:
    seed: int

    def rng(self, purpose: int) -> Generator:
        """The same draws for everyone here."""
        return np.random.default_rng([self.seed, purpose])

    def sound(self, speech: Array, rng: Generator, crowd: Sequence[Array] = (), own_fan: bool = False) -> Array:
        """A third of the sites are dry and quiet. With a `crowd`, it is a noisy moment."""
        is_quiet = self.seed % 3 == 0
        speech = speech if is_quiet else in_room(speech, self.rng(0))
        fan = np.resize(
            np.roll(noise(8 * RATE_HZ, rng if own_fan else self.rng(2)), rng.integers(8 * RATE_HZ)), len(speech)
        )
        heard = np.add(*lobby(speech, rng, crowd)) if crowd else speech
        heard = heard + fan * speech.std() * 10 ** (-(50 if is_quiet else self.rng(1).uniform(12, 36)) / 20)
        heard = through_microphone(heard, self.rng(3))
        return heard * (0.04 / heard.std())

    def posed(self, head: Head, rng: Generator, own_light: bool) -> Head:
        head = with_glasses(head, self.rng(4)) if self.seed % 4 == 1 else head
        head = relit(head, rng, rng.uniform(0, 0.8)) if own_light else relit(head, self.rng(6), 0.55)
        return posed(head, *rng.normal(0, [0.14, 0.08, 0.02, 0.02]))

    def clip(self, head: Head, sound: Array, rng: Generator, harsh: bool = False, own_light: bool = False) -> Clip:
        head, opening = self.posed(head, rng, own_light), mouth_opening(sound)
        lens, harshness = (
            (rng.integers(1 << 30), rng.uniform(0.4, 1)) if harsh else (self.seed, self.rng(7).uniform(0, 0.35))
        )

        def talking(time_s: float) -> Array:
            return open_mouth(head.pixels, head.shape, STAGE.pose, 0.7 * opening(time_s))

        return Clip(sound, swaying(talking, rng, int(lens), harshness, harsh), rate_hz=16)

    def sample(self, head: Head, pieces: Sequence[Array], rng: Generator) -> Sample:
        """An enrolment, with a new pose for each piece of speech."""
        return sample_of(self.clip(head, self.sound(piece, rng), rng) for piece in pieces)
