"""``status``, ``audit`` and ``test-event``."""

import csv
import json
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from streamauth.admin.advice import advice
from streamauth.admin.status import Status
from streamauth.admin.status import status as status_of
from streamauth.cli.common import authenticator, existing, print_table
from streamauth.core.causes import CAUSES
from streamauth.core.errors import SettingsError
from streamauth.core.names import as_cell, canonical, printable
from streamauth.login import delivery, events
from streamauth.store import Store
from streamauth.store.audit import Entry
from streamauth.store.audit_search import Filter, Summary, entries, summary

_LOCKED = {"look": "face", "pin": "PIN", "kiosk": "walk-ups"}


def status(options: Namespace) -> int:
    site = authenticator(options)
    if options.forget:
        existing(site.store).kiosks.forget(options.forget)
    found = status_of(site)
    if options.json:
        print(json.dumps(asdict(found)))
    else:
        _print_status(found)
    return 0


def _print_status(found: Status) -> None:
    print(f"People: {found.people}")
    for label, names in (("Need to enrol again", found.needs_enrolment), ("Need a PIN", found.needs_pin)):
        print(f"{label}: {printable(', '.join(names)) or 'nobody'}")
    if found.events:
        print(printable(found.events))
    print()
    if found.locked:
        rows = [(each.name, _LOCKED[each.of], each.until or "an administrator unlocks them") for each in found.locked]
        print_table(("Locked out", "From", "Until"), rows)
    else:
        print("Nobody is locked out.")
    print()
    if found.kiosks:
        states = [
            (each.name, each.last_seen, _ago(each.seconds_ago), each.trouble or "working") for each in found.kiosks
        ]
        print_table(("Kiosk", "Last seen", "Ago", "State"), states)
    else:
        print("No kiosk or service has reported.")


def _ago(seconds: int) -> str:
    size, unit = next(
        each for each in ((86400, "d"), (3600, "h"), (60, "min"), (1, "s")) if max(seconds, 2) >= 2 * each[0]
    )
    return f"{seconds // size} {unit}"


def audit(options: Namespace) -> int:
    store = authenticator(options).store
    if options.keep_days or options.prune:
        _maintain(store, options)
        return 0
    wanted = Filter(options.person and canonical(options.person), options.kiosk, options.since, options.outcome)
    if options.summary:
        _print_summary(summary(store.database, wanted), options)
    else:
        _print_entries(entries(store.database, wanted), options)
    return 0


def _maintain(store: Store, options: Namespace) -> None:
    if any(each is not None for each in (options.person, options.kiosk, options.since, options.outcome)):
        raise SettingsError("--keep-days and --prune apply to the whole log, and take no filter.")
    if options.keep_days:
        store.audit.keep(options.keep_days)
        print(f"The store now keeps its audit log for {options.keep_days} days.")
    if options.prune:
        print(f"Erased {existing(store).audit.prune()} entries.")


def _print_entries(found: Iterator[Entry], options: Namespace) -> None:
    """As they come, since there may be millions."""
    if options.json:
        first = next(found, None)  # An error must not leave half a list behind.
        sys.stdout.write(f"[{json.dumps(first._asdict()) if first else ''}")
        sys.stdout.writelines(f", {json.dumps(entry._asdict())}" for entry in found)
        print("]")
    elif options.csv:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(Entry._fields)
        writer.writerows(map(as_cell, entry) for entry in found)
    else:
        print_table([name.capitalize() for name in Entry._fields], found)


def _refused(counts: Counter[str]) -> int:
    return counts.total() - counts["accepted"]


def _print_summary(found: Summary, options: Namespace) -> None:
    groups: dict[str, list[dict[str, Any]]] = {
        by: [
            {"name": name, "accepted": counts["accepted"], "refused": _refused(counts)}
            | {"causes": {cause: counts[cause] for cause in CAUSES if counts[cause]}}
            | {"advice": advice(counts, is_kiosk=by == "kiosks")}
            for name, counts in sorted(group.items(), key=lambda each: (-_refused(each[1]), each[0]))
        ]
        for by, group in found._asdict().items()
    }
    if options.json:
        print(json.dumps(groups))
        return
    causes = [cause for cause in CAUSES if any(cause in row["causes"] for rows in groups.values() for row in rows)]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    if options.csv:
        writer.writerow(["by", "name", "accepted", "refused", *causes, "advice"])
    for label, rows in zip(("Person", "Kiosk"), groups.values(), strict=True):
        cells = [
            [
                row["name"],
                *map(str, (row["accepted"], row["refused"], *(row["causes"].get(c, 0) for c in causes))),
                row["advice"],
            ]
            for row in rows
        ]
        if options.csv:
            writer.writerows([label.lower(), *map(as_cell, row)] for row in cells)
        else:
            print_table([label, "Accepted", "Refused", *causes, "Advice"], cells)
            print(end="\n" * (label == "Person"))


def test_event(options: Namespace) -> int:
    site = authenticator(options)
    order = events.order(site, "test")
    if not (sinks := [sink for sink in delivery.SINKS if order[sink]]):
        raise SettingsError(f"Neither event_command nor event_webhook is set in {site.home.settings}.")
    troubles = [delivery.try_once(sink, order) for sink in sinks]
    for sink, trouble in zip(sinks, troubles, strict=True):
        print(printable(trouble) or f"The event {sink} took it.")
    if "webhook" in sinks:
        print(f"The webhook's secret is in {order['secret']}.")
    return int(any(troubles))
