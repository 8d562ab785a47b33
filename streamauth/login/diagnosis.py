"""What the audit log says of a refusal, beyond its reason: what to mend, and whom it seems to have befallen."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from streamauth.core.causes import cause_of
from streamauth.core.reasons import Reason
from streamauth.login.conditions import Conditions

if TYPE_CHECKING:
    from streamauth.engine.engine import Engine


class Likeness(NamedTuple):
    name: str = ""
    """Whose face it plainly was, if anyone's."""
    has_face: bool = False
    """Whether the face did its share, in a match that needs the voice too."""


def likeness(engine: Engine) -> Likeness:
    from streamauth.engine.decision import FACE_SUPPORT
    from streamauth.site.mixed import MixedEngine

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


def cause(reason: Reason, conditions: Conditions, seen: Likeness) -> str:
    """Poor light or noise is named in place of the check that it is likely to have spoilt."""
    found = "voice" if reason is Reason.UNSURE and seen.has_face else cause_of(reason.code)
    if found in ("face", "lips", "turns", "view") and conditions.is_dim:
        return "light"
    return "noise" if found in ("words", "voice") and conditions.is_noisy else found
