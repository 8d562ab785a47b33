"""A model's card: what the file is, how to feed it, and what its scores are worth."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from streamauth.core.errors import SettingsError
from streamauth.loading.published import from_threshold
from streamauth.streams.calibration import Calibration


class Card(BaseModel):
    """docs/models.md explains the fields."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    name: str = Field(pattern=r"^[a-z0-9][a-z0-9._-]{0,60}$")
    kind: Literal["face", "voice", "detector"]
    file: str = Field(pattern=r"^[^/\\]+$")
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")
    licence: str
    repository: str | None = None
    revision: str = Field(default="main", pattern=r"^[\w.-]+$")
    channels: Literal["rgb", "bgr"] = "rgb"
    mean: tuple[float, float, float] = (0, 0, 0)
    deviation: tuple[float, float, float] = (1, 1, 1)
    bands: int = Field(default=80, ge=8, le=128)
    calibration: Calibration | None = None
    published_threshold: float | None = Field(default=None, gt=-1, lt=1)

    @property
    def own_calibration(self) -> Calibration | None:
        """The card's, or else what follows from a face model's published threshold."""
        if self.calibration or self.published_threshold is None or self.kind != "face":
            return self.calibration
        return from_threshold(self.published_threshold)


@dataclass(frozen=True)
class Model:
    card: Card
    path: Path


def read_card(path: Path) -> Card:
    try:
        return Card(**tomllib.loads(path.read_text("utf-8-sig")))
    except ValidationError as error:
        first = error.errors()[0]
        raise SettingsError(f"The card {path}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
    except (OSError, ValueError) as error:
        raise SettingsError(f"The card {path} is not readable TOML: {error}.") from error


def shipped_card_folder() -> Path:
    return Path(str(files("streamauth_plugins"))) / "cards"


def shipped_cards() -> list[Card]:
    return [read_card(path) for path in sorted(shipped_card_folder().glob("*.toml"))]
