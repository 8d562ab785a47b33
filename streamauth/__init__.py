"""Real-time face and voice authentication. See docs/api.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from streamauth.core.errors import (
    DeviceError,
    EnrolmentError,
    MediaError,
    ServiceError,
    SettingsError,
    StoreError,
    StreamAuthError,
    UnknownPersonError,
)
from streamauth.core.reasons import Reason
from streamauth.core.results import Person, Result

if TYPE_CHECKING:
    from streamauth.api import Authenticator
    from streamauth.engine.reading import Reading
    from streamauth.enrolment.collector import Progress
    from streamauth.login.login import Login
    from streamauth.numerics.mia import mia

__all__ = [
    "Authenticator",
    "DeviceError",
    "EnrolmentError",
    "Login",
    "MediaError",
    "Person",
    "Progress",
    "Reading",
    "Reason",
    "Result",
    "ServiceError",
    "SettingsError",
    "StoreError",
    "StreamAuthError",
    "UnknownPersonError",
    "mia",
]

# These bring heavy libraries with them, so they are imported on first use.
_MODULES = {
    "Authenticator": "api",
    "Progress": "enrolment.collector",
    "Reading": "engine.reading",
    "Login": "login.login",
    "mia": "numerics.mia",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'streamauth' has no attribute {name!r}")
    return getattr(import_module(f"streamauth.{_MODULES[name]}"), name)
