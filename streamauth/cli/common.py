"""What the commands share."""

import getpass
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from streamauth.api import Authenticator
from streamauth.core.errors import SettingsError, StoreError
from streamauth.core.names import printable
from streamauth.store import Store

_OVERRIDES = ("preset", "streams", "fusion", "models", "camera", "microphone", "store")
_ROWS_AT_ONCE = 5000


def overrides(options: Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in _OVERRIDES if name in options}


def authenticator(options: Namespace) -> Authenticator:
    return Authenticator(**overrides(options))


def existing(store: Store) -> Store:
    if not store.database.exists():
        raise StoreError(f"There is no store at {store.database.backend.name}. Check STREAMAUTH_HOME and --store.")
    return store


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
    """Aligned columns that are never cut or wrapped, so a name can be copied. A long table widens as it goes."""
    from rich.cells import cell_len

    remaining, widths = chain([header], rows), [0] * len(header)
    while lines := [list(map(printable, line)) for line in islice(remaining, _ROWS_AT_ONCE)]:
        columns = []
        for n, column in enumerate(zip(*lines, strict=True)):
            sizes = {cell: len(cell) if cell.isascii() else cell_len(cell) for cell in set(column)}
            widths[n] = max(widths[n], *sizes.values())
            padded = {cell: cell + " " * (widths[n] - size) for cell, size in sizes.items()}
            columns.append(map(padded.__getitem__, column))
        print("\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True)))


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
