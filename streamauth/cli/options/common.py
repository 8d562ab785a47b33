"""What the commands' options are made of."""

import argparse
from typing import Any, NoReturn


class Parser(argparse.ArgumentParser):
    _is_mixing = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Lets options come between a command's arguments, as in ``verify NAME --json FILE``."""
        if self._subparsers or self._is_mixing or "--" in (args or []):
            return super().parse_known_args(args, namespace)
        self._is_mixing = True
        return self.parse_known_intermixed_args(args, namespace)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See '{self.prog} --help'.\n")


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def count(text: str, most: int = 256) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= most:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 to {most}")
    return int(text)


def overrides() -> argparse.ArgumentParser:
    """Options that every command takes, before or after its name."""
    parser = Parser(add_help=False, argument_default=argparse.SUPPRESS)
    group = parser.add_argument_group("overriding the settings")
    group.add_argument("--preset", choices=["default", "paper"], help="'paper' is the reliability paper's system")
    group.add_argument("--streams", type=names, metavar="A,B", help="the streams to score")
    group.add_argument("--fusion", metavar="NAME", help="reliability, fixed, coverage, deviation, product or a plugin")
    group.add_argument("--models", metavar="DIR", help="take neural models from this folder")
    group.add_argument("--camera", metavar="NAME", help="a camera's name, path or index")
    group.add_argument("--microphone", metavar="NAME", help="a microphone's name or index")
    group.add_argument("--store", metavar="URL", help="share people through postgresql://user@host/database")
    return parser


class Commands:
    """Call it to add a command. `run` names its function in this package's parent, as ``module:function``."""

    def __init__(self, parser: argparse.ArgumentParser, **look: Any) -> None:
        self._within = parser.add_subparsers(**look)

    def __call__(self, name: str, run: str, about: str, json: bool = False) -> argparse.ArgumentParser:
        description = f"{about[0].upper()}{about[1:]}."
        made = self._within.add_parser(name, help=about, description=description, parents=[overrides()])
        made.set_defaults(run=run)
        if json:
            made.add_argument("--json", action="store_true", help="print JSON")
        return made
