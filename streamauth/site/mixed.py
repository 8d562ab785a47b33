"""An attempt at a site where some people are matched by face and voice, and others by the face alone."""

from dataclasses import replace

from streamauth.core.reasons import Reason
from streamauth.core.results import Result
from streamauth.engine.decision import MARGIN, Policy
from streamauth.engine.engine import Engine
from streamauth.engine.frontend import Scene
from streamauth.engine.gallery import Gallery
from streamauth.engine.reading import Reading
from streamauth.streams.moment import Moment


class MixedEngine(Engine):
    """Each group is held to its own policy, with a threshold that counts the people of both."""

    def __init__(self, usual: Gallery, face_only: Gallery, policy: Policy, candidates: int | None = None) -> None:
        candidates = candidates or len(usual.names) + len(face_only.names)
        super().__init__(usual, policy, candidates)
        self.by_face = Engine(face_only, replace(policy, match_voice=False), candidates)
        self._is_rivalled = False

    def step(self, moment: Moment, scene: Scene) -> Reading:
        own, other = super().step(moment, scene), self.by_face.step(moment, scene)
        if not other.accepted:
            return own
        # Or someone whose voice fails would get in as their twin.
        faces = self.fusion.evidence()[1].modalities[0]
        self._is_rivalled = own.accepted or bool(faces.max() > other.score - MARGIN)
        return replace(own, reason=Reason.AMBIGUOUS) if self._is_rivalled else other

    def result(self, at_s: float | None = None) -> Result:
        own, other = super().result(at_s), self.by_face.result(at_s)
        if not other:
            return own
        return other.vetoed(Reason.AMBIGUOUS if own or self._is_rivalled else None)
