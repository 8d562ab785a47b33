"""Finds plugins through entry points. One is imported only when it is named, and never from the working directory."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from streamauth.core.errors import SettingsError

GROUPS = {"stream": "streamauth.streams", "fusion": "streamauth.fusion", "runner": "streamauth.runners"}


@dataclass(frozen=True)
class Plugin:
    name: str
    kind: str
    package: str


@contextmanager
def _without_working_directory() -> Iterator[None]:
    # `python -m` and `python -c` put it on the path, where a stray file could pose as a plugin or shadow one.
    whole = sys.path[:]
    sys.path[:] = [entry for entry in whole if Path(entry).resolve() != Path.cwd()]
    try:
        yield
    finally:
        sys.path[:] = whole


def installed_plugins() -> list[Plugin]:
    with _without_working_directory():
        return [
            Plugin(point.name, kind, f"{point.dist.name} {point.dist.version}" if point.dist else "")
            for kind, group in GROUPS.items()
            for point in sorted(entry_points(group=group), key=lambda point: point.name)
        ]


def load_plugin(kind: str, name: str, built_in: list[str]) -> Any:
    with _without_working_directory():
        points = list(entry_points(group=GROUPS[kind], name=name))
        if not points:
            known = built_in + [plugin.name for plugin in installed_plugins() if plugin.kind == kind]
            raise SettingsError(f"There is no {kind} named {name!r}. The choices are {', '.join(known)}.")
        if len(points) > 1:
            raise SettingsError(f"Several packages offer a {kind} named {name!r}. Uninstall all but one.")
        try:
            return points[0].load()
        except Exception as error:
            raise SettingsError(f"The plugin {name!r} cannot be loaded: {error!r}.") from error
