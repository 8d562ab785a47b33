"""Everything that a plugin needs, and all that it may import from streamauth. See docs/plugins.md."""

from streamauth.audio.speech import SoundFrames
from streamauth.core.arrays import RATE_HZ, Array, Arrays, Windower, spread, unit
from streamauth.core.assets import fingerprint, model
from streamauth.core.errors import SettingsError
from streamauth.loading.cards import Card, Model
from streamauth.loading.cast_faces import clear_and_poor_faces
from streamauth.numerics.mia import mia
from streamauth.scoring.weights import FusionRule, normalised
from streamauth.streams.base import FaceStream, Frames, Reader, Scorer, Stream
from streamauth.streams.calibration import Calibration
from streamauth.streams.embeddings import sphere_mixture, sphere_scorer
from streamauth.streams.moment import Moment
from streamauth.streams.papers.mutual_face import face_lines, mutual_face, two_part_scores, without_lighting
from streamauth.streams.papers.mutual_voice import log_spectra, second_windower, voice_signature, voiced_speech
from streamauth.streams.sample import Sample
from streamauth.vision.face import Face
from streamauth.vision.geometry import Framing, grey, similarity

__all__ = [
    "RATE_HZ",
    "Array",
    "Arrays",
    "Calibration",
    "Card",
    "Face",
    "FaceStream",
    "Frames",
    "Framing",
    "FusionRule",
    "Model",
    "Moment",
    "Reader",
    "Sample",
    "Scorer",
    "SettingsError",
    "SoundFrames",
    "Stream",
    "Windower",
    "clear_and_poor_faces",
    "face_lines",
    "fingerprint",
    "grey",
    "log_spectra",
    "mia",
    "model",
    "mutual_face",
    "normalised",
    "second_windower",
    "similarity",
    "sphere_mixture",
    "sphere_scorer",
    "spread",
    "two_part_scores",
    "unit",
    "voice_signature",
    "voiced_speech",
    "without_lighting",
]
