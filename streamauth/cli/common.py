"""What the commands share."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from typing import Any

from streamauth.api import Authenticator

_OVERRIDES = ("preset", "streams", "fusion", "models", "camera", "microphone")


def overrides(options: Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in _OVERRIDES if name in options}


def authenticator(options: Namespace) -> Authenticator:
    return Authenticator(**overrides(options))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Aligned columns that are never cut or wrapped, so a name can be copied from them."""
    from rich.cells import cell_len

    lines = [header, *rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(
            "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)).rstrip()
        )
