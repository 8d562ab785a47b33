"""Erases people's voices or samples, and leaves the rest of their enrolments."""

from contextlib import suppress
from dataclasses import replace

from streamauth.core.errors import EnrolmentError, SettingsError
from streamauth.site.lips import lip_model_of
from streamauth.site.people import forget_erased
from streamauth.site.samples import sample_from_bytes, sample_to_bytes
from streamauth.site.site import Site
from streamauth.site.templates import TemplateStore
from streamauth.store.people import People, Record


def erase(site: Site, part: str, name: str | None = None) -> list[str]:
    """Erase that much of `name`, or of everyone, and keep the rest. Returns the names of those who had any."""
    site.refresh()
    if part not in ("voices", "samples"):
        raise SettingsError(f"What can be erased is 'voices' or 'samples', not {part!r}.")
    records = site.store.people.records() if name is None else [site.record(name)]
    if part == "voices" and site.settings.match_voice and not all(record.is_face_only for record in records):
        raise SettingsError(
            "Logins here need the voice. First set match_voice = false, or give the person a method without it."
        )
    records = [r for r in records if (has_voice(site.templates, r) if part == "voices" else r.has_sample)]
    for record in records:
        (erase_voice if part == "voices" else erase_sample)(site.store.people, site.templates, record)
    forget_erased(site)
    if records:
        site.store.database.scrub()
    return [record.name for record in records]


def has_voice(templates: TemplateStore, record: Record) -> bool:
    return record.speech_s > 0 or any(templates.modality(stream) in ("voice", "both") for stream in record.versions)


def erase_voice(people: People, templates: TemplateStore, record: Record) -> None:
    old = people.enrolment(record)
    # The template of a stream that is not known here might be of the voice.
    faces = {key: template for key, template in old.templates.items() if templates.modality(key[0]) == "face"}
    sample = old.sample and sample_to_bytes(sample_from_bytes(old.sample).without_speech())
    people.save(replace(old, speech_s=0.0, sample=sample, templates=faces), record, action="erase voice")


def erase_sample(people: People, templates: TemplateStore, record: Record) -> None:
    with suppress(EnrolmentError):
        templates.load(record)  # This is the last chance to bring them up to date.
    lip_model_of(people, record.name)
    people.save(replace(people.enrolment(record), sample=None), record, action="erase sample")
