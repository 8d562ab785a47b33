"""The class of a refusal, which tells an administrator what to mend. It is never shown at the door."""

from streamauth.core.reasons import Reason

_REASONS = {
    "light": (Reason.TOO_DARK, Reason.UNCLEAR),
    "view": (Reason.NO_FACE, Reason.TWO_FACES, Reason.TOO_FAR, Reason.FACE_CHANGED, Reason.FROZEN),
    "noise": (Reason.TOO_NOISY, Reason.TOO_QUIET, Reason.CLIPPING),
    "words": (Reason.WRONG_WORDS, Reason.NO_SPEECH),
    "lips": (Reason.LIPS,),
    "turns": (Reason.WRONG_TURNS, Reason.NO_TURNS),
    "face": (Reason.OTHER_FACE, Reason.UNKNOWN, Reason.AMBIGUOUS, Reason.UNSURE),
    "voice": (Reason.OTHER_VOICE,),
    "locked": (Reason.WAIT, Reason.LOCKED),
    "wrong_pin": (Reason.WRONG_PIN,),
    "method": (Reason.OTHER_METHOD, Reason.NEEDS_LOOK, Reason.PIN_ONLY),
    "device": (Reason.DEVICE, Reason.NO_PICTURE, Reason.NO_SOUND, Reason.SILENT),
    "other": (),
}
CAUSES = tuple(_REASONS)
ACCEPTED = (Reason.MATCH.code, Reason.PIN.code)
_BY_OUTCOME = {reason.code: cause for cause, reasons in _REASONS.items() for reason in reasons}


def cause_of(outcome: str) -> str:
    """From the code of a login's outcome alone. Empty if that is no refusal."""
    return "" if outcome in (*ACCEPTED, Reason.NEEDS_PIN.code) else _BY_OUTCOME.get(outcome, "other")
