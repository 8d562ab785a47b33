"""The commands and their options. Each names the function that runs it, so ``--help`` imports none of them."""

import argparse
from typing import Any

from streamauth.cli.options import benchmark, installation, measuring, site, views
from streamauth.cli.options.common import Commands, Parser, overrides


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("streamauth", version("streamauth"))
        parser.exit()


def make_parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="streamauth",
        description="Real-time face and voice authentication. With no command, it opens the window.",
        parents=[overrides()],
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    parser.set_defaults(run="views:live")
    commands = Commands(parser, title="commands", metavar="COMMAND")
    for group in (views, site, installation, measuring, benchmark):
        group.add(commands)
    return parser
