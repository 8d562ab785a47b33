"""What a summary of the audit log suggests that the administrator do."""

from collections import Counter

_LEAST_REFUSALS, _LEAST_SHARE = 3, 0.2
_FOR_A_PERSON = {
    "face": "Add an enrolment, made where they log in",
    "voice": "Add an enrolment made where they log in, or set the method face-speech",
    "words": "If English is hard for them, set the method face-turns or pin",
    "lips": "Their mouth must be in view. If it cannot be, set the method face-turns or pin",
    "turns": "Show them the head turns, or set the method pin",
    "light": "See which kiosk needs a lamp",
    "noise": "See which kiosk is too noisy",
    "view": "Check the camera's height for them",
    "wrong_pin": "Set a new PIN, or find out who is guessing",
    "method": "Tell them which method is theirs",
}
_FOR_A_KIOSK = {
    "light": "Add a lamp",
    "noise": "Move the microphone closer, or away from the noise",
    "view": "Aim the camera at where people stand, with no queue behind them",
    "lips": "Run 'streamauth doctor' there",
    "face": "Enrol people at this kiosk",
    "voice": "Enrol people at this kiosk",
    "device": "Check its camera and microphone",
}


def advice(counts: Counter[str], is_kiosk: bool) -> str:
    """On the commonest class that can be mended, if it is more than a stray refusal. A lockout only follows others."""
    known = _FOR_A_KIOSK if is_kiosk else _FOR_A_PERSON
    cause, count = max(((cause, counts[cause]) for cause in known), key=lambda each: each[1])
    return known[cause] if count >= max(_LEAST_REFUSALS, _LEAST_SHARE * (counts.total() - counts["locked"])) else ""
