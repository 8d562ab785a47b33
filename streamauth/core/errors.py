"""The errors that a user can cause or mend. Each one's text is a single line that names the cause."""


class StreamAuthError(Exception):
    """The base of every such error."""


class MediaError(StreamAuthError):
    """A recording or picture cannot be used."""


class DeviceError(StreamAuthError):
    """A camera, microphone, display or system library is missing or unusable."""


class EnrolmentError(StreamAuthError):
    """A person cannot be enrolled as asked."""


class UnknownPersonError(StreamAuthError):
    """Nobody of that name is enrolled."""


class StoreError(StreamAuthError):
    """The database or its key cannot be read or written."""


class SettingsError(StreamAuthError):
    """A setting, plugin, model or manifest is wrong or missing."""


class ServiceError(StreamAuthError):
    """The service cannot be reached, or turns a request down."""
