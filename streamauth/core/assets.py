"""Reads and writes the background models that ship with the package."""

import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np

from streamauth.core.arrays import Array, Arrays, unpack
from streamauth.core.errors import SettingsError


def asset_path(name: str) -> Path:
    return Path(str(files("streamauth_assets"))) / name


def asset_bytes(name: str) -> bytes:
    try:
        return asset_path(name).read_bytes()
    except OSError as error:
        raise SettingsError(f"The installation lacks {name} ({error.strerror}). Install streamauth again.") from error


@cache
def model(name: str) -> Arrays:
    """A shipped model. Half-precision arrays, which keep the files small, come back as float32."""
    arrays = unpack(asset_bytes(f"{name}.npz"))
    return {key: value.astype(np.float32) if value.dtype == np.float16 else value for key, value in arrays.items()}


@cache
def fingerprint(*names: str) -> str:
    """Changes whenever one of these models does, so that templates made with another are rebuilt."""
    return hashlib.sha256(b"".join(asset_bytes(f"{name}.npz") for name in names)).hexdigest()[:16]


def save_model(name: str, arrays: Arrays) -> None:
    """Large float arrays are kept at half precision."""
    small = {k: v.astype(np.float16) if v.dtype.kind == "f" and v.size > 20000 else v for k, v in arrays.items()}
    np.savez_compressed(asset_path(f"{name}.npz"), allow_pickle=False, **small)
    model.cache_clear()
    fingerprint.cache_clear()


def as_bytes(rows: Array, top: int = 127) -> Array:
    """Each row's direction in eight bits, for matrices whose rows' lengths are kept apart or do not matter."""
    return np.round(rows * (top / np.abs(rows).max(axis=-1, keepdims=True))).astype(np.int8)
