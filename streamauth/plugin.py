"""Everything that a plugin needs, and all that it may import from streamauth. See docs/plugins.md."""

from streamauth.arrays import RATE_HZ, Array, Arrays, Windower, spread, unit
from streamauth.assets import fingerprint, model
from streamauth.errors import SettingsError
from streamauth.features.face import Face
from streamauth.features.geometry import Framing, grey, similarity
from streamauth.features.moment import Moment
from streamauth.features.sample import Sample
from streamauth.features.speech import SoundFrames
from streamauth.models.calibration import Calibration
from streamauth.models.mia import mia
from streamauth.models.mutual_face import face_lines, mutual_face, two_part_scores, without_lighting
from streamauth.models.mutual_voice import log_spectra, second_windower, voice_signature, voiced_speech
from streamauth.neural.cards import Card, Model
from streamauth.neural.cast import clear_and_poor_faces
from streamauth.scoring.weights import FusionRule, normalised
from streamauth.streams.base import FaceStream, Frames, Reader, Scorer, Stream
from streamauth.streams.spheres import sphere_mixture, sphere_scorer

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
