"""``models`` and its subcommands."""

import json
from argparse import Namespace

from streamauth.api import Authenticator
from streamauth.cli.common import authenticator, print_table, progress_bars
from streamauth.loading.fetch import fetch_models
from streamauth.loading.library import Library


def _library(site: Authenticator) -> Library:
    return Library(site.home, site.settings)


def show(options: Namespace) -> int:
    library = _library(authenticator(options))
    rows = [(model.card.name, model.card.kind, model.path.name, model.card.licence) for model in library.models()]
    header = ("Name", "Kind", "File", "Licence")
    if getattr(options, "json", False):
        print(json.dumps([dict(zip(map(str.lower, header), row, strict=True)) for row in rows]))
    elif rows:
        print_table(header, rows)
    else:
        print("No neural models are installed. 'streamauth models fetch' downloads them.")
    return 0


def download(site: Authenticator, voice: bool = False) -> None:
    with progress_bars() as report:
        for name, done, total in fetch_models(_library(site), voice):
            report(name, done, total)
    print(f"The models are in {_library(site).folder}, and will be used from now on.")


def fetch(options: Namespace) -> int:
    download(authenticator(options), options.voice)
    if options.voice:
        print("The voice model has no published threshold, so it has no say until 'streamauth calibrate MANIFEST'.")
    return 0


def forget(options: Namespace) -> int:
    library = _library(authenticator(options))
    names = [model.card.name for model in library.present()]
    library.remember(names)
    print(f"From now on {library.folder} is expected to hold {', '.join(names) or 'no models'}.")
    return 0
