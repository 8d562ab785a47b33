"""Made-up sites at which background people are filmed.

Everyone at a site shares its camera, lamp, microphone and room, and at some they wear the same glasses. That makes
strangers look and sound more alike than the corpus alone would, as they do at a real kiosk.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from streamauth.arrays import Array
from streamauth.engine.collector import Collector
from streamauth.features.geometry import moved
from streamauth.features.sample import Sample
from streamauth.runtime.loop import run
from streamauth.simulation.acoustics import in_room, lobby, noise_for, through_microphone
from streamauth.simulation.clips import Clip, mouth_opening
from streamauth.simulation.faces import STAGE, Head, open_mouth, posed, relit, with_glasses
from streamauth.simulation.optics import covered, filmed, shaken

Generator = np.random.Generator


@dataclass(frozen=True)
class Site:
    seed: int

    def rng(self, purpose: int) -> Generator:
        """The same draws for everyone here."""
        return np.random.default_rng([self.seed, purpose])

    def sound(self, speech: Array, rng: Generator, harsh: bool, talkers: Sequence[Array]) -> Array:
        speech = in_room(speech, self.rng(0)) if self.seed % 3 == 0 else speech
        speech = through_microphone(speech, rng, 1.0)
        if harsh:
            heard = np.add(*lobby(speech, rng, talkers))
        else:
            heard = speech + noise_for(speech, self.rng(1).uniform(28, 55), self.rng(2))
        heard = through_microphone(heard, self.rng(3))
        return heard * (0.04 / heard.std())

    def clip(self, head: Head, sound: Array, rng: Generator, harsh: bool, own_light: bool) -> Clip:
        head = with_glasses(head, self.rng(4)) if self.seed % 4 == 1 else head
        head = relit(head, rng, rng.uniform(0, 0.8)) if own_light else relit(head, self.rng(6), 0.55)
        head = posed(head, *rng.normal(0, [0.14, 0.08, 0.02, 0.02]))
        camera, spell, harm = rng.integers(1 << 30), rng.integers(1 << 30), rng.choice([0, 1, 2]) * harsh
        phases, opening = rng.uniform(0, 6.3, 3), mouth_opening(sound)
        harshness = rng.uniform(0.4, 1) if harsh else self.rng(7).uniform(0, 0.35)

        def draw(time_s: float) -> Array:
            pixels = open_mouth(head.pixels, head.shape, STAGE.pose, 0.7 * opening(time_s))
            turn, dx, dy = np.sin(phases + np.array([1.3, 1.9, 2.3]) * time_s)
            move = cv2.getRotationMatrix2D((104, 104), 3 * turn, 1)
            move[:, 2] = moved(np.array([[5 * dx, 4 * dy]]), move)[0]
            pixels = cv2.warpAffine(pixels, move, pixels.shape, borderMode=cv2.BORDER_REPLICATE)
            if harm and np.sin(phases[0] + 4 * time_s) > 0:
                pixels = (covered, shaken)[harm - 1](pixels, np.random.default_rng(spell))
            lens = np.random.default_rng(camera) if harsh else self.rng(8)
            return cv2.cvtColor(filmed(pixels, lens, harshness, grain=rng), cv2.COLOR_GRAY2BGR)

        return Clip(sound, draw, rate_hz=16)

    def sample(self, head: Head, pieces: Sequence[Array], rng: Generator) -> Sample:
        """An enrolment, with a new pose for each piece of speech."""
        collector = Collector()
        for piece in pieces:
            collector.next_source()
            for _ in run(self.clip(head, self.sound(piece, rng, False, ()), rng, False, False), collector):
                pass
        return collector.sample()
