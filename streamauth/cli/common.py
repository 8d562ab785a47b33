"""What the commands share."""

import getpass
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from streamauth.api import Authenticator
from streamauth.core.errors import SettingsError
from streamauth.core.names import printable

_OVERRIDES = ("preset", "streams", "fusion", "models", "camera", "microphone", "store")


def overrides(options: Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in _OVERRIDES if name in options}


def authenticator(options: Namespace) -> Authenticator:
    return Authenticator(**overrides(options))


def agrees(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def secret(what: str, twice: bool = False) -> str:
    """Typed unseen at a terminal, or else one line of standard input. Never an argument, which others can read."""
    if not sys.stdin.isatty():
        return sys.stdin.readline(4096).rstrip("\r\n")
    typed = getpass.getpass(f"{what}: ")
    if twice and getpass.getpass("Again: ") != typed:
        raise SettingsError("The two did not match. Nothing was changed.")
    return typed


def ask_service(options: Namespace, request: dict[str, Any], limit_s: float) -> dict[str, Any]:
    from streamauth.service.protocol import ask, check_linux

    check_linux()
    return ask(options.socket, {0, os.geteuid()}, request, lambda text: print(text, file=sys.stderr), limit_s)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Aligned columns that are never cut or wrapped, so a name can be copied from them."""
    from rich.cells import cell_len

    lines = [[printable(cell) for cell in line] for line in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(
            "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)).rstrip()
        )


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function that is told a stage, how much of it is done, and its total."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress, TaskID

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False) as bars:
        tasks: dict[str, TaskID] = {}

        def report(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(escape(stage))
            bars.update(tasks[stage], completed=done, total=total)

        yield report
