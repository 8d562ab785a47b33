"""What the audit log says of a refusal, beyond its reason: what to mend, and whom it seems to have befallen."""

from typing import NamedTuple

from streamauth.core.causes import cause_of
from streamauth.core.reasons import Reason
from streamauth.engine.decision import FACE_SUPPORT
from streamauth.engine.engine import Engine
from streamauth.site.mixed import MixedEngine


class Likeness(NamedTuple):
    name: str = ""
    """Whose face it plainly was, if anyone's."""
    has_face: bool = False
    """Whether the face did its share, in a match that needs the voice too."""


def likeness(engine: Engine) -> Likeness:
    found = Likeness()
    for each in (engine, engine.by_face) if isinstance(engine, MixedEngine) else (engine,):
        if each.gallery.names and not found.name:
            faces, voices = each.fusion.evidence(whole=True)[1].modalities
            best, threshold = int(faces.argmax()), each.policy.threshold(len(each.gallery.names))
            has_face = bool(faces[best] >= FACE_SUPPORT)
            if has_face:
                is_plain = faces[best] + max(voices[best], 0) >= threshold
                found = Likeness(each.gallery.names[best] if is_plain else "", each.policy.match_voice)
    return found


def cause(reason: Reason, seen: Likeness) -> str:
    """Too little evidence is the voice's shortfall if the face did its share."""
    return "voice" if reason is Reason.UNSURE and seen.has_face else cause_of(reason.code)
