"""Why an attempt stands as it does, in words that a person can act on."""

from enum import Enum


class Reason(Enum):
    MATCH = "This is the enrolled person."
    DEVICE = "A device is not delivering."
    NO_PICTURE = "There is no picture."
    TOO_DARK = "The picture is too dark. Face a light."
    NO_FACE = "No face is in view."
    UNCLEAR = "The face is covered, blurred or poorly lit. Face the camera in good light."
    FROZEN = "The picture is frozen."
    TWO_FACES = "There are two faces in view."
    TOO_FAR = "The face is too small. Come closer."
    NO_SOUND = "There is no sound."
    SILENT = "The sound is silent. Is the microphone muted?"
    NO_SPEECH = "No speech was heard. Say a few words."
    TOO_QUIET = "The speech is too quiet. Speak up."
    TOO_NOISY = "It is too noisy here. Come closer and speak up."
    CLIPPING = "The microphone is overloaded. Turn it down."
    UNSURE = "There is not enough evidence. Face the camera and keep talking."
    UNKNOWN = "Unknown person: neither face nor voice matches."
    OTHER_FACE = "Unknown person: the face does not match."
    OTHER_VOICE = "Unknown person: the voice does not match."
    AMBIGUOUS = "Two enrolled people match about equally."
    NOBODY = "Nobody is enrolled."
    ONE_SIDED = "The chosen streams cannot check both face and voice."
    NOT_RECOGNISED = "You were not recognised."
    WRONG_WORDS = "The words were not the ones asked for."
    LIPS = "The lips did not move in step with the words."
    FACE_CHANGED = "The face did not stay in view throughout."
    WRONG_TURNS = "The head did not turn as asked."
    NO_TURNS = "No turn of the head was seen."
    OTHER_METHOD = "This person logs in by another method."
    PIN_ONLY = "This person logs in with a PIN."
    INTERRUPTED = "The login was interrupted. Try again."
    PIN = "The PIN is right."
    WRONG_PIN = "The name or PIN is wrong."
    NEEDS_PIN = "A PIN is needed as well."
    NEEDS_LOOK = "This site does not accept a PIN alone."
    WAIT = "There were too many failed attempts."
    LOCKED = "There were too many failed attempts. Ask an administrator."

    @property
    def code(self) -> str:
        """A stable name for programs, such as ``too_dark``."""
        return self.name.lower()


MISMATCHES = frozenset({Reason.UNKNOWN, Reason.OTHER_FACE, Reason.OTHER_VOICE})
