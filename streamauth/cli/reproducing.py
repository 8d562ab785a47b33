"""``reproduce``."""

import json
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from streamauth.cli.common import print_table, progress_bars
from streamauth.core.errors import SettingsError
from streamauth.core.home import Home
from streamauth.evaluation.papers.reliability import reliability_table
from streamauth.evaluation.papers.rules import rules_table
from streamauth.evaluation.papers.table import Table
from streamauth.evaluation.papers.voices import voice_table
from streamauth.evaluation.papers.yale import yale_table

_PLACES = {
    "yale": ("yale/aligned", "aligned", "."),
    "voices": ("voices.csv",),
    "clean": ("clean.csv",),
    "harsh": ("harsh.csv",),
    "talking": ("talking.csv",),
    "spells": ("spells.csv",),
    "weights": ("spells.csv",),
}


def _find(table: str, folders: list[Path]) -> Path | None:
    paths = (folder / place for folder in folders for place in _PLACES[table])
    return next((path for path in paths if (any(path.glob("subject*.*")) if table == "yale" else path.is_file())), None)


def reproduce(options: Namespace) -> int:
    if unknown := set(options.only or []) - set(_PLACES):
        raise SettingsError(f"There is no table {min(unknown)!r}. The choices are {', '.join(_PLACES)}.")
    if absent := [folder for folder in options.folders if not folder.is_dir()]:
        raise SettingsError(f"There is no folder {absent[0]}.")
    sources = {table: _find(table, options.folders) for table in options.only or _PLACES}
    if missing := ", ".join(dict.fromkeys(_PLACES[table][0] for table, path in sources.items() if path is None)):
        if options.only or not any(sources.values()):
            raise SettingsError(f"These folders hold none of: {missing}.")
        print(f"Not found, so left out: {missing}.", file=sys.stderr)
    tables = []
    with tempfile.TemporaryDirectory(prefix="streamauth-") as folder:
        reliability = partial(reliability_table, home=Home.locate(folder), jobs=options.jobs)
        rules = partial(
            rules_table, home=Home.locate(folder), jobs=options.jobs, models=getattr(options, "models", None)
        )
        makers: dict[str, Callable[..., Table]] = {"yale": yale_table, "voices": voice_table, "weights": rules}
        for name, path in sources.items():
            if path is None:
                continue
            with progress_bars() as report:
                tables.append(makers.get(name, reliability)(path, report=report))
            if not options.json:
                print(f"{tables[-1].title}\n")
                print_table(tables[-1].header, tables[-1].rows)
                print(f"\n{tables[-1].note}\n", flush=True)
    if options.json:
        print(json.dumps([table._asdict() for table in tables]))
    return 0
