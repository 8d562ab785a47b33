"""``bench``."""

import json
import sys
from argparse import Namespace
from dataclasses import asdict

from streamauth.benchmark.comparison import check_can_gate, compare, read_figures, unlike
from streamauth.benchmark.conditions import Plan, conditions
from streamauth.benchmark.measure import checked_recordings, measure
from streamauth.benchmark.paced import can_open_window
from streamauth.benchmark.report import notes, table, write_report
from streamauth.benchmark.rounds import Figures
from streamauth.cli.common import authenticator, print_table
from streamauth.core.errors import SettingsError
from streamauth.core.names import printable
from streamauth.site.site import Site


def _baseline(options: Namespace, site: Site, plan: Plan) -> Figures | None:
    """Refused now, and not after minutes of measuring, if it cannot be used."""
    if not options.compare:
        if options.tolerance is not None:
            raise SettingsError("--tolerance needs an earlier run to --compare with.")
        return None
    old = read_figures(options.compare)
    if not options.allow_unlike and (differences := unlike(conditions(site, plan), old)):
        raise SettingsError(
            f"{options.compare} is unlike this run: {'; '.join(differences)}. Add --allow-unlike to compare anyway."
        )
    if options.tolerance is not None:
        check_can_gate(plan.rounds, old, options.allow_unlike)
    return old


def bench(options: Namespace) -> int:
    if options.live and options.files:
        raise SettingsError("Give either files or --live.")
    site, window = authenticator(options), not options.no_window and can_open_window()
    plan = Plan(options.files, options.live, options.people, options.repeat, window, not options.no_cold_start)
    checked_recordings(plan)
    old = _baseline(options, site, plan)
    if options.report:
        options.report.mkdir(parents=True, exist_ok=True)
    figures, latencies = measure(site, plan, lambda text: print(text, file=sys.stderr))
    comparison = compare(figures, old, options.tolerance) if old else None
    if options.json:
        found = asdict(comparison) if comparison else {}
        print(json.dumps(figures | ({"change_percent": found.pop("changes"), "comparison": found} if found else {})))
    else:
        print_table(*table(figures, old, comparison))
        print("", *map(printable, notes(figures, comparison)), sep="\n")
    if options.report:
        write_report(options.report, figures, latencies, old, comparison)
    if comparison and comparison.regressions:
        print(f"Worse by more than {options.tolerance:g}%: {'; '.join(comparison.regressions)}.", file=sys.stderr)
        return 1
    return 0
