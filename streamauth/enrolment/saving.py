"""Checks a sample against the site's people, and saves it under a name."""

from __future__ import annotations

import logging
from contextlib import suppress
from typing import TYPE_CHECKING

from streamauth.core.errors import EnrolmentError
from streamauth.core.names import canonical, checked_name
from streamauth.core.results import Mode, Person
from streamauth.site.people import list_people
from streamauth.site.site import Site
from streamauth.store.people import OvertakenError, Record

if TYPE_CHECKING:
    from streamauth.enrolment.duplicates import DuplicateCheck
    from streamauth.streams.sample import Sample

_MOST_TRIES = 20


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
    from streamauth.liveness.own_lips import lips_in
    from streamauth.loading.library import Library
    from streamauth.site.delays import learn_delay
    from streamauth.site.lips import as_template
    from streamauth.site.samples import merged

    site.refresh()
    existing, name = check_enrolment(site, name, mode), canonical(name)
    recorded, is_face_only = sample, site.store.people.is_face_only(name)
    if is_face_only or not site.settings.match_voice:
        sample = sample.without_speech()
    check = _duplicate_check(site, is_face_only)
    is_same = check.is_same(sample, existing, mode == "add")
    if existing and mode == "add":
        sample = merged(site.templates.sample(existing), sample)
    held = site.store.credentials.of(name) if existing and not is_same else None
    keep, inherits = site.settings.keep_samples, is_same or not existing
    seen = lips_in(recorded)
    lips = as_template((seen if sample is recorded else lips_in(sample)).model)
    for tries_left in reversed(range(_MOST_TRIES)):
        census = None if is_same or twin else site.census()
        if census is not None:
            check.check_is_new(sample, existing, census)
        Library(site.home, site.settings).add(site.pipeline.models)
        # Comparing takes too long for a transaction, so the one that saves makes sure that nobody has come since.
        with suppress(*[OvertakenError] * bool(tries_left)):
            site.templates.save(name, sample, keep, existing, inherits, mode == "add", census and census.ids, lips)
            break
    if held and (held.pin_hash or held.account or held.number):
        logging.getLogger("streamauth").warning(
            "This was not recognised as the earlier %r, whose PIN, account and number are therefore erased.", name
        )
    site.note_files_in_use()
    if seen.delay_s is not None:
        learn_delay(site, recorded, seen.delay_s)
    if mode == "add" and not site.settings.keep_samples:
        logging.getLogger("streamauth").warning(
            "The addition is in the templates only, so it lasts until they are next made from the old sample."
        )
    return list_people(site, name)[0]


def _duplicate_check(site: Site, is_face_only: bool) -> DuplicateCheck:
    from streamauth.enrolment.duplicates import DuplicateCheck
    from streamauth.loading.catalog import chosen_pipeline, chosen_policy
    from streamauth.site.galleries import Galleries
    from streamauth.site.templates import TemplateStore

    # The default streams decide, since the sample outlasts any choice of weaker ones.
    usual = site.settings.model_copy(update={"preset": "default", "streams": None})
    if usual == site.settings:
        return DuplicateCheck(site.templates, site.galleries, chosen_policy(usual), is_face_only)
    templates = TemplateStore(site.store.people, chosen_pipeline(usual, site.home).streams)
    return DuplicateCheck(templates, Galleries(templates, None), chosen_policy(usual), is_face_only)
