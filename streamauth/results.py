"""What the API returns."""

from dataclasses import dataclass
from typing import Any

from streamauth.reasons import Reason


@dataclass(frozen=True)
class Result:
    """The outcome of an attempt. It is true only if someone was accepted."""

    accepted: bool
    person: str | None
    """Who was accepted. None for a stranger and for any other refusal."""
    score: float
    """The natural log-likelihood ratio against a stranger: when accepted, or else over the whole attempt."""
    threshold: float
    seconds: float
    """How far into the attempt the decision came."""
    reason: Reason
    liveness_checked: bool = False
    """When False, this is a match and not a login: a replayed video of the person matches too."""

    def __bool__(self) -> bool:
        return self.accepted

    def as_dict(self) -> dict[str, Any]:
        return {
            "accepted": self.accepted,
            "person": self.person,
            "score": round(self.score, 3),
            "threshold": round(self.threshold, 3),
            "seconds": round(self.seconds, 3),
            "reason": self.reason.value,
            "reason_code": self.reason.code,
            "liveness_checked": self.liveness_checked,
        }


@dataclass(frozen=True)
class Person:
    name: str
    enrolled_at: str
    """In ISO 8601, in UTC."""
    portraits: int
    speech_s: float
    has_sample: bool
    needs_enrolment: bool
    """The streams have changed, and no sample was kept from which to rebuild the templates."""
