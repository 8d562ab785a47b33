"""What the API returns."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

from streamauth.core.methods import Method
from streamauth.core.reasons import MISMATCHES, Reason

Mode = Literal["new", "add", "replace"]
"""What an enrolment does to one that is there."""
_TELLING = {*MISMATCHES, Reason.UNSURE, Reason.AMBIGUOUS, Reason.OTHER_METHOD}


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
    wait_s: float = 0.0
    """After too many failures, how long until the next attempt."""

    @property
    def explanation(self) -> str:
        return f"{self.reason.value} Try again in {math.ceil(self.wait_s)} s." if self.wait_s else self.reason.value

    def vetoed(self, objection: Reason | None, wait_s: float = 0.0) -> "Result":
        """The only way in which liveness, lockout and other later checks act on a result: it can only add a refusal."""
        return (
            self if objection is None else replace(self, accepted=False, person=None, reason=objection, wait_s=wait_s)
        )

    def for_login(self) -> dict[str, Any]:
        """Without the score, or which of face and voice failed: either would let an impostor feel their way."""
        shown = replace(self, reason=Reason.NOT_RECOGNISED) if self.reason in _TELLING else self
        return {key: value for key, value in shown.as_dict().items() if key not in ("score", "threshold")}

    def __bool__(self) -> bool:
        return self.accepted

    def as_dict(self) -> dict[str, Any]:
        return {
            "accepted": self.accepted,
            "person": self.person,
            "score": round(self.score, 3),
            "threshold": round(self.threshold, 3),
            "seconds": round(self.seconds, 3),
            "reason": self.explanation,
            "reason_code": self.reason.code,
            "liveness_checked": self.liveness_checked,
        }


@dataclass(frozen=True)
class Person:
    name: str
    enrolled_at: str
    """In ISO 8601, in UTC. Empty for someone who has only a PIN."""
    portraits: int
    speech_s: float
    has_sample: bool
    needs_enrolment: bool
    """Their templates are out of date or damaged, and there is no sound sample from which to rebuild them."""
    has_pin: bool = False
    account: str | None = None
    """The Unix account that this person may log in to."""
    damaged: str | None = None
    """What of theirs is damaged in the store: ``templates``, ``PIN and account``, or both with a comma between."""
    keypad_name: str | None = None
    """What reaches them, and nobody else, at the kiosk's keypad. None without a PIN."""
    number: str | None = None
    """Their staff number."""
    method: Method | None = None
    """None for the site's own."""
    needs_pin: bool = False
    """Whether they in particular need the PIN as a second factor."""
