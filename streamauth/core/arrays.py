"""Array types and the few helpers that every layer shares."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = dict[str, Array]

RATE_HZ = 16000
"""The sample rate of all sound past the capture layer."""


def unit(vectors: Array) -> Array:
    """Scale each vector along the last axis to length 1. Zero stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def spread(count: int, limit: int) -> Array:
    """At most `limit` evenly spaced indices into a sequence of `count` items."""
    return np.linspace(0, count - 1, min(count, limit)).round().astype(int)


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    """For one archive to hold several models. Floats become single precision."""
    return {f"{prefix}_{k}": v.astype(np.float32) if v.dtype.kind == "f" else v for k, v in arrays.items()}


def pack(arrays: Mapping[str, Any]) -> bytes:
    """Named arrays as an ``.npz`` archive."""
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack(archive: bytes) -> Arrays:
    """The inverse of `pack`. Never unpickles."""
    with np.load(io.BytesIO(archive), allow_pickle=False) as arrays:
        return dict(arrays)


class Windower:
    """Cuts rows that arrive in any portions into overlapping windows of `size` rows, `hop` rows apart."""

    def __init__(self, size: int, hop: int) -> None:
        self._size, self._hop = size, hop
        self._held: Array | None = None

    @property
    def held(self) -> int:
        """How many rows there are from the start of the next window on."""
        return 0 if self._held is None else len(self._held)

    def __call__(self, rows: Array) -> Array:
        """The windows that `rows` complete, with the shape (windows, size, ...)."""
        rows = np.ascontiguousarray(rows) if self._held is None else np.concatenate((self._held, rows))
        count = max((len(rows) - self._size) // self._hop + 1, 0)
        self._held = rows[count * self._hop :].copy()
        strides = (self._hop * rows.strides[0], *rows.strides)
        return np.ndarray((count, self._size, *rows.shape[1:]), rows.dtype, rows, 0, strides).copy()
