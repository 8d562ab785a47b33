"""What may be asked of the service, and by whom."""

import pwd
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from streamauth.core.results import Mode


class Request(BaseModel):
    """There is no field for a recording or a phrase, and any other field is refused."""

    model_config = ConfigDict(extra="forbid", strict=True)

    action: Literal["login", "pin", "enroll", "bind", "list", "switch"]
    account: str | None = None
    name: str | None = None
    pin: str | None = None
    mode: Mode = "new"
    twin: bool = False
    on: bool | None = None
    """For `switch`. None only asks."""
    pam: int | None = None
    """The process that runs the PAM stack. A PIN completes only a look that the same one asked for."""
    wait_s: float | None = Field(default=None, gt=0, le=120)
    needs_pin: bool = False


class Caller(NamedTuple):
    uid: int
    is_administrator: bool
    account: str | None
    """None if the system knows of none."""

    @classmethod
    def of(cls, uid: int, own_uid: int) -> "Caller":
        return cls(uid, uid in (0, own_uid), account_of(uid))

    def may_ask(self, asked: Request) -> bool:
        """Anyone else may only log in as themselves, and use their own switch."""
        is_own = asked.name is None and self.account is not None and asked.account in (None, self.account)
        return self.is_administrator or (is_own and asked.action in ("login", "pin", "switch"))

    def account_in(self, asked: Request) -> str | None:
        return asked.account if self.is_administrator else self.account


def account_of(uid: int) -> str | None:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return None
