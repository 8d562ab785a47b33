"""``devices``, ``doctor`` and ``plugins``."""

import json
import sys
from argparse import Namespace
from dataclasses import asdict

from streamauth.cli.common import authenticator, print_table
from streamauth.core.errors import DeviceError


def devices(options: Namespace) -> int:
    from streamauth.capture.cameras import cameras
    from streamauth.capture.microphones import microphones

    found = {"cameras": cameras(), "microphones": []}
    try:
        found["microphones"] = microphones()
    except DeviceError as error:
        print(error, file=sys.stderr)
    if options.json:
        facts = ("index", "name", "key")
        print(json.dumps({kind: [{f: getattr(d, f) for f in facts} for d in each] for kind, each in found.items()}))
        return 0
    rows = []
    for kind, each in found.items():
        rows += [(kind[:-1], str(d.index), d.name, d.key) for d in each] or [(kind[:-1], "", "none found", "")]
    print_table(("Kind", "Index", "Name", "Setting"), rows)
    return 0


def doctor(options: Namespace) -> int:
    from streamauth.admin.doctor import examine

    site = authenticator(options)
    findings = list(examine(site, site.devices, lambda text: print(text, file=sys.stderr)))
    if options.json:
        print(json.dumps([finding._asdict() for finding in findings]))
    else:
        print_table(("Check", "State", "Finding"), findings)
    return int(any(finding.state == "problem" for finding in findings))


def plugins(options: Namespace) -> int:
    from streamauth.loading.catalog import BUILT_IN
    from streamauth.loading.plugins import Plugin, installed_plugins
    from streamauth.scoring.weights import RULES

    settings = authenticator(options).settings
    chosen = {("fusion", settings.fusion), *(("stream", name) for name in settings.stream_names)}
    built_in = [
        Plugin(name, kind, "built in") for kind, names in (("stream", BUILT_IN), ("fusion", RULES)) for name in names
    ]
    everything = sorted(built_in + installed_plugins(), key=lambda plugin: plugin.kind, reverse=True)
    if options.json:
        print(json.dumps([asdict(p) | {"chosen": (p.kind, p.name) in chosen} for p in everything]))
    else:
        rows = ((p.name, p.kind, p.package, "yes" if (p.kind, p.name) in chosen else "") for p in everything)
        print_table(("Name", "Kind", "From", "Chosen"), rows)
    return 0
