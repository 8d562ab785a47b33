"""Reads a manifest: a table of ``person,role,file``."""

import csv
import io
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from streamauth.core.errors import EnrolmentError, SettingsError
from streamauth.core.names import checked_name

MAX_BYTES = 50_000_000
_COLUMNS = ("person", "role", "file")
_ROLES = {"enroll": "enroll", "enrol": "enroll", "probe": "probe"}


@dataclass(frozen=True)
class Entry:
    person: str
    file: str
    """As the manifest spells it."""
    path: Path


@dataclass(frozen=True)
class Manifest:
    enrolments: dict[str, list[Path]]
    probes: list[Entry]

    def owners(self, probe: Entry) -> tuple[str, str]:
        """Whose face and whose voice. The label ``a+b`` is a's face with b's voice, unless it is someone's name."""
        parts = [probe.person] if probe.person in self.enrolments else probe.person.split("+")
        return parts[0], parts[-1]


def read_rows(path: Path, columns: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Numbered rows, from the first line on that names the columns, less any that name them again."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SettingsError(f"{path} is larger than the limit of {MAX_BYTES // 1_000_000} MB.")
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise SettingsError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from error
    try:
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for header in (["_".join(cell.lower().split()) for cell in row] for row in reader):
                if all(header.count(column) == 1 for column in columns):
                    rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
                    named = [(line, dict(zip(header, row, strict=False))) for line, row in rows if any(row)]
                    return [(line, row) for line, row in named if any(row.get(c, "").lower() != c for c in columns)]
                if reader.line_num > 20:
                    break
    except csv.Error as error:
        raise SettingsError(f"{path} is not a table: {error}.") from error
    wanted = f"{', '.join(columns[:-1])} and {columns[-1]}"
    raise SettingsError(f"{path} needs a header that names the columns {wanted}, once each.")


def located(folder: Path, file: str) -> Path | None:
    """Manifests travel between systems, which differ in their separators and in how they encode accents."""
    spellings = [file, *(unicodedata.normalize(form, file.replace("\\", "/")) for form in ("NFC", "NFD"))]
    try:
        return next((folder / spelling for spelling in spellings if (folder / spelling).is_file()), None)
    except OSError:
        return None


def read_manifest(path: Path) -> Manifest:
    enrolments: dict[str, list[Path]] = {}
    probes: dict[str, Entry] = {}
    for line, row in read_rows(path, _COLUMNS):
        person, role, file = (row.get(column, "") for column in _COLUMNS)
        where = f"{path}, line {line}"
        if role.lower() not in _ROLES:
            raise SettingsError(f"{where}: the role is {role!r}, and must be enroll or probe.")
        if (found := located(path.parent, file)) is None:
            raise SettingsError(f"{where}: there is no file {file!r} in {path.parent.resolve()}.")
        try:
            entry = Entry(checked_name(person), file, found)
        except EnrolmentError as error:
            raise SettingsError(f"{where}: {error}") from error
        if _ROLES[role.lower()] == "enroll":
            enrolments[entry.person] = list(dict.fromkeys([*enrolments.get(entry.person, []), found]))
        elif probes.setdefault(file, entry) != entry:
            raise SettingsError(f"{where}: {file!r} is already a probe of {probes[file].person!r}.")
    if not enrolments or not probes:
        raise SettingsError(f"{path} needs at least one enroll row and one probe row.")
    return Manifest(enrolments, list(probes.values()))
