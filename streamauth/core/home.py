"""Where state is kept, and how a private file is written there."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import platformdirs


@dataclass(frozen=True)
class Home:
    settings: Path
    calibration: Path
    key: Path
    database: Path
    models: Path

    @classmethod
    def locate(cls, folder: str | os.PathLike[str] | None = None) -> "Home":
        """In `folder`, or else in ``STREAMAUTH_HOME``, or else in the platform's usual folders."""
        if folder := folder or os.environ.get("STREAMAUTH_HOME"):
            config = data = Path(folder).expanduser().absolute()
        else:
            config, data = platformdirs.user_config_path("streamauth"), platformdirs.user_data_path("streamauth")
        # The database has a folder to itself, so that a copy of that folder never takes the key along.
        private = (config / "store.key", data / "store" / "people.db")
        return cls(config / "settings.toml", config / "calibration.json", *private, data / "models")

    def with_store(self, folder: str | os.PathLike[str]) -> "Home":
        """The same calibration and models, with the people kept in `folder`.

        The settings file is left behind, since it may name a shared store.
        """
        other = Home.locate(folder)
        return replace(self, settings=other.settings, key=other.key, database=other.database)

    def fingerprint(self, models: str | None) -> list[tuple[Path, int, int]]:
        """It changes with the calibration, and with any model or card, whether fetched or in the folder `models`."""
        folder = self.models if models is None else Path(models).expanduser()
        paths = [self.calibration, *sorted(folder.glob("*.onnx")), *sorted(folder.glob("*.toml"))]
        return [(path, (status := path.stat()).st_size, status.st_mtime_ns) for path in paths if path.exists()]


def make_private_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def write_private(path: Path, content: bytes, overwrite: bool = True) -> None:
    with private_writer(path, overwrite) as file:
        file.write(content)


@contextmanager
def private_writer(path: Path, overwrite: bool) -> Iterator[BinaryIO]:
    """Writes an owner-only file, whole or not at all. Without `overwrite`, raises `FileExistsError` if it is there."""
    make_private_folder(path.parent)
    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        (os.replace if overwrite else os.link)(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
