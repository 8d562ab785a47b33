"""An ONNX network that turns one input into one embedding."""

import hashlib

import numpy as np
import onnxruntime

from streamauth.plugin import Array, Model, SettingsError, unit


class Embedder:
    def __init__(self, model: Model) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        onnxruntime.disable_telemetry_events()  # Some Windows builds ignore ORT_DISABLE_TELEMETRY.
        self._path = model.path
        try:
            self._session = onnxruntime.InferenceSession(model.path.read_bytes(), options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no base class.
            raise SettingsError(f"The model {model.path} cannot be loaded: {error}") from error
        self._input = self._session.get_inputs()[0].name
        recipe = model.card.model_dump_json(include={"sha256", "channels", "mean", "deviation", "bands"})
        self.version = "1-" + hashlib.sha256(recipe.encode()).hexdigest()[:16]

    def __call__(self, values: Array) -> Array:
        try:
            outputs = self._session.run(None, {self._input: values[None].astype(np.float32)})
        except Exception as error:
            raise SettingsError(f"The model {self._path} does not take the input that its card describes.") from error
        return unit(np.ravel(outputs[-1]).astype(np.float32))
