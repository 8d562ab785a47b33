"""``evaluate`` and ``calibrate``."""

import json
from argparse import Namespace
from collections.abc import Sequence

from streamauth.api import Authenticator
from streamauth.cli.common import authenticator, print_table, progress_bars
from streamauth.core.errors import SettingsError
from streamauth.core.home import write_private
from streamauth.evaluation.manifest import read_manifest
from streamauth.evaluation.runner import enrolled_runner
from streamauth.streams.calibration import Calibration

_Fitted = tuple[dict[str, Calibration], Sequence[str], Sequence[Sequence[str]]]
"""By stream, and then the header and rows of a table about them."""


def evaluate(options: Namespace) -> int:
    from streamauth.evaluation.rates import summary, summary_rows
    from streamauth.evaluation.trials import run_trials, write_scores

    site, manifest = authenticator(options), read_manifest(options.manifest)
    # A wrong output path should not wait until the work is done, nor cost the user their manifest.
    if options.report:
        options.report.mkdir(parents=True, exist_ok=True)
    for path in filter(None, (options.scores, options.report and options.report / "scores.csv")):
        if path.exists() and path.samefile(options.manifest):
            raise SettingsError(f"The scores would overwrite the manifest {path}.")
        if path.is_dir() or not path.parent.is_dir():
            raise SettingsError(f"Cannot write the scores to {path}: it must be a file in a folder that exists.")
    with progress_bars() as report, enrolled_runner(site, manifest, options.aligned, options.jobs, report) as runner:
        trials = run_trials(runner, manifest)
    figures = summary(trials)
    if options.scores:
        write_scores(options.scores, trials)
    if options.report:
        from streamauth.evaluation.report import write_report

        write_report(options.report, options.manifest.name, trials, figures, site.settings)
    if options.json:
        print(json.dumps(figures))
    else:
        print_table(("Measure", "Value", "95% interval"), summary_rows(figures))
    return 0


def calibrate(options: Namespace) -> int:
    from streamauth.loading.calibrations import write_calibrations
    from streamauth.loading.catalog import check_reachable, chosen_policy

    site = authenticator(options)
    if options.reset:
        if options.manifest:
            raise SettingsError("Give either a manifest or --reset.")
        write_private(site.home.calibration, b"{}\n")
        print("The shipped calibration is in use again.")
        return 0
    site.refresh()
    fitted, header, rows = _on_manifest(site, options) if options.manifest else _on_own_people(site)
    if not fitted:
        print("The enrolled people score no higher against each other than the calibration allows. It is unchanged.")
        return 0
    for stream in site.pipeline.streams:
        stream.calibration = fitted.get(stream.name, stream.calibration)
    check_reachable(site.pipeline.streams, chosen_policy(site.settings), len(site.store.people.ids()))
    write_calibrations(site.home.calibration, {s: fitted[s.name] for s in site.pipeline.streams if s.name in fitted})
    print_table(header, rows)
    print(f"Saved to {site.home.calibration}. 'streamauth calibrate --reset' goes back to the shipped one.")
    return 0


def _on_manifest(site: Authenticator, options: Namespace) -> _Fitted:
    from streamauth.evaluation.calibrating import calibrate_on_manifest

    manifest = read_manifest(options.manifest)
    with progress_bars() as report, enrolled_runner(site, manifest, options.aligned, options.jobs, report) as runner:
        fitted = {stream.name: found for stream, found in calibrate_on_manifest(runner, manifest).items()}
    rows = [(name, f"{found.trust**0.5:.1f}", f"{found.limit:.1f}") for name, found in fitted.items()]
    return fitted, ("Stream", "Mean genuine evidence", "Limit"), rows


def _on_own_people(site: Authenticator) -> _Fitted:
    from streamauth.evaluation.strangers import stricter_calibrations

    stricter = stricter_calibrations(site)
    rows = [(stream.name, f"{nats:.1f}") for stream, (_, nats) in stricter.items()]
    return {stream.name: found for stream, (found, _) in stricter.items()}, ("Stream", "Stricter by, in nats"), rows
