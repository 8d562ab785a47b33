"""Tiny neural models with their cards."""

import hashlib

import numpy as np
import onnx
from onnx import helper, numpy_helper

CALIBRATION = "[calibration]\ncurve = [0.1, 3, 0, 0.5, 0, 0]\ntrust = 50\n"


def make_model(folder, kind, card=""):
    """A tiny network with its card: a face's mean colour, or the spread of each band of a voice."""
    shape, axes = ([1, 3, 112, 112], [2, 3]) if kind == "face" else ([1, "frames", 80], [1])
    graph = helper.make_graph(
        [helper.make_node("ReduceL2", ["x", "axes"], ["y"], keepdims=0)],
        kind,
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.array(axes), "axes")],
    )
    data = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 18)]).SerializeToString()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{kind}.onnx").write_bytes(data)
    facts = {"name": f"tiny-{kind}", "kind": kind, "file": f"{kind}.onnx", "sha256": hashlib.sha256(data).hexdigest()}
    (folder / f"{kind}.toml").write_text(
        "".join(f'{k} = "{v}"\n' for k, v in facts.items()) + f'licence = "MIT"\n{card}'
    )
