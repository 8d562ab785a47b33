"""Shows whether the calibration rule for published thresholds carries over between two unlike face networks.

    python tests/measurements/published_rule.py MANIFEST MODELS      (needs dlib and face-recognition-models)

MANIFEST lists photos or clips, and MODELS is a folder with MobileFaceNet. Each network is given only its threshold.
"""

import sys
import tempfile
from pathlib import Path

import dlib
import face_recognition_models
import numpy as np
from streamauth_plugins.onnx_face import NeuralFace

from streamauth import Authenticator
from streamauth.capture.recording import Recording
from streamauth.core.arrays import unit
from streamauth.core.process import use_one_core
from streamauth.engine.decision import Policy
from streamauth.engine.engine import Engine
from streamauth.engine.gallery import Gallery
from streamauth.engine.loop import run
from streamauth.enrolment.recording import sample_from_files
from streamauth.evaluation.manifest import read_manifest
from streamauth.evaluation.rates import equal_error_percent
from streamauth.evaluation.trials import owned
from streamauth.loading.published import from_threshold
from streamauth.loading.selftest import tells_cast_apart

DLIB_DISTANCE = 0.6


class Dlib(NeuralFace):
    """dlib's ResNet, on its own five-point alignment."""

    name, version = "dlib", "1"

    def __init__(self):
        self._points = dlib.shape_predictor(face_recognition_models.pose_predictor_five_point_model_location())
        self._network = dlib.face_recognition_model_v1(face_recognition_models.face_recognition_model_location())

    def embedding(self, face):
        picture, centre = np.ascontiguousarray(face.picture[..., ::-1]), face.pose @ [0, 0.5, 1]
        reach = 1.2 * np.hypot(*face.pose[:, 0])
        box = dlib.rectangle(*np.round([*(centre - reach), *(centre + reach)]).astype(int).tolist())
        return np.array(self._network.compute_face_descriptor(picture, self._points(picture, box)), np.float32)

    def describe(self, face):
        return unit(self.embedding(face))

    def threshold(self, faces):
        """The publisher's is a distance, between embeddings whose length hardly varies."""
        return 1 - DLIB_DISTANCE**2 / (2 * np.mean([np.sum(self.embedding(face) ** 2) for face in faces]))


def main(manifest_path, models):
    use_one_core()
    manifest = read_manifest(manifest_path)
    with tempfile.TemporaryDirectory() as folder:
        pipeline = Authenticator(folder, models=models).pipeline
    samples = {
        name: sample_from_files([Recording(path) for path in paths], pipeline.detector, strict=False)
        for name, paths in manifest.enrolments.items()
    }
    other = Dlib()
    thresholds = {pipeline.streams[-1]: 0.245, other: float(other.threshold([s.faces[0] for s in samples.values()]))}
    for stream, threshold in thresholds.items():
        stream.calibration = from_threshold(threshold)
    people = {name: {stream.name: stream.enroll(sample) for stream in thresholds} for name, sample in samples.items()}
    gallery, evidence = Gallery(list(thresholds), people, pipeline.detector), []
    for probe in manifest.probes:
        engine = Engine(gallery, Policy())
        for _ in run(Recording(probe.path), engine):
            pass
        evidence.append(engine.totals()[1])
    own = owned(manifest, gallery.names)[0]
    for (stream, threshold), scores in zip(thresholds.items(), np.swapaxes(evidence, 0, 1), strict=True):
        over = [f"{100 * (scores[who] >= np.log(x)).mean():.3f}%" for who in (~own, own) for x in (1, 100, 1000)]
        print(
            f"{stream.name}: threshold {threshold:.3f}, self-test {tells_cast_apart(stream, threshold)}, "
            f"EER {equal_error_percent(scores[own], scores[~own])}%; over 0, ln 100 and ln 1000, "
            f"strangers {', '.join(over[:3])}, the right people {', '.join(over[3:])}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
