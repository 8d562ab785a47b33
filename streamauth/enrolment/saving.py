"""Checks a sample against the site's people, and saves it under a name."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING

from streamauth.core.errors import EnrolmentError
from streamauth.core.names import canonical, checked_name
from streamauth.core.results import Mode, Person
from streamauth.site.people import list_people
from streamauth.site.site import Site
from streamauth.store.people import Record

if TYPE_CHECKING:
    from streamauth.enrolment.duplicates import DuplicateCheck
    from streamauth.streams.sample import Sample


def check_enrolment(site: Site, name: str, mode: Mode) -> Record | None:
    """Refuse, before anything is recorded, what could not be saved. Returns the record that would give way."""
    name = checked_name(name)
    if mode not in ("new", "add", "replace"):
        raise EnrolmentError(f"The mode must be 'new', 'add' or 'replace', not {mode!r}.")
    site.store.people.check_name(name)
    existing = site.record(name) if mode == "add" else next(iter(site.store.people.records(name)), None)
    if existing and mode == "new":
        raise EnrolmentError(f"{name!r} is already enrolled. Say whether to add to that (--add) or --replace it.")
    if existing and mode == "add" and not existing.has_sample:
        raise EnrolmentError(f"No sample of {name!r} was kept, so there is nothing to add to. Use --replace.")
    return existing


def enroll_sample(site: Site, name: str, sample: Sample, mode: Mode, twin: bool = False) -> Person:
    from streamauth.loading.library import Library
    from streamauth.site.samples import merged

    site.refresh()
    existing, name = check_enrolment(site, name, mode), canonical(name)
    if not site.settings.match_voice:
        sample = sample.without_speech()
    is_same = _duplicate_check(site).vet(sample, existing, mode == "add", twin)
    if existing and mode == "add":
        sample = merged(site.templates.sample(existing), sample)
    held = site.store.credentials.of(name) if existing and not is_same else None
    Library(site.home, site.settings).add(site.pipeline.models)
    site.templates.save(name, sample, site.settings.keep_samples, existing, is_same or not existing, mode == "add")
    if held:
        logging.getLogger("streamauth").warning(
            "This was not recognised as the earlier %r, whose PIN and account are therefore erased.", name
        )
    site.note_files_in_use()
    if mode == "add" and not site.settings.keep_samples:
        logging.getLogger("streamauth").warning(
            "The addition is in the templates only, so it lasts until they are next made from the old sample."
        )
    return list_people(site, name)[0]


def _duplicate_check(site: Site) -> DuplicateCheck:
    from streamauth.enrolment.duplicates import DuplicateCheck
    from streamauth.loading.catalog import chosen_pipeline, chosen_policy

    # The default streams decide, since the sample outlasts any choice of weaker ones.
    usual = site.settings.model_copy(update={"preset": "default", "streams": None})
    pipeline = site.pipeline if usual == site.settings else chosen_pipeline(usual, site.home)
    return DuplicateCheck(site.store.people, pipeline.streams, chosen_policy(usual))
