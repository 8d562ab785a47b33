"""Calibration files: the shipped one, and a site's own."""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter

from streamauth.core.assets import asset_path
from streamauth.core.errors import SettingsError
from streamauth.core.home import write_private
from streamauth.streams.base import Stream
from streamauth.streams.calibration import Calibration

SHIPPED = asset_path("calibration.json")
_FILE = TypeAdapter(dict[str, dict[str, Calibration]])


def read_calibrations(path: Path) -> dict[str, dict[str, Calibration]]:
    """By stream and then by the stream's version, since a calibration holds for that version alone."""
    try:
        return _FILE.validate_json(path.read_text("utf-8-sig")) if path.exists() else {}
    except (OSError, ValueError) as error:
        raise SettingsError(
            f"The calibration {path} is damaged or unreadable. Run 'streamauth calibrate --reset'."
        ) from error


def write_calibrations(path: Path, fitted: Mapping[Stream, Calibration]) -> None:
    """Replace these streams' entries, and keep the others."""
    entries = read_calibrations(path) | {stream.name: {stream.version: found} for stream, found in fitted.items()}
    plain = {name: {version: asdict(c) for version, c in entry.items()} for name, entry in sorted(entries.items())}
    write_private(path, json.dumps(plain, indent=1).encode() + b"\n")


def attach_calibrations(streams: Sequence[Stream], site: Path) -> None:
    """A site's calibration comes before the shipped one, and that before the stream's own."""
    for path in (SHIPPED, site):
        entries = read_calibrations(path)
        for stream in streams:
            if found := entries.get(stream.name, {}).get(stream.version):
                stream.calibration = found
            elif stream.name in entries:
                message = "%s is for another version of the %s stream and is not used. Calibrate again."
                logging.getLogger("streamauth").warning(message, path, stream.name)
