"""The files beside the store that decide how strict an attempt is: the settings, the calibration and the models."""

from typing import Any

from streamauth.core.errors import SettingsError
from streamauth.core.home import Home
from streamauth.core.settings import Settings
from streamauth.loading.library import Library
from streamauth.store.side_files import SideFiles


def check_none_is_lost(home: Home, noted: dict[str, Any]) -> None:
    """Going on without either of these files could quietly make logins easier."""
    for path, blank in ((home.settings, "an empty file"), (home.calibration, "a file that holds {}")):
        if noted.get(path.name) and not path.exists():
            raise SettingsError(f"{path} was in use and is gone. Restore it, or put {blank} there to go on without it.")


def expected_models(library: Library, record: SideFiles, noted: dict[str, Any]) -> list[str]:
    """The store keeps a copy of the library's record, from which a lost one is written again."""
    entry = f"models in {library.key}"
    expected, copy = library.expected(), noted.get(entry, [])
    if expected is None:
        if copy:
            library.remember(copy)
        return list(copy)
    if expected != copy and record.has_store():
        record.note({entry: expected})
    return expected


def note_in_use(home: Home, settings: Settings, record: SideFiles, models: tuple[str, ...]) -> None:
    """From now on, none of what is there may go missing."""
    library = Library(home, settings)
    library.add(models)
    expected_models(library, record, noted := record.noted())
    if new := {
        path.name: True for path in (home.settings, home.calibration) if path.exists() and path.name not in noted
    }:
        record.note(new)
