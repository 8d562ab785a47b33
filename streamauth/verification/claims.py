"""Checks a recording, or whoever is at the devices, against a site's people."""

import math
from collections.abc import Generator
from os import PathLike

from streamauth.capture.recording import Recording
from streamauth.core.errors import SettingsError
from streamauth.core.reasons import Reason
from streamauth.core.results import Result
from streamauth.engine.engine import Engine
from streamauth.engine.loop import Limits, Source, finish, run
from streamauth.engine.reading import Reading
from streamauth.site.site import Site
from streamauth.verification.attempt import Watch, attempt

File = str | PathLike[str]
LONGEST_PROMPTED_S = 30.0


def _source(site: Site, file: File | None, engine: Engine) -> Source:
    return site.devices(engine) if file is None else Recording(file, hurried=True)


def match(site: Site, name: str | None, file: File | None, prompt: str | None, watch: Watch) -> Result:
    """Against `name`, or everyone."""
    if prompt is not None and file is None:
        raise SettingsError("A prompt needs a recording. A live login chooses its own phrase.")
    engine = site.engine(name)
    source = _source(site, file, engine)
    if prompt is None:
        result = attempt(source, engine, site.settings.attempt_s if file is None else math.inf, watch)
    else:
        result = prompted(site, source, engine, prompt, watch)
    if result.person and site.store.people.ids(result.person) != {result.person: engine.gallery.ids.get(result.person)}:
        return result.vetoed(Reason.UNKNOWN)
    return result


def prompted(site: Site, source: Source, engine: Engine, prompt: str, watch: Watch = None) -> Result:
    """A recording under the checks of a login."""
    from streamauth.site.delays import Delays

    challenge = site.challenge(engine, prompt, Delays(site, of_devices=False).expected())
    finish(run(source, challenge, Limits(LONGEST_PROMPTED_S)), watch)
    return challenge.conclude()


def readings(site: Site, file: File | None, name: str | None) -> Generator[Reading, None, None]:
    engine = site.engine(name, endless=file is None)
    yield from run(_source(site, file, engine), engine)
