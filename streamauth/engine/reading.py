"""What the engine says at each moment."""

from dataclasses import dataclass

from streamauth.core.arrays import Array
from streamauth.core.reasons import Reason
from streamauth.engine.frontend import Scene


@dataclass(frozen=True, slots=True)
class Reading:
    """Scores are natural log-likelihood ratios against a stranger: 0 says nothing, and higher is a better match."""

    scene: Scene
    people: tuple[str, ...]
    streams: tuple[str, ...]
    evidence: Array
    """(streams, people): each stream's own running score. So are the next three."""
    coverage: Array
    deviation: Array
    weights: Array
    scores: Array
    """(people,): the fused running score."""
    threshold: float
    passing: Array
    """(people,): who meets the threshold now, with support from both face and voice."""
    leader: int | None
    """The index of the best candidate."""
    reason: Reason

    @property
    def time_s(self) -> float:
        return self.scene.time_s

    @property
    def accepted(self) -> bool:
        return self.reason is Reason.MATCH

    @property
    def person(self) -> str | None:
        """Who is accepted, if anyone."""
        return self.people[self.leader] if self.accepted and self.leader is not None else None

    @property
    def score(self) -> float:
        return 0.0 if self.leader is None else float(self.scores[self.leader])

    @property
    def explanation(self) -> str:
        return self.scene.fault or self.reason.value
