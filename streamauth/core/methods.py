"""How a person proves who they are. docs/methods.md explains each way."""

from typing import Literal, get_args

Method = Literal["face-voice", "face-speech", "face-turns", "pin"]
METHODS: tuple[Method, ...] = get_args(Method)
FACE_ONLY: tuple[Method, ...] = ("face-speech", "face-turns")
"""Those that match no voice."""
