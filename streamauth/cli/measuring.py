"""``evaluate`` and ``calibrate``."""

import json
from argparse import Namespace

from streamauth.cli.common import authenticator, print_table, progress_bars
from streamauth.errors import SettingsError
from streamauth.evaluation.manifest import read_manifest
from streamauth.evaluation.workshop import workshop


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
    with progress_bars() as report, workshop(site, manifest, options.aligned, options.jobs, report) as shop:
        trials = run_trials(shop, manifest)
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
    from streamauth.evaluation.calibrating import calibrate_on_manifest
    from streamauth.runtime.calibrations import write_calibrations

    site, manifest = authenticator(options), read_manifest(options.manifest)
    with progress_bars() as report, workshop(site, manifest, options.aligned, options.jobs, report) as shop:
        fitted = calibrate_on_manifest(shop, manifest)
    write_calibrations(site.home.calibration, fitted)
    rows = ((stream.name, f"{found.trust**0.5:.1f}", f"{found.limit:.1f}") for stream, found in fitted.items())
    print_table(("Stream", "Mean genuine evidence", "Limit"), rows)
    print(f"Saved to {site.home.calibration}. Delete that file to go back to the shipped calibration.")
    return 0
