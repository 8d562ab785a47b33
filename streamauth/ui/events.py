"""What the live view and the demo tell whoever is showing them."""

from dataclasses import dataclass, field

from streamauth.core.arrays import Array
from streamauth.core.results import Person
from streamauth.enrolment.collector import Progress
from streamauth.ui.watching import Watched


@dataclass(frozen=True, slots=True)
class Step:
    state: Watched | Progress
    latency_s: float
    """From the frame's capture until `state` was ready."""
    overruns: int = 0


@dataclass(frozen=True)
class Caption:
    """What is going on, or being waited for."""

    text: str


@dataclass(frozen=True)
class Verdict:
    """The outcome of one scene of the demo."""

    text: str


@dataclass(frozen=True)
class Enrolled:
    person: Person
    portrayals: dict[str, Array] = field(default_factory=dict)
    """By stream, a picture or a curve of the template."""


@dataclass(frozen=True)
class Refused:
    """A request failed, and the view carries on."""

    text: str


@dataclass(frozen=True)
class Watching:
    """The view has started afresh, with these people enrolled."""

    people: list[str]
    claimed: str | None


@dataclass(frozen=True)
class CameraOpened:
    name: str


@dataclass(frozen=True)
class Collecting:
    """An enrolment has begun."""

    wants_speech: bool


Event = CameraOpened | Collecting | Step | Caption | Verdict | Enrolled | Refused | Watching
