"""What a stream is shown at each step."""

from dataclasses import dataclass

from streamauth.audio.speech import SoundFrames
from streamauth.vision.face import Face


@dataclass(frozen=True, slots=True)
class Moment:
    time_s: float
    sound: SoundFrames | None = None
    """The frames of sound since the last moment."""
    face: Face | None = None
    """The tracked face, unless this frame has none or only repeats an earlier one."""
    is_key: bool = True
    """True for two to eight faces a second. A stream with costly features should use only those."""
    sound_end_s: float = 0.0
    """When the last of `sound.samples` ends."""
    is_steady: bool = False
    """Whether this key frame is so like the last that the next will come twice as late, unless the face changes."""
