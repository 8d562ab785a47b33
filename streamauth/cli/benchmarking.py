"""``bench``."""

import json
import sys
from argparse import Namespace

from streamauth.benchmark.measure import measure
from streamauth.benchmark.report import changes, read_figures, table, write_report
from streamauth.cli.common import authenticator, print_table
from streamauth.core.errors import SettingsError


def bench(options: Namespace) -> int:
    if options.live and options.files:
        raise SettingsError("Give either files or --live.")
    old = read_figures(options.compare) if options.compare else None
    if options.report:
        options.report.mkdir(parents=True, exist_ok=True)
    site = authenticator(options)
    figures, latencies = measure(site, options.files, options.live, options.people, lambda t: print(t, file=sys.stderr))
    if options.report:
        write_report(options.report, figures, latencies, old)
    if options.json:
        print(json.dumps(figures | ({"change_percent": changes(figures, old)} if old else {})))
    else:
        print_table(*table(figures, old))
    return 0
