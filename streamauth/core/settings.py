"""The settings, and the one TOML file that holds them."""

import difflib
import tomllib
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from streamauth.core.errors import SettingsError
from streamauth.core.home import write_private

DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
PRESETS = {"default": ("face", "voice"), "paper": ("paper-video", "paper-audio")}


class Settings(BaseModel):
    """Each field is a key of ``settings.toml``. docs/settings.md explains them."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    false_accept_rate: float = Field(default=1e-4, ge=1e-9, le=0.05)
    attempt_s: float = Field(default=10.0, ge=2, le=120)
    memory_s: float = Field(default=4.0, ge=1.5, le=60)
    cover_s: float = Field(default=2.0, ge=0.3, le=10)
    keep_samples: bool = True
    preset: Literal["default", "paper"] = "default"
    streams: list[str] | None = Field(default=None, min_length=1)
    fusion: str = "reliability"
    models: str | None = None
    camera: str | int | None = None
    camera_rotation: Literal[0, 90, 180, 270] = 0
    camera_delay_s: float = Field(default=0.06, ge=-0.4, le=0.4)
    microphone: str | int | None = None
    store: str | None = None
    match_voice: bool = True
    require_pin: bool = False
    phrase_slots: list[list[str]] = Field(default=[list("0123456789")] * 6, min_length=3, max_length=12)
    kiosk_name: str | None = Field(default=None, min_length=1, max_length=200)
    kiosk_command: list[str] | None = Field(default=None, min_length=1)
    kiosk_language: str | None = Field(default=None, pattern=r"^[a-z]{2,3}(_[A-Z]{2})?$")
    audit_days: int | None = Field(default=None, ge=1, le=3650)
    offline_hours: float | None = Field(default=None, gt=0, le=720)
    event_command: list[str] | None = Field(default=None, min_length=1)
    event_webhook: str | None = Field(default=None, pattern=r"^https?://[^\s/@]+(/\S*)?$")

    @property
    def stream_names(self) -> list[str]:
        return list(dict.fromkeys(self.streams or PRESETS[self.preset]))


def checked(values: dict[str, Any], source: str) -> Settings:
    try:
        return Settings(**values)
    except ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][0])
        if first["type"] == "extra_forbidden":
            similar = difflib.get_close_matches(key.lower(), Settings.model_fields, 1)
            hint = f" Did you mean {similar[0]!r}?" if similar else ""
            raise SettingsError(f"{source}: there is no setting {key!r}.{hint}") from None
        raise SettingsError(f"{source}: {key} cannot be {first['input']!r}. {first['msg']}.") from None


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise SettingsError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def load_settings(path: Path, **overrides: Any) -> Settings:
    """The file's settings, if there is a file, under any `overrides` that are not None."""
    try:
        values = tomllib.loads(_text(path))
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}.") from error
    if models := checked(values, str(path)).models:
        values["models"] = str(path.parent / Path(models).expanduser())
    if overrides.get("preset"):
        values.pop("streams", None)
    given = {key: fspath(value) if isinstance(value, PathLike) else value for key, value in overrides.items()}
    return checked(values | {key: value for key, value in given.items() if value is not None}, "Options")


def remember(path: Path, key: str, value: str | None) -> None:
    """Set or remove one key, and leave the rest of the file as the user wrote it."""
    import tomlkit

    load_settings(path)
    document = tomlkit.parse(_text(path))
    if value is None:
        document.pop(key, None)
    else:
        document[key] = value
    try:
        write_private(path, document.as_string().encode())
    except OSError as error:
        raise SettingsError(f"Cannot write {path}: {error.strerror}.") from error
