"""Keeps each person's lip model beside their templates."""

from contextlib import suppress

import numpy as np

from streamauth.core.arrays import Arrays, pack, unpack
from streamauth.core.assets import fingerprint
from streamauth.core.errors import StoreError
from streamauth.liveness.own_lips import lips_in
from streamauth.site.samples import sample_from_bytes
from streamauth.store.people import People, Versioned

NAME = "(lips)"
"""Among the names of the streams."""


def _version() -> str:
    return fingerprint("lips", "acoustics")


def as_template(own: Arrays | None) -> Versioned:
    """An empty one says that the sample teaches nothing, so that it is not studied again."""
    return {(NAME, _version()): pack({key: value.astype(np.float16) for key, value in (own or {}).items()})}


def lip_model_of(people: People, name: str) -> Arrays | None:
    """One that is missing, damaged or out of date is made from the sample. None if they can have none."""
    found = {(stream, version): template for _, stream, version, template in people.templates(name, [NAME])}
    if (template := found.get((NAME, _version()))) is None:
        record = next(iter(people.records(name)), None)
        if record is None or (stored := people.sample(record)) is None:
            return None
        made = as_template(lips_in(sample_from_bytes(stored)).model)
        (template,) = made.values()
        with suppress(StoreError):
            people.update_templates(record, made)
    return {key: value.astype(np.float32) for key, value in unpack(template).items()} or None
