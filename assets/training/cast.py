"""Makes the simulated cast: faces averaged from many people, and voices from the eSpeak NG formant synthesiser."""

import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import av
import cv2
import numpy as np
from sklearn.cluster import KMeans
from streamauth_assets.training.clips import Clip, mouth_opening
from streamauth_assets.training.corpus import outline

from streamauth.audio.augmentation import band_limited
from streamauth.capture.recording import read_picture, read_sound
from streamauth.core.arrays import RATE_HZ, Array
from streamauth.core.cast import CAST_PHRASE, COVERED_S, NOISY_S
from streamauth.core.errors import DeviceError
from streamauth.core.guidance import PASSAGE
from streamauth.liveness.acoustics import STRIDE, spectra_of
from streamauth.liveness.dictionary import PHONES
from streamauth.liveness.words import WordChecker
from streamauth.vision.aligner import Fit
from streamauth.vision.augmentation import at_eyes, bump, face_grid, open_mouth, pulled, warped
from streamauth.vision.face import Face
from streamauth.vision.geometry import EYES, Framing, landmarks_of, moved, pose_of

_VIEW = Framing(720, 74.0, 335.0)
_BLENDED = 12
_LIP_SHAPES = {
    "SIL P B M": (0.0, 0.0),
    "F V": (0.01, 0.0),
    "UW W OW AO UH OY R ER": (0.05, 0.22),
    "AA AE AH AY AW EH EY": (0.17, -0.05),
    "IY IH Y": (0.09, -0.1),
}
_VISIT = (
    "Good morning. I have come about the bicycle that was left outside the library on Thursday. "
    "It is green, with a wicker basket and a rather loud bell. I believe the front wheel needs some air, "
    "and the chain could use a drop of oil before anybody rides it home."
)
_STRANGER = "Hello there. I am only passing through, and I wondered whether this door might open for me as well."


def _groups(folders: Sequence[Path], count: int) -> list[list[Path]]:
    """Sets of people who resemble each other, so that the averages differ."""
    faces = [Face(read_picture(folder / "neutral.jpg"), Fit(landmarks_of(outline(folder)))) for folder in folders]
    rows = np.array([np.append(face.print, np.mean(face.view(Framing(16, 12, 3)), (0, 1)) / 110) for face in faces])
    distances = KMeans(count, n_init=20, random_state=0).fit_transform(rows)
    own = np.where(distances == distances.min(1, keepdims=True), distances, distances + 1e3)
    return [[folders[n] for n in np.argsort(column)[:_BLENDED]] for column in own.T]


def _blend(folders: Sequence[Path]) -> tuple[Array, Array]:
    """The average picture in the `_VIEW` framing, and its landmarks in face units."""
    poses = [pose_of(landmarks_of(outline(folder))) for folder in folders]
    outlines = [moved(outline(f), cv2.invertAffineTransform(pose)) for f, pose in zip(folders, poses, strict=True)]
    mean = np.mean(outlines, axis=0)
    layers = [
        warped(_VIEW.cut(read_picture(folder / "neutral.jpg"), pose), _VIEW, points, mean, 240)
        for folder, pose, points in zip(folders, poses, outlines, strict=True)
    ]
    average = np.mean(layers, axis=0)
    crisp = average + 1.2 * (average - cv2.GaussianBlur(average, (0, 0), 2))
    return crisp.clip(0, 255).astype(np.uint8), landmarks_of(mean)


def _say(text: str, voice: str, rng: np.random.Generator) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        try:
            subprocess.run(["espeak-ng", "-v", voice, "-s", "170", "-w", f"{folder}/said.wav", text], check=True)
        except FileNotFoundError as error:
            raise DeviceError("The cast's voices need the espeak-ng package.") from error
        said = np.pad(read_sound(f"{folder}/said.wav"), RATE_HZ // 2)
    return (said * 0.05 / said.std() + 4e-4 * rng.normal(size=len(said))).astype(np.float32)


def _by_loudness(speech: Array) -> Callable[[float], tuple[float, float]]:
    opening = mouth_opening(speech)
    return lambda time_s: (0.75 * opening(time_s), 0)


def _lips(speech: Array, text: str) -> Callable[[float], tuple[float, float]]:
    """The opening and the pout at a time, from when each phone is said."""
    checker = WordChecker()
    hearing = checker.hear(checker.scores(spectra_of(speech)), checker.words(text))
    assert hearing
    known = {phone: shape for phones, shape in _LIP_SHAPES.items() for phone in phones.split()}
    shapes = np.array([known.get(phone, (0.06, 0)) for phone in ("SIL", *PHONES)])[
        hearing.phones.argmax(1).repeat(STRIDE)
    ]
    openings, pouts = (np.convolve(each, np.hanning(11) / 5, "same") for each in shapes.T)
    return lambda time_s: (openings[round(time_s * 100)], pouts[round(time_s * 100)])


def _glancing(pixels: Array, shape: Array, time_s: float) -> Array:
    """With brows that lift a little and eyes that wander, as a login asks of a live face."""
    x, y = face_grid(120, _VIEW)
    brows = bump(x, y, shape[EYES].mean(0) - (0, 0.4), 0.9, 0.22)
    eyes = at_eyes(x, y, shape, 0.13, 0.08)
    return pulled(pixels, 0.02 * np.sin(2.3 * time_s) * eyes, -0.03 * np.sin(1.7 * time_s) ** 2 * brows, _VIEW)


def _talking(
    face: tuple[Array, Array],
    lips: Callable[[float], tuple[float, float]],
    rng: np.random.Generator,
    glances: bool = False,
) -> Callable[[float], Array]:
    phases = rng.uniform(0, 6.3, 4)
    rows, columns = np.ogrid[-1:1:480j, -1:1:640j]
    lamp = (0.95 - 0.3 * (rows**2 + (columns - rng.uniform(-0.3, 0.3)) ** 2) / 2)[..., None]

    def draw(time_s: float) -> Array:
        turn, zoom, dx, dy = np.sin(phases + np.array([0.9, 0.5, 1.1, 1.7]) * time_s)
        move = cv2.getRotationMatrix2D((360, 480), 2.5 * turn, 1 + 0.02 * zoom)
        move[:, 2] += 10 * dx - 40, 4 * dy - 110
        opening, pout = lips(time_s)
        pixels = open_mouth(*face, _VIEW.pose, opening, pout=pout)
        pixels = _glancing(pixels, face[1], time_s) if glances else pixels
        return (cv2.warpAffine(pixels, move, (640, 480), borderMode=cv2.BORDER_REPLICATE) * lamp).astype(np.uint8)

    return draw


def _troubled(speech: Array, draw: Callable[[float], Array], rng: np.random.Generator) -> Clip:
    """With a noisy spell, and then a card held over the lens."""
    sound, (start, end) = speech.copy(), (round(time_s * RATE_HZ) for time_s in NOISY_S)
    sound[start:end] += 0.06 * band_limited(rng.normal(size=end - start), 100, 6000)

    def covered(time_s: float) -> Array:
        reach = 640 * np.clip(min(time_s - COVERED_S[0], COVERED_S[1] - time_s) / 0.15, 0, 1.2)
        shade = np.clip((reach - np.arange(640)) / 60, 0, 1)[:, None]
        return (draw(time_s) * (1 - shade) + np.array([34, 42, 62]) * shade).astype(np.uint8)

    return Clip(sound, covered, rate_hz=30)


def write_clip(path: Path, clip: Clip, quality: int = 27) -> None:
    with av.open(str(path), "w") as file:
        file.metadata["title"] = "Simulated: nobody real"
        video = file.add_stream("libx264", clip.rate_hz, {"crf": str(quality), "preset": "slow"})
        video.codec_context.height, video.codec_context.width = clip.draw(0).shape[:2]
        audio = file.add_stream("libopus", RATE_HZ, layout="mono", bit_rate=32000)
        for batch in clip:
            file.mux(video.encode(av.VideoFrame.from_ndarray(batch.pictures[0].pixels, "bgr24")))
        block = av.AudioFrame.from_ndarray(clip.sound.astype(np.float32)[None], "flt", "mono")
        block.sample_rate, block.pts = RATE_HZ, 0
        file.mux([*audio.encode(block), *audio.encode(None), *video.encode(None)])


def make_cast(background: Path, out: Path, rng: np.random.Generator) -> None:
    out.mkdir(exist_ok=True)
    a, b, c = map(_blend, _groups(sorted((background / "faces").glob("london-*")), 4)[:3])
    for name, face, voice, text in (
        ("a", a, "en-us+f3", PASSAGE),
        ("b", b, "en-us+edward", PASSAGE),
        ("visit", a, "en-us+f3", _VISIT),
        ("stranger", c, "en-us+croak", _STRANGER),
    ):
        speech = _say(text, voice, rng)
        draw = _talking(face, _by_loudness(speech), rng)
        write_clip(out / f"{name}.mp4", _troubled(speech, draw, rng) if name == "visit" else Clip(speech, draw, 30))
    for name, face, voice in (("login", a, "en-us+f3"), ("intruder", c, "en-us+croak")):
        speech = np.pad(_say(CAST_PHRASE, voice, rng), (3 * RATE_HZ, 3 * RATE_HZ))
        speech += (speech == 0) * rng.normal(0, 4e-4, len(speech))
        draw = _talking(face, _lips(speech, CAST_PHRASE), rng, glances=True)
        write_clip(out / f"{name}.mp4", Clip(speech, draw, 30), quality=23)
    nobody = _talking((np.full_like(a[0], a[0][0, 0]), a[1]), lambda _: (0, 0), rng)
    write_clip(out / "empty.mp4", Clip(rng.normal(0, 4e-4, 2 * RATE_HZ), nobody, 30))
