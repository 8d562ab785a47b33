"""Rebuilds everything in this folder from the background corpus. See README.md here.

python -m streamauth_assets.training BACKGROUND [STEP...]
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import cv2
import numpy as np
import tomlkit
from streamauth_assets.training import corpus
from streamauth_assets.training.acoustics import fit_acoustics, packed_dictionary
from streamauth_assets.training.aligner import fit_aligner
from streamauth_assets.training.calibration import (
    HeldOut,
    bundled_calibration,
    correlation,
    network_calibration,
    threshold_rule,
)
from streamauth_assets.training.cast import make_cast
from streamauth_assets.training.face import fit_face, fit_quality, invented
from streamauth_assets.training.lips import fit_lips, talks
from streamauth_assets.training.mouth import fit_mouth
from streamauth_assets.training.papers import fit_mutual, fit_paper
from streamauth_assets.training.sounds import SpeechMixer
from streamauth_assets.training.speech import fit_speech
from streamauth_assets.training.synthesis import digit_strings
from streamauth_assets.training.transcripts import Labeller, transcribed, windows
from streamauth_assets.training.voice import fit_voice
from streamauth_assets.training.voice_network import fit_voice_network
from threadpoolctl import threadpool_limits

from streamauth.capture.recording import read_sound
from streamauth.core.arrays import Array
from streamauth.core.assets import asset_path, model, save_model
from streamauth.core.home import Home
from streamauth.core.settings import Settings
from streamauth.evaluation.manifest import read_manifest
from streamauth.loading.calibrations import SHIPPED, write_calibrations
from streamauth.loading.cards import shipped_card_folder
from streamauth.loading.catalog import BUILT_IN, named_stream, run_model
from streamauth.loading.library import Library
from streamauth.streams.base import FaceStream, Stream
from streamauth.vision.aligner import Aligner

Generator = np.random.Generator


def _speech(background: Path, only: str | None = None) -> list[Array]:
    return [speaker.speech for speaker in corpus.voices(background).fitted if only in (None, speaker.group)]


def speech(background: Path, rng: Generator) -> None:
    save_model("speech", fit_speech(_speech(background, "voices"), rng))


def voice_network(background: Path, rng: Generator) -> None:
    save_model("voice-network", fit_voice_network(SpeechMixer(_speech(background), rng), rng))


def voice(background: Path, rng: Generator) -> None:
    save_model("voice", fit_voice(SpeechMixer(_speech(background), rng), rng))


def aligner(background: Path, rng: Generator) -> None:
    people = corpus.faces(background).fitted
    heads = [side for (head,) in people for side in (head, head.mirrored())]
    save_model("aligner", fit_aligner(heads + [invented(people, rng)[0] for _ in range(1600)], rng))


def face(background: Path, rng: Generator) -> None:
    steps = Aligner(model("aligner"))
    save_model("face", fit_face(corpus.faces(background, steps).fitted, steps, rng))


def face_quality(background: Path, rng: Generator) -> None:
    steps = Aligner(model("aligner"))
    save_model("face-quality", fit_quality(corpus.faces(background, steps).fitted, steps, model("face"), rng))


def mouth(background: Path, rng: Generator) -> None:
    steps = Aligner(model("aligner"))
    save_model("mouth", fit_mouth(corpus.faces(background, steps).fitted, steps, rng))


def paper(background: Path, rng: Generator) -> None:
    faces = corpus.faces(background, Aligner(model("aligner"))).fitted
    save_model("paper", fit_paper(faces, _speech(background, "voices"), rng))


def mutual(background: Path, rng: Generator) -> None:
    save_model("mutual", fit_mutual(_speech(background, "voices"), rng))


def _held_out(background: Path) -> HeldOut:
    heads, speakers = corpus.faces(background, Aligner(model("aligner"))).held_out, corpus.voices(background).held_out
    return HeldOut(heads, speakers, corpus.photos(background.parent / "calibration" / "faces"))


def calibration(background: Path, rng: Generator) -> None:
    found = _held_out(background).observed([named_stream(name) for name in (*BUILT_IN, "mutual-face", "mutual-voice")])
    write_calibrations(SHIPPED, {stream: bundled_calibration(stream.name, probes) for stream, probes in found.items()})
    SHIPPED.chmod(0o644)


def dictionary(background: Path, rng: Generator) -> None:
    save_model("dictionary", packed_dictionary())


def acoustics(background: Path, rng: Generator) -> None:
    """Without the one room's people, on whom words are measured. Of those with many recordings, seven are enough."""
    people = [sorted(person.iterdir())[:7] for person in sorted((background / "voices").iterdir())]
    files = sorted((background / "voices-days").glob("*/*/*")) + [file for person in people for file in person]
    sounds, label = list(windows(map(read_sound, files))), Labeller()
    read, synthetic = (
        [labelled for sound, text in pairs if (labelled := label(sound, text))]
        for pairs in (zip(sounds, transcribed(sounds), strict=True), digit_strings(rng))
    )
    save_model("acoustics", fit_acoustics(read, synthetic, rng))


def lips(background: Path, rng: Generator) -> None:
    """From the talking faces beside the background."""
    manifest = read_manifest(background.parent / "talking.csv")
    clips = {probe.path: probe.person for probe in manifest.probes}
    clips |= {path: person for person, paths in manifest.enrolments.items() for path in paths}
    save_model("lips", fit_lips(talks(clips)))


def cast(background: Path, rng: Generator) -> None:
    make_cast(background, asset_path("cast"), rng)


STEPS: dict[str, Callable[[Path, Generator], None]] = {
    step.__name__: step
    for step in (
        speech,
        voice_network,
        voice,
        aligner,
        face,
        face_quality,
        mouth,
        paper,
        mutual,
        calibration,
        dictionary,
        acoustics,
        lips,
        cast,
    )
}


def cards(background: Path, models: Path) -> None:
    """Calibrate the face networks in `models` on their shipped cards, and print the constants that they give."""
    present = {each.card.name: each for each in Library(Home.locate(), Settings(models=str(models))).present()}
    loaded, embedded = [run_model(each) for each in present.values()], named_stream("face")
    networks = [each for each in loaded if isinstance(each, FaceStream)]
    detector = next((each for each in loaded if not isinstance(each, Stream)), None)
    days, one_camera = _held_out(background).observed_by_networks([embedded, *networks], detector)
    for stream in networks:
        path = shipped_card_folder() / f"{stream.name}.toml"
        card = tomlkit.parse(path.read_text("utf-8"))
        card["calibration"] = asdict(network_calibration(days[stream], one_camera[stream]))
        path.write_text(card.as_string(), "utf-8")
        print(f"{stream.name}: CORRELATION = {correlation(days[embedded], days[stream])}")
        if threshold := present[stream.name].card.published_threshold:
            print(f"{stream.name}: RULE = {threshold_rule(days[stream], one_camera[stream], threshold)}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the background models, calibrations and simulated cast.")
    parser.add_argument("background", type=Path, help="the folder that holds faces/ and voices/")
    parser.add_argument("steps", nargs="*", help=f"some of: {', '.join(STEPS)} (default: all, in this order)")
    parser.add_argument(
        "--cards", metavar="MODELS", type=Path, help="only calibrate this folder's models, on their cards"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.steps) - set(STEPS):
        parser.error(f"there is no step {min(unknown)}")
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        if arguments.cards:
            cards(arguments.background, arguments.cards)
            return
        for name in arguments.steps or STEPS:
            started = time.monotonic()
            STEPS[name](arguments.background, np.random.default_rng(list(name.encode())))
            print(f"{name}: {time.monotonic() - started:.0f} s", flush=True)


if __name__ == "__main__":
    main()
