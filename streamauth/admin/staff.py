"""Enrols a staff list: a manifest with the columns ``person`` and ``file``."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from streamauth.core.errors import EnrolmentError, MediaError, SettingsError
from streamauth.core.names import canonical, checked_name, plain_number
from streamauth.enrolment.recording import enroll
from streamauth.evaluation.manifest import located, read_rows
from streamauth.login.methods import checked_number, set_number
from streamauth.site.site import Site


@dataclass
class Listed:
    """One person's rows."""

    lines: list[int] = field(default_factory=list)
    files: dict[Path, int] = field(default_factory=dict)
    """With the line of each."""
    numbers: set[str] = field(default_factory=set)
    flaws: list[str] = field(default_factory=list)


class Outcome(NamedTuple):
    name: str
    state: Literal["enrolled", "unchanged", "failed"]
    flaws: list[str]
    """Each names its line."""


def read_staff(path: Path) -> dict[str, Listed]:
    """A `role` column, as in the other manifests, may mark rows as probes, which are left out."""
    staff: dict[str, Listed] = defaultdict(Listed)
    for line, row in read_rows(path, ("person", "file")):
        if row.get("role", "").lower() == "probe":
            continue
        person, file = row.get("person", ""), row.get("file", "")
        listed = staff[canonical(person)]
        listed.lines.append(line)
        try:
            checked_name(person)
            if (found := located(path.parent, file)) is None:
                raise SettingsError(f"There is no file {file!r} in {path.parent.resolve()}.")
            listed.files.setdefault(found, line)
            if number := row.get("staff_number"):
                listed.numbers.add(checked_number(number))
            if len(set(map(plain_number, listed.numbers))) > 1:
                raise SettingsError(f"{person!r} has another staff number on an earlier line.")
        except (EnrolmentError, SettingsError) as error:
            listed.flaws.append(f"line {line}: {error}")
    if not staff:
        raise SettingsError(f"{path} lists nobody to enrol.")
    return staff


def enroll_staff(site: Site, staff: dict[str, Listed], replace: bool, twin: bool) -> Iterator[Outcome]:
    """Someone with a bad row is left out whole, so that the next run enrols them from all of their files.

    Whoever is enrolled already stays as they are, unless they are to be `replace`d.
    """
    site.refresh()
    for name, listed in staff.items():
        if listed.flaws:
            yield Outcome(name, "failed", listed.flaws)
            continue
        try:
            is_there = bool(site.store.people.ids(name)) and not replace
            for number in listed.numbers:
                if others := site.store.credentials.holders("number", plain_number(number)).keys() - {name}:
                    raise EnrolmentError(f"The staff number {number!r} belongs to {min(others)!r}.")
            if not is_there:
                enroll(site, name, listed.files, "replace" if replace else "new", twin)
            held = site.store.credentials.of(name)
            if listed.numbers and (held and held.number) not in listed.numbers:
                set_number(site, name, min(listed.numbers))
        except (EnrolmentError, MediaError) as error:
            lines = [line for file, line in listed.files.items() if str(file) in str(error)] or listed.lines
            where = f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"
            yield Outcome(name, "failed", [f"{where}: {error}"])
        else:
            yield Outcome(name, "unchanged" if is_there else "enrolled", [])
