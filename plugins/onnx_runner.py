"""The ``onnx`` runner: makes a stream, or a face detector, of each model that has a card."""

from collections.abc import Callable

from streamauth_plugins.onnx_detector import YuNet
from streamauth_plugins.onnx_face import NeuralFace
from streamauth_plugins.onnx_voice import NeuralVoice

from streamauth.plugin import Array, Model, Stream


def load(model: Model) -> Stream | Callable[..., list[Array]]:
    if model.card.kind == "detector":
        return YuNet(model)
    return NeuralFace(model) if model.card.kind == "face" else NeuralVoice(model)
